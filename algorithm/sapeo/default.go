package sapeo

import (
	"context"
	"errors"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/cmaes"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/frontier"
	"github.com/sapeo-go/sapeo/algorithm/proposer"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

// Default returns our best assembly for the task's number of objectives. Its asks
// never depend on a budget, so a longer run extends a shorter one.
func Default(task problems.Task) Config {
	config := defaultForSums(task)
	if task.HasResiduals() {
		config.Proposers = append([]Proposer{&proposer.Search{Reach: &proposer.Squares{}}}, config.Proposers...)
	}
	return config
}

// defaultForSums is the default that knows nothing of residuals.
func defaultForSums(task problems.Task) Config {
	global := &proposer.Search{Goal: proposer.Improvement, Reach: &proposer.Global{}}
	if task.Objectives > 1 {
		// The search has weighed the model's uncertainty already: a relation
		// that vetoes its points saves no evaluations.
		return Config{
			Host:      frontier.Config{}.New,
			Model:     &kriging.Adaptive{},
			Proposers: []Proposer{global, &proposer.Search{Goal: proposer.Improvement, Reach: proposer.Front{}, Optimism: DefaultOptimism}},
		}
	}
	return Config{
		Host:  DefaultHost().New,
		Model: &kriging.Local{Trend: kriging.Quadratic, Warp: true, Inflation: 1, Misses: DefaultMisses},
		Proposers: []Proposer{
			global,
			&proposer.Additive{},
			&proposer.Search{Reach: &proposer.Near{}},
			&proposer.Search{Reach: &proposer.Anywhere{}},
			&proposer.Curvature{},
			&proposer.Search{Reach: &proposer.Basin{}},
		},
		Selection: &dominance.Tolerant{Risk: DefaultRisk(task)},
		MaxIdle:   2,
	}
}

// DefaultHost returns the host of [Default] for one objective. Beside a model,
// offspring are cheap, and the curvature does half of the learning.
func DefaultHost() cmaes.Config {
	return cmaes.Config{Step: 0.075, Crowd: 1.875, Growth: 1.5, Learning: 0.5, Mixed: true}
}

// DefaultMisses is that of the model of [Default] for one objective. An evolution
// strategy bears errors, so bold intervals pay.
const DefaultMisses = 0.1

// DefaultRisk returns that of the selection of [Default]. The fewer the variables,
// the sooner later results make up for an error.
func DefaultRisk(task problems.Task) float64 {
	const least, surplus, highest = 19, 22, 30 // per cent
	return float64(min(least+surplus/len(task.Domain().Axes), highest)) / 100
}

// DefaultOptimism is that of the search of [Default] for several objectives.
const DefaultOptimism = 0.4

// Optimize runs the default on problem. To choose the seed or other parts,
// pass the result of [New] to [algorithm.Run].
func Optimize(ctx context.Context, problem problems.Problem, settings algorithm.Settings) (algorithm.Result, error) {
	optimizer, err := New(problem.Task(), Default(problem.Task()))
	if err != nil {
		return algorithm.Result{Stop: algorithm.Failed}, err
	}
	return algorithm.Run(ctx, problem, optimizer, settings)
}

// Minimize returns the best point and value of f that budget evaluations find
// between the bounds. If ctx ends first, it returns the best so far with the error.
func Minimize(ctx context.Context, f func(x []float64) float64, lower, upper []float64, budget int) (x []float64, value float64, err error) {
	return bestOf(Optimize(ctx, problems.Scalar(problems.Box(lower, upper), f), algorithm.Settings{Budget: budget}))
}

// bestOf returns the best point and value of a run without constraints.
func bestOf(result algorithm.Result, err error) ([]float64, float64, error) {
	if best := result.Best(); len(best) > 0 {
		return best[0].X, best[0].Objectives[0], err
	}
	if err == nil {
		err = errors.New("every evaluation failed: " + result.Trials[0].Failure)
	}
	return nil, 0, err
}

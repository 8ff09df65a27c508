package sapeo

import (
	"context"
	"errors"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/cmaes"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

// Default returns our best assembly for task. Its asks never depend on a
// budget, so a longer run extends a shorter one.
func Default(task problems.Task) Config {
	if task.Objectives > 1 {
		return defaultMulti()
	}
	if task.Constraints > 0 || len(discretesOf(task.Space)) > 0 {
		return defaultConstrained(task)
	}
	return defaultSingle(task)
}

func defaultSingle(task problems.Task) Config {
	n := max(task.Space.Width(), 1)
	proposers := []Proposer{&Additive{}, &Newton{}, &Curvature{}}
	if task.Noisy {
		proposers = proposers[1:]
	}
	return Config{
		Host:      cmaes.Config{Step: 0.075, Population: 15 * cmaes.DefaultPopulation(n) / 8, Growth: 1.5, Learning: 0.5, Mixed: true}.New,
		Model:     &kriging.Local{Trend: kriging.Quadratic, Warp: true, Inflation: 1},
		Proposers: proposers,
		Selection: &dominance.Tolerant{},
		MaxIdle:   2,
	}
}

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
	result, err := Optimize(ctx, problems.Scalar(problems.Box(lower, upper), f), algorithm.Settings{Budget: budget})
	if best := result.Best(); len(best) > 0 {
		return best[0].X, best[0].Objectives[0], err
	}
	if err == nil {
		err = errors.New("every evaluation failed: " + result.Trials[0].Failure)
	}
	return nil, 0, err
}

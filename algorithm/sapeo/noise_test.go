package sapeo_test

import (
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/proposer"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems"
)

// noisyCase is a task with its true outputs, objectives first.
type noisyCase struct {
	task  problems.Task
	truth func(x []float64) []float64
	noise func(x []float64, random *rand.Rand) float64
}

func normalNoise(deviation float64) func([]float64, *rand.Rand) float64 {
	return func(_ []float64, random *rand.Rand) float64 { return deviation * random.NormFloat64() }
}

func oneNoisy(space problems.Space) problems.Task {
	return problems.Task{Space: space, Objectives: 1, Noisy: true}
}

func (c noisyCase) run(t *testing.T, seed uint64, budget int) []algorithm.Trial {
	t.Helper()
	config, random := sapeo.Default(c.task), rand.New(rand.NewPCG(seed, 7))
	config.Seed = seed
	optimizer, err := sapeo.New(c.task, config)
	require.NoError(t, err)
	result, err := algorithm.Run(t.Context(), problems.New(c.task, func(_ context.Context, x []float64) (problems.Outcome, error) {
		y := list.Map(c.truth(x), func(y float64) float64 { return y + c.noise(x, random) })
		return problems.Outcome{Objectives: y[:c.task.Objectives], Constraints: y[c.task.Objectives:]}, nil
	}), optimizer, algorithm.Settings{Budget: budget})
	require.NoError(t, err)
	return result.Trials
}

func (c noisyCase) answer(t *testing.T, trials []algorithm.Trial) []sapeo.Recommendation {
	t.Helper()
	answer, err := sapeo.Recommend(c.task, trials)
	require.NoError(t, err)
	require.NotEmpty(t, answer)
	return answer
}

// coverage counts how often an interval holds the truth.
type coverage struct{ held, stated float64 }

func (c *coverage) add(r sapeo.Recommendation, truth []float64) {
	for k, e := range append(r.Objectives, r.Constraints...) {
		c.stated++
		if e.Low <= truth[k] && truth[k] <= e.High {
			c.held++
		}
	}
}

func (c *coverage) share() float64 { return c.held / c.stated }

func TestAnswerImprovesWithTheBudget(t *testing.T) {
	c := noisyCase{oneNoisy(problems.Cube(3, -4, 4)), func(x []float64) []float64 {
		return []float64{math.Pow(x[0]-1, 2) + 5*math.Pow(x[0]+x[1], 2) + 2*math.Pow(x[2]+2, 2)}
	}, normalNoise(1)}
	const seeds = 8
	var short, long float64
	for seed := range uint64(seeds) {
		trials := c.run(t, seed, 400)
		short += c.truth(c.answer(t, trials[:50])[0].X)[0] / seeds
		long += c.truth(c.answer(t, trials)[0].X)[0] / seeds
	}
	assert.Less(t, long, short/2)
	assert.Less(t, long, 0.03, "of the deviation of the noise")
}

func TestAnswerUnderEachKindOfNoise(t *testing.T) {
	bowl := func(x []float64) []float64 { return []float64{math.Pow(x[0]-0.6, 2) + math.Pow(x[1]-0.25, 2)} }
	for name, noise := range map[string]func([]float64, *rand.Rand) float64{
		"uneven":       func(x []float64, r *rand.Rand) float64 { return (0.01 + x[1]*x[1]) * r.NormFloat64() },
		"proportional": func(x []float64, r *rand.Rand) float64 { return (0.01 + bowl(x)[0]/2) * r.NormFloat64() },
		"gross errors": func(_ []float64, r *rand.Rand) float64 { return (0.02 + 5*float64(r.IntN(10)/9)) * r.NormFloat64() },
		"none":         normalNoise(0),
	} {
		c, covered := noisyCase{oneNoisy(problems.Cube(2, 0, 1)), bowl, noise}, coverage{}
		for seed := range uint64(10) {
			r := c.answer(t, c.run(t, seed, 150))[0]
			assert.Less(t, bowl(r.X)[0], 0.02, name)
			covered.add(r, bowl(r.X))
		}
		assert.GreaterOrEqual(t, covered.share(), 0.88, name)
	}
}

func TestAnswerKeepsClearOfANoisyConstraint(t *testing.T) {
	// The optimum is 2, at (1, 1).
	c := noisyCase{oneNoisy(problems.Cube(2, -3, 3)), func(x []float64) []float64 {
		return []float64{x[0]*x[0] + x[1]*x[1], 2 - x[0] - x[1]}
	}, normalNoise(0.2)}
	c.task.Constraints = 1
	const seeds = 10
	var covered coverage
	var feasible, stated, mean float64
	for seed := range uint64(seeds) {
		r := c.answer(t, c.run(t, seed, 120))[0]
		truth := c.truth(r.X)
		covered.add(r, truth)
		mean += truth[0] / seeds
		if truth[1] <= 0 {
			feasible++
		}
		stated += r.Feasible / seeds
	}
	assert.Less(t, mean, 2.2)
	assert.InDelta(t, feasible/seeds, stated, 0.15)
	assert.GreaterOrEqual(t, feasible/seeds, 0.85)
	assert.GreaterOrEqual(t, covered.share(), 0.88)
}

func TestAnswerAmongFewChoices(t *testing.T) {
	means := []float64{0.8, 3, 0, 2, 0.6, 5}
	space := problems.Space{{Name: "c", Kind: problems.Categorical, Values: []string{"a", "b", "c", "d", "e", "f"}}}
	c := noisyCase{oneNoisy(space), func(x []float64) []float64 { return []float64{means[int(x[0])]} }, normalNoise(1)}
	const seeds = 20
	var covered coverage
	var right float64
	var wasted int
	for seed := range uint64(seeds) {
		trials := c.run(t, seed, 120)
		r := c.answer(t, trials)[0]
		covered.add(r, c.truth(r.X))
		if r.X[0] == 2 {
			right++
		}
		wasted += len(list.Filter(trials, func(trial algorithm.Trial) bool { return c.truth(trial.X)[0] >= 2 }))
	}
	assert.Less(t, wasted/seeds, 30, "the clear losers, half of the choices, get under a quarter of the trials")
	assert.GreaterOrEqual(t, right/seeds, 0.85)
	assert.GreaterOrEqual(t, covered.share(), 0.88)
}

func TestParetoSetWithoutTheLuck(t *testing.T) {
	// The Pareto set has x₁ = 0 and x₀ from 0 to 1.
	c := noisyCase{problems.Task{Space: problems.Cube(2, -1, 2), Objectives: 2, Noisy: true}, func(x []float64) []float64 {
		return []float64{x[0]*x[0] + x[1]*x[1], (x[0]-1)*(x[0]-1) + x[1]*x[1]}
	}, normalNoise(0.1)}
	var covered coverage
	var recommended, measured []float64 // the errors of the values
	for seed := range uint64(6) {
		trials := c.run(t, seed, 100)
		for _, r := range c.answer(t, trials) {
			assert.Equal(t, trials[r.Trial].X, r.X)
			covered.add(r, c.truth(r.X))
			recommended = append(recommended, math.Abs(r.Objectives[0].Mean-c.truth(r.X)[0]))
			assert.Less(t, math.Abs(r.X[1]), 0.3)
		}
		for _, trial := range (algorithm.Result{Trials: trials}).Best() {
			measured = append(measured, math.Abs(trial.Objectives[0]-c.truth(trial.X)[0]))
		}
	}
	assert.GreaterOrEqual(t, covered.share(), 0.88)
	assert.Less(t, stat.Mean(recommended, nil), stat.Mean(measured, nil)/3)
}

func TestNoAnswerWithoutDataOrFeasiblePoint(t *testing.T) {
	c := noisyCase{oneNoisy(problems.Cube(2, 0, 1)), func(x []float64) []float64 { return []float64{x[0], 5 + x[1]} }, normalNoise(0.1)}
	c.task.Constraints = 1
	trials := c.run(t, 1, 40)
	for _, some := range [][]algorithm.Trial{nil, trials[:3], trials} {
		answer, err := sapeo.Recommend(c.task, some)
		require.NoError(t, err)
		assert.Empty(t, answer)
	}
	_, err := sapeo.Recommend(problems.Task{}, nil)
	assert.Error(t, err)
}

func TestDenoisingLeavesAnExactTaskAlone(t *testing.T) {
	problem := problems.Scalar(problems.Cube(2, -4, 4), func(x []float64) float64 { return math.Abs(x[0]*x[1]-1) + math.Sin(9*x[0]) })
	points := func(config sapeo.Config) [][]float64 {
		optimizer, err := sapeo.New(problem.Task(), config)
		require.NoError(t, err)
		result, err := algorithm.Run(t.Context(), problem, optimizer, algorithm.Settings{Budget: 150})
		require.NoError(t, err)
		return list.Map(result.Trials, func(trial algorithm.Trial) []float64 { return trial.X })
	}
	without := sapeo.Default(problem.Task())
	all := len(without.Proposers)
	without.Proposers = slices.DeleteFunc(without.Proposers, func(p sapeo.Proposer) bool {
		search, ok := p.(*proposer.Search)
		return ok && reflect.TypeOf(search.Reach) == reflect.TypeFor[*proposer.Basin]()
	})
	require.Len(t, without.Proposers, all-1)
	assert.Equal(t, points(without), points(sapeo.Default(problem.Task())))
}

func TestNoisyMixedTaskWithFailuresInBatches(t *testing.T) {
	task := oneNoisy(problems.Space{
		{Name: "x", Min: -2, Max: 2},
		{Name: "n", Kind: problems.Integer, Max: 10},
		{Name: "c", Kind: problems.Categorical, Values: []string{"a", "b", "c"}},
		{Name: "fixed", Min: 1, Max: 1},
	})
	truth := func(x []float64) float64 { return math.Pow(x[0]-0.5, 2) + math.Pow(x[1]-7, 2)/2 + math.Abs(x[2]-1) }
	for seed := range uint64(4) {
		config, random := sapeo.Default(task), rand.New(rand.NewPCG(seed, 7))
		config.Seed = seed
		optimizer, err := sapeo.New(task, config)
		require.NoError(t, err)
		var trials []algorithm.Trial
		for range 20 {
			told := len(trials)
			for range 8 {
				request, err := optimizer.Ask()
				require.NoError(t, err)
				trial := algorithm.Trial{ID: request.ID, X: request.X}
				switch x := request.X; {
				case x[0] < -1:
					trial.Failure = "diverged"
				case x[0] > 1.5:
					trial.Objectives = []float64{1e30}
				default:
					trial.Objectives = []float64{truth(x) + 0.3*random.NormFloat64()}
				}
				trials = append(trials, trial)
			}
			for _, trial := range trials[told:] {
				require.NoError(t, optimizer.Tell(trial))
			}
		}
		r := noisyCase{task: task}.answer(t, trials)[0]
		assert.Less(t, truth(r.X), 0.15, "at %v", r.X)
		assert.InDelta(t, 0.3, r.Objectives[0].Noise, 0.15)
	}
}

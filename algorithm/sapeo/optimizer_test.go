package sapeo_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/cmaes"
	"github.com/sapeo-go/sapeo/algorithm/proposer"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/problems"
)

func rosenbrock(x []float64) (sum float64) {
	for i, next := range x[1:] {
		sum += 100*math.Pow(x[i]*x[i]-next, 2) + math.Pow(x[i]-1, 2)
	}
	return sum
}

// drive keeps that many trials pending and finishes them in a random order.
// It returns the points asked for and the least value.
func drive(t *testing.T, optimizer algorithm.Optimizer, f func([]float64) float64, workers, budget int) (asked [][]float64, best float64) {
	t.Helper()
	rng, best := rand.New(rand.NewPCG(1, 2)), math.Inf(1)
	var pending [][]float64
	for len(asked) < budget {
		request, err := optimizer.Ask()
		require.NoError(t, err)
		require.NotNil(t, request.X, "a free worker gets a point at once")
		if asked, pending = append(asked, request.X), append(pending, request.X); len(pending) == workers {
			i := rng.IntN(workers)
			value := f(pending[i])
			require.NoError(t, optimizer.Tell(algorithm.Trial{X: pending[i], Outcome: problems.Outcome{Objectives: []float64{value}}}))
			best, pending = min(best, value), slices.Delete(pending, i, i+1)
		}
	}
	return asked, best
}

func mustNew(t *testing.T, task problems.Task, config sapeo.Config) *sapeo.Optimizer {
	t.Helper()
	optimizer, err := sapeo.New(task, config)
	require.NoError(t, err)
	return optimizer
}

var cube = problems.Task{Space: problems.Cube(3, -2, 3), Objectives: 1}

func TestResultsInAnyOrderRepeatAndConverge(t *testing.T) {
	for name, config := range map[string]func() sapeo.Config{
		"default": func() sapeo.Config { return sapeo.Default(cube) },
		"plain":   func() sapeo.Config { return sapeo.Config{Host: cmaes.Config{}.New} },
	} {
		asked, best := drive(t, mustNew(t, cube, config()), bowl, 8, 1000)
		assert.Less(t, best, 1e-4, name)
		again, _ := drive(t, mustNew(t, cube, config()), bowl, 8, 300)
		assert.Equal(t, asked[:300], again, name)
		slices.SortFunc(asked, slices.Compare)
		assert.Len(t, slices.CompactFunc(asked, slices.Equal), 1000, "%s pays for no point twice", name)
	}
}

func TestStartingPointComesFirstAndOnce(t *testing.T) {
	task := cube
	task.Start = []float64{0.1, 0.7, -1.3}
	asked, _ := drive(t, mustNew(t, task, sapeo.Default(task)), rosenbrock, 1, 3)
	assert.Equal(t, task.Start, asked[0])
	assert.Greater(t, math.Abs(asked[1][0]-task.Start[0]), 0.1)
}

func TestWarmStartGoesOnFromWhatIsKnown(t *testing.T) {
	asked, best := drive(t, mustNew(t, cube, sapeo.Default(cube)), rosenbrock, 1, 90)
	warm := mustNew(t, cube, sapeo.Default(cube))
	for _, x := range append(asked, []float64{9, 9, 9}) {
		require.NoError(t, warm.Tell(algorithm.Trial{X: x, Outcome: problems.Outcome{Objectives: []float64{rosenbrock(x)}}}))
	}
	more, better := drive(t, warm, rosenbrock, 1, 60)
	assert.Less(t, better, best)
	assert.False(t, slices.ContainsFunc(more, func(x []float64) bool {
		return slices.ContainsFunc(asked, func(old []float64) bool { return slices.Equal(x, old) })
	}))
	require.ErrorContains(t, warm.Tell(algorithm.Trial{X: []float64{1}}), "1 values for 3 variables")
}

func TestEachProposerPays(t *testing.T) {
	rastrigin := func(x []float64) (sum float64) {
		for _, v := range x {
			sum += (v-1.9)*(v-1.9) + 10*(1-math.Cos(4*math.Pi*(v-1.9)))
		}
		return sum
	}
	quadratic := func(x []float64) float64 { return bowl(x) + 3*math.Pow(x[0]-x[1], 2) }
	valley := func(x []float64) float64 {
		return math.Pow(bowl(x), 1.3) + 1e7*math.Pow(math.Abs(x[0]+x[1]-2*x[2]), 2.3)
	}
	for _, c := range []struct {
		proposer func() sapeo.Proposer
		f        func([]float64) float64
		budget   int
	}{
		{func() sapeo.Proposer { return &proposer.Additive{} }, rastrigin, 250},
		{func() sapeo.Proposer { return &proposer.Search{Reach: &proposer.Near{}} }, quadratic, 20},
		{func() sapeo.Proposer { return &proposer.Curvature{} }, valley, 60},
	} {
		with := medianBest(t, c.f, c.budget, func(config *sapeo.Config) { config.Proposers = []sapeo.Proposer{c.proposer()} })
		without := medianBest(t, c.f, c.budget, func(config *sapeo.Config) { config.Proposers = nil })
		assert.Less(t, 10*with, without, "%T", c.proposer())
	}
}

// medianBest runs the default, as edited, with several seeds: a single run
// differs between processors.
func medianBest(t *testing.T, f func([]float64) float64, budget int, edit func(*sapeo.Config)) float64 {
	t.Helper()
	best := make([]float64, 15)
	for seed := range best {
		config := sapeo.Default(cube)
		config.Seed = uint64(seed)
		edit(&config)
		_, best[seed] = drive(t, mustNew(t, cube, config), f, 1, budget)
	}
	return slices.Sorted(slices.Values(best))[len(best)/2]
}

// Additive must notice that variables interact, even if only away from its opening.
func TestAdditiveGivesWay(t *testing.T) {
	coupledLater := func(x []float64) float64 { return bowl(x) + 50*math.Pow(max(x[0]+x[1]-3.9, 0), 2) }
	const optimum = 0.01 / (1 + 0.5 + 0.02)
	assert.InDelta(t, optimum, medianBest(t, coupledLater, 270, func(*sapeo.Config) {}), 1e-6)
}

// Decoding and encoding a point of such a box can round it each time.
func TestTrustRegionKeepsWorkingInALopsidedBox(t *testing.T) {
	task := problems.Task{Space: problems.Cube(6, 0.4, 3.1), Objectives: 1}
	const newton, budget, late = 3, 150, 30
	for seed := range 10 {
		optimizer, steps := seeded(t, task, seed), 0
		for i := range budget {
			request, err := optimizer.Ask()
			require.NoError(t, err)
			if i >= budget-late && optimizer.Origin().Proposer == newton {
				steps++
			}
			require.NoError(t, optimizer.Tell(algorithm.Trial{X: request.X, Outcome: problems.Outcome{Objectives: []float64{rosenbrock(request.X)}}}))
		}
		assert.Positive(t, steps, "seed %d", seed)
	}
}

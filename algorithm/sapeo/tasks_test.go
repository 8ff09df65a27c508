package sapeo_test

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/cmaes"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/problems"
)

func rounded(v float64, digits int) float64 {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
	return v
}

// twist changes how a BBOB function is put to the default.
type twist struct {
	constraint, choice, sixDigits bool
	// restart, unless zero, hands the results to another optimiser after that many.
	restart int
}

// evaluations counts those that the default needs to come within target of the optimum.
func (w twist) evaluations(t testing.TB, function, dimension, instance int, target float64) int {
	t.Helper()
	f, err := bbob.NewFunction(function, instance, dimension)
	require.NoError(t, err)
	task := problems.Task{Space: problems.Cube(dimension, -5, 5), Objectives: 1}
	if w.constraint {
		task.Constraints = 1
	}
	if w.choice {
		task.Space = append(task.Space, problems.Variable{Kind: problems.Categorical, Values: []string{"a", "b", "c", "d"}})
	}
	var trials []algorithm.Trial
	var optimizer *sapeo.Optimizer
	for len(trials) < 300*dimension {
		if len(trials) == 0 || len(trials) == w.restart {
			config := sapeo.Default(task)
			config.Seed = uint64(instance + 1000*len(trials))
			optimizer, err = sapeo.New(task, config)
			require.NoError(t, err)
			for _, trial := range trials {
				require.NoError(t, optimizer.Tell(trial))
			}
		}
		request, err := optimizer.Ask()
		require.NoError(t, err)
		x := request.X
		delta := f.Value(x[:dimension]) - f.OptimalValue()
		outcome := problems.Outcome{Objectives: []float64{delta}, Constraints: []float64{x[0]*x[1] - 100}[:task.Constraints]}
		if w.sixDigits {
			outcome.Objectives[0] = rounded(delta, 6)
		}
		trials = append(trials, algorithm.Trial{X: x, Outcome: outcome})
		if delta <= target {
			break
		}
		require.NoError(t, optimizer.Tell(trials[len(trials)-1]))
	}
	return len(trials)
}

// cost returns the geometric mean of the evaluations with a twist over those
// without. The twist may depend on the latter.
func cost(t testing.TB, functions, instances []int, dimension int, with func(plain int) twist) float64 {
	t.Helper()
	var sum float64
	for _, function := range functions {
		for _, instance := range instances {
			plain := twist{}.evaluations(t, function, dimension, instance, 1e-6)
			sum += math.Log(float64(with(plain).evaluations(t, function, dimension, instance, 1e-6)) / float64(plain))
		}
	}
	return math.Exp(sum / float64(len(functions)*len(instances)))
}

var (
	additive, smooth = []int{1, 2, 3, 5}, []int{8, 10, 11, 14}
	unimodal         = []int{1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14}
	idle             = []struct {
		name string
		twist
		limit float64
	}{{"constraint", twist{constraint: true}, 1.3}, {"rounding", twist{sixDigits: true}, 1.3}, {"choice", twist{choice: true}, 2}}
)

func TestWhatHasNoEffectCostsLittle(t *testing.T) {
	for _, c := range idle {
		for _, functions := range [][]int{additive, smooth} {
			assert.Less(t, cost(t, functions, []int{1, 2}, 4, func(int) twist { return c.twist }), c.limit, "%s on %v", c.name, functions)
		}
	}
}

func halfway(plain int) twist { return twist{restart: plain / 2} }

func TestWarmStartKeepsThePace(t *testing.T) {
	assert.Less(t, cost(t, unimodal, []int{1, 2}, 4, halfway), 1.15)
}

// BenchmarkTwists measures what parts of a task that have no effect cost, in evaluations.
func BenchmarkTwists(b *testing.B) {
	instances := []int{11, 12, 13, 14, 15}
	for _, dimension := range []int{5, 10} {
		b.Run(strconv.Itoa(dimension), func(b *testing.B) {
			for b.Loop() {
				for _, c := range idle {
					with := func(int) twist { return c.twist }
					b.ReportMetric(cost(b, additive, instances, dimension, with), c.name+"/additive")
					b.ReportMetric(cost(b, smooth, instances, dimension, with), c.name+"/smooth")
				}
				b.ReportMetric(cost(b, unimodal, instances, dimension, halfway), "warm")
			}
		})
	}
}

func TestRoundedPointsAnswerTheirRequests(t *testing.T) {
	task := problems.Task{Space: problems.Cube(5, -5, 5), Objectives: 1}
	search := func(config sapeo.Config, digits int) (asked [][]float64) {
		optimizer := mustNew(t, task, config)
		for range 200 {
			request, err := optimizer.Ask()
			require.NoError(t, err)
			x := slices.Clone(request.X)
			for i := range x {
				x[i] = rounded(x[i], digits)
			}
			require.NoError(t, optimizer.Tell(algorithm.Trial{X: x, Outcome: problems.Outcome{Objectives: []float64{rosenbrock(x)}}}))
			asked = append(asked, request.X)
		}
		return asked
	}
	plain := sapeo.Config{Host: cmaes.Config{}.New}
	assert.Equal(t, search(plain, 17), search(plain, 12))
	exact, twelve := search(sapeo.Default(task), 17), search(sapeo.Default(task), 12)
	for i := range 15 {
		assert.InDeltaSlice(t, exact[i], twelve[i], 1e-4)
	}
}

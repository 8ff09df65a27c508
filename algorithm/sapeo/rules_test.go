package sapeo_test

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/problems"
)

// meanEvaluations is the geometric mean, over seeded instances, of what the default
// needs to bring f below target. A miss counts as the budget.
func meanEvaluations(t *testing.T, task problems.Task, target float64, instance func(*rand.Rand) func(x []float64) float64) float64 {
	t.Helper()
	const instances, budget = 12, 300
	task.Objectives = 1
	logs := 0.0
	for seed := range uint64(instances) {
		f, config := instance(rand.New(rand.NewPCG(seed, 7))), sapeo.Default(task)
		config.Seed = seed
		optimizer, err := sapeo.New(task, config)
		require.NoError(t, err)
		problem := problems.New(task, func(_ context.Context, x []float64) (problems.Outcome, error) {
			return problems.Outcome{Objectives: []float64{f(x)}}, nil
		})
		result, err := algorithm.Run(t.Context(), problem, optimizer, algorithm.Settings{Budget: budget, Observe: func(trial algorithm.Trial) algorithm.Reason {
			if trial.Objectives[0] < target {
				return algorithm.TargetReached
			}
			return ""
		}})
		require.NoError(t, err)
		logs += math.Log(float64(len(result.Trials)))
	}
	return math.Exp(logs / instances)
}

// blend returns a skewed bowl on six parts. Its least value, 0, is at a mixture that lacks so many of them.
func blend(random *rand.Rand, lacking int) func(x []float64) float64 {
	best, slopes, weights := make([]float64, 6), make([]float64, 6), make([]float64, 6)
	for place, i := range random.Perm(6) {
		best[i], weights[i] = 0.2+random.ExpFloat64(), 1+9*random.Float64()
		if place < lacking {
			best[i], slopes[i] = 0, 0.5
		}
	}
	floats.Scale(1/floats.Sum(best), best)
	return func(x []float64) (sum float64) {
		for i := range x {
			gap, next := x[i]-best[i], x[(i+1)%6]-best[(i+1)%6]
			sum += weights[i]*(math.Exp(2*gap)-1-2*gap) + 3*math.Pow(gap+next, 2) + slopes[i]*x[i]
		}
		return sum
	}
}

func TestMixtureCostsNoMoreThanByHand(t *testing.T) {
	const target = 1e-4
	shares := func(u []float64) []float64 { return floats.ScaleTo(make([]float64, 6), 1/floats.Sum(u), u) }
	sticks := func(u []float64) (x []float64) {
		rest := 1.0
		for _, share := range u {
			x = append(x, rest*share)
			rest *= 1 - share
		}
		return append(x, rest)
	}
	for _, lacking := range []int{0, 2} {
		byHand := func(space problems.Space, parts func([]float64) []float64) float64 {
			return meanEvaluations(t, problems.Task{Space: space}, target, func(random *rand.Rand) func([]float64) float64 {
				f := blend(random, lacking)
				return func(u []float64) float64 { return f(parts(u)) }
			})
		}
		task := problems.Task{Space: problems.Cube(6, 0, 1), Rules: []string{"x1 + x2 + x3 + x4 + x5 + x6 == 1"}}
		ruled := meanEvaluations(t, task, target, func(random *rand.Rand) func([]float64) float64 { return blend(random, lacking) })
		broken, normalised := byHand(problems.Cube(5, 0, 1), sticks), byHand(problems.Cube(6, 1e-9, 1), shares)
		t.Logf("%d parts lacking: %.0f evaluations by a rule, %.0f by breaking a stick, %.0f by normalising", lacking, ruled, broken, normalised)
		assert.LessOrEqual(t, ruled, 1.2*min(broken, normalised))
	}
}

func TestSearchFollowsACurvedRule(t *testing.T) {
	for _, rule := range []string{"x1^2 + x2^2 + x3^2 + x4^2 <= 1", "x1^2 + x2^2 + x3^2 + x4^2 == 1"} {
		task := problems.Task{Space: problems.Cube(4, -2, 2), Rules: []string{rule}}
		needed := meanEvaluations(t, task, 1e-5, func(random *rand.Rand) func([]float64) float64 {
			goal := []float64{2 + random.Float64(), random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
			return func(x []float64) float64 { return floats.Distance(x, goal, 2) - floats.Norm(goal, 2) + 1 }
		})
		t.Logf("%s: %.0f evaluations", rule, needed)
		assert.Less(t, needed, 50.0, rule)
	}
}

// tuning returns the loss of a classifier, whose least value is 0, by its kernel, its
// cost, and the one to three settings of that kernel.
func tuning(random *rand.Rand) func(kernel int, cost float64, settings []float64) float64 {
	floors := random.Perm(3)
	var best [3][4]float64
	for kernel := range best {
		for i := range best[kernel] {
			best[kernel][i] = 0.15 + 0.7*random.Float64()
		}
	}
	return func(kernel int, cost float64, settings []float64) float64 {
		gap := cost - best[kernel][0]
		sum := gap * gap
		for i, setting := range settings[:kernel+1] {
			sum += 2 * math.Pow(setting-best[kernel][i+1]+gap/2, 2)
		}
		return 0.05*float64(floors[kernel]) + math.Log1p(sum)
	}
}

func TestConditionsCostNoMoreThanByHand(t *testing.T) {
	const target = 1e-3
	kernel := problems.Variable{Name: "kernel", Kind: problems.Categorical, Values: []string{"a", "b", "c"}}
	measure := func(space problems.Space, first [3]int) float64 {
		return meanEvaluations(t, problems.Task{Space: space}, target, func(random *rand.Rand) func([]float64) float64 {
			f := tuning(random)
			return func(x []float64) float64 { return f(int(x[0]), x[1], x[first[int(x[0])]:]) }
		})
	}
	own := append(problems.Space{kernel}, problems.Cube(7, 0, 1)...)
	flat := measure(own, [3]int{2, 3, 5})
	shared := measure(own[:5], [3]int{2, 2, 2})
	for i, name := range "abbccc" {
		own[2+i].When = "kernel == '" + string(name) + "'"
	}
	conditional := measure(own, [3]int{2, 3, 5})
	t.Logf("%.0f evaluations with conditions, %.0f with all variables always, %.0f with variables shared between kernels", conditional, flat, shared)
	assert.LessOrEqual(t, conditional, 1.2*min(flat, shared))
}

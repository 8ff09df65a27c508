package sapeo_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/problems"
)

// shape is a kind of task that has a default of its own.
type shape struct{ objectives, constraints int }

// problem minimises f, beside a second objective and a loose constraint that agree with it.
func (s shape) problem(space problems.Space, f func(x []float64) float64) problems.Problem {
	task := problems.Task{Space: space, Objectives: s.objectives, Constraints: s.constraints}
	return problems.New(task, func(_ context.Context, x []float64) (problems.Outcome, error) {
		if err := space.Check(x); err != nil {
			panic(err) // no value outside its declaration may ever reach an objective
		}
		y := f(x)
		return problems.Outcome{Objectives: []float64{y, 2 * y}[:s.objectives], Constraints: []float64{-1}[:s.constraints]}, nil
	})
}

func eachDefault(t *testing.T, test func(t *testing.T, s shape)) {
	t.Helper()
	for _, s := range []shape{{1, 0}, {1, 1}, {2, 0}} {
		t.Run(fmt.Sprintf("%+v", s), func(t *testing.T) { test(t, s) })
	}
}

func optimize(t *testing.T, problem problems.Problem, budget int) algorithm.Result {
	t.Helper()
	result, err := sapeo.Optimize(t.Context(), problem, algorithm.Settings{Budget: budget})
	require.NoError(t, err)
	return result
}

func least(t *testing.T, result algorithm.Result) float64 {
	t.Helper()
	require.NotEmpty(t, result.Best())
	return result.Best()[0].Objectives[0]
}

func failures(trials []algorithm.Trial) int {
	return len(slices.DeleteFunc(slices.Clone(trials), func(trial algorithm.Trial) bool { return !trial.Failed() }))
}

// bowl has its minimum of 0 where every variable is 2.
func bowl(x []float64) (sum float64) {
	for i, v := range x {
		sum += float64(i+1) * (v - 2) * (v - 2)
	}
	return sum
}

func TestContradictoryRepeatsDoNotStopTheSearch(t *testing.T) {
	eachDefault(t, func(t *testing.T, s shape) {
		problem := s.problem(problems.Cube(2, -5, 5), bowl)
		optimizer, err := sapeo.New(problem.Task(), sapeo.Default(problem.Task()))
		require.NoError(t, err)
		for i, x := range [][]float64{{1, 2}, {1, 2}, {1 + 1e-13, 2}} {
			outcome, _ := s.problem(problem.Task().Space, func([]float64) float64 { return float64(1 + i%2) }).Evaluate(t.Context(), x)
			require.NoError(t, optimizer.Tell(algorithm.Trial{X: x, Outcome: outcome}))
		}
		result, err := algorithm.Run(t.Context(), problem, optimizer, algorithm.Settings{Budget: 100})
		require.NoError(t, err)
		assert.Less(t, least(t, result), 1e-4)
	})
}

func TestHalfOfTheBoxGivesNonsense(t *testing.T) {
	eachDefault(t, func(t *testing.T, s shape) {
		for _, nonsense := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1e50} {
			bad := func(x []float64) bool { return x[0]+x[1] <= 0 }
			result := optimize(t, s.problem(problems.Cube(3, -5, 5), func(x []float64) float64 {
				if bad(x) {
					return nonsense
				}
				return bowl(x)
			}), 100)
			assert.Len(t, result.Trials, 100)
			assert.InDelta(t, 0, least(t, result), 1e-4, nonsense)
			wasted := slices.DeleteFunc(result.Trials, func(trial algorithm.Trial) bool { return !bad(trial.X) })
			assert.Less(t, len(wasted), 30, nonsense)
		}
	})
}

func TestValuesNearTheLargestNumberDoNotEndTheRun(t *testing.T) {
	for seed := range uint64(24) {
		task := problems.Task{Space: problems.Cube(2, -2, 2), Objectives: 1, Constraints: 1, Noisy: seed%4 == 0}
		problem := problems.New(task, func(_ context.Context, x []float64) (problems.Outcome, error) {
			wave := math.MaxFloat64 * math.Sin(3*x[0]+x[1]+float64(seed))
			return problems.Outcome{Objectives: []float64{math.Abs(wave)}, Constraints: []float64{wave}}, nil
		})
		config := sapeo.Default(task)
		config.Seed = seed
		optimizer, err := sapeo.New(task, config)
		require.NoError(t, err)
		result, err := algorithm.Run(t.Context(), problem, optimizer, algorithm.Settings{Budget: 40})
		require.Len(t, result.Trials, 40, "seed %d: %v", seed, err) // A model that never fits is reported at the end.
	}
}

func TestOptimumAtTheEdgeOfAFailingRegion(t *testing.T) {
	eachDefault(t, func(t *testing.T, s shape) {
		result := optimize(t, s.problem(problems.Cube(2, -5, 5), func(x []float64) float64 {
			if x[0]+x[1] > 1 {
				return math.NaN()
			}
			return bowl(x)
		}), 150)
		assert.InDelta(t, 6, least(t, result), 0.05)
		// With several objectives the edge is found by bisection, where half of the trials fail.
		assert.Less(t, failures(result.Trials), []int{75, 95}[s.objectives-1])
	})
}

func TestSearchMovesAlongTheEdgeOfAFailingRegion(t *testing.T) {
	result := optimize(t, problems.Scalar(problems.Cube(5, -5, 5), func(x []float64) float64 {
		if floats.Sum(x) > 5 {
			return math.NaN()
		}
		return bowl(x)
	}), 250)
	assert.InDelta(t, 25/(1+1.0/2+1.0/3+1.0/4+1.0/5), least(t, result), 1e-4) // by Lagrange's method
}

func TestConstantObjectiveAndConstantFailure(t *testing.T) {
	eachDefault(t, func(t *testing.T, s shape) {
		for _, value := range []float64{7, math.NaN()} {
			result := optimize(t, s.problem(problems.Cube(2, 0, 1), func([]float64) float64 { return value }), 60)
			assert.Equal(t, algorithm.BudgetSpent, result.Stop)
			assert.Equal(t, math.IsNaN(value), len(result.Best()) == 0)
		}
	})
}

// Rounding differs between the runs and a search amplifies it, so only the
// first points can agree. The rest must be as good.
func TestUnitsDoNotMatter(t *testing.T) {
	eachDefault(t, func(t *testing.T, s shape) {
		f := func(x []float64) float64 { return bowl(x) + math.Pow(x[0]-x[1], 4) }
		want := optimize(t, s.problem(problems.Cube(2, -5, 5), f), 80)
		for _, u := range []struct{ x, y, shift float64 }{{1, 1e-12, 0}, {1, 1e12, 0}, {1, 1, 1e9}, {1e-9, 1, 0}, {1e3, 1, 0}} {
			plain := func(x []float64) []float64 { return []float64{x[0] / u.x, x[1] / u.x} }
			got := optimize(t, s.problem(problems.Cube(2, -5*u.x, 5*u.x), func(x []float64) float64 { return u.y*f(plain(x)) + u.shift }), 80)
			for i := range 7 {
				assert.InDeltaSlice(t, want.Trials[i].X, plain(got.Trials[i].X), 0.01, "%+v, trial %d", u, i)
			}
			assert.Less(t, f(plain(got.Best()[0].X)), 1e-4, u)
		}
	})
}

func TestOneVariableIsSolvedAndBadSpacesAreRefused(t *testing.T) {
	eachDefault(t, func(t *testing.T, s shape) {
		assert.Less(t, least(t, optimize(t, s.problem(problems.Cube(1, -5, 5), bowl), 40)), 1e-6)
		for cause, space := range map[string]problems.Space{"at least one variable": {}, "above its upper bound": problems.Cube(1, 1, 0)} {
			_, err := sapeo.Optimize(t.Context(), s.problem(space, bowl), algorithm.Settings{Budget: 5})
			assert.ErrorContains(t, err, cause)
		}
	})
}

func TestOptimumInACorner(t *testing.T) {
	eachDefault(t, func(t *testing.T, s shape) {
		result := optimize(t, s.problem(problems.Cube(4, -1, 1), bowl), 150)
		assert.InDeltaSlice(t, []float64{1, 1, 1, 1}, result.Best()[0].X, 1e-9)
	})
}

func TestEveryKindOfVariableGetsAllowedValues(t *testing.T) {
	space := problems.Space{
		{Min: 1e-3, Max: 1e3, Log: true},
		{Kind: problems.Integer, Min: -3, Max: 40},
		{Kind: problems.Integer, Min: 1, Max: 1e4, Log: true},
		{Kind: problems.Categorical, Values: []string{"a", "b", "c", "d"}},
		{Min: 2, Max: 2},
		{Kind: problems.Categorical, Values: []string{"only"}},
	}
	eachDefault(t, func(t *testing.T, s shape) {
		result := optimize(t, s.problem(space, func(x []float64) float64 {
			return bowl([]float64{math.Log(x[0]), x[1], math.Log2(x[2]), x[3]})
		}), 150)
		assert.InDeltaSlice(t, []float64{math.Exp(2), 2, 4, 2, 2, 0}, result.Best()[0].X, 0.1)
	})
}

func TestBudgetSmallerThanThePopulation(t *testing.T) {
	eachDefault(t, func(t *testing.T, s shape) {
		var calls atomic.Int32
		problem := s.problem(problems.Cube(8, -5, 5), func(x []float64) float64 { calls.Add(1); return bowl(x) })
		result, err := sapeo.Optimize(t.Context(), problem, algorithm.Settings{Budget: 5, Workers: 4})
		require.NoError(t, err)
		assert.EqualValues(t, 5, calls.Load())
		for _, trial := range result.Trials {
			assert.LessOrEqual(t, least(t, result), bowl(trial.X))
		}
	})
}

func TestSmallSpaceIsExhaustedWithoutRepeats(t *testing.T) {
	eachDefault(t, func(t *testing.T, s shape) {
		digit := problems.Variable{Kind: problems.Integer, Max: 2}
		result := optimize(t, s.problem(problems.Space{digit, digit}, bowl), 50)
		assert.Equal(t, algorithm.Exhausted, result.Stop)
		seen := map[[2]float64]bool{}
		for _, trial := range result.Trials {
			seen[[2]float64(trial.X)] = true
		}
		assert.Equal(t, []int{9, 9}, []int{len(seen), len(result.Trials)})
	})
}

func TestBestIsFeasibleOrAbsent(t *testing.T) {
	atLeast := func(limit float64) algorithm.Result {
		task := problems.Task{Space: problems.Cube(1, 0, 17), Objectives: 1, Constraints: 1}
		return optimize(t, problems.New(task, func(_ context.Context, x []float64) (problems.Outcome, error) {
			return problems.Outcome{Objectives: []float64{x[0]}, Constraints: []float64{limit - x[0]}}, nil
		}), 40)
	}
	best := least(t, atLeast(5))
	assert.True(t, best >= 5 && best < 5+1e-6, best)
	assert.Empty(t, atLeast(18).Best())
}

func TestLongerRunExtendsAShorterOne(t *testing.T) {
	eachDefault(t, func(t *testing.T, s shape) {
		steps := s.problem(problems.Cube(3, -5, 5), func(x []float64) float64 { return math.Floor(bowl(x)) })
		flaky := problems.New(steps.Task(), func(ctx context.Context, x []float64) (problems.Outcome, error) {
			if x[2] > 2.5 {
				return problems.Outcome{}, errors.New("diverged")
			}
			return steps.Evaluate(ctx, x)
		})
		assert.Equal(t, optimize(t, flaky, 23).Trials, optimize(t, flaky, 60).Trials[:23])
	})
}

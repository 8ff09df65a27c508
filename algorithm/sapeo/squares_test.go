package sapeo_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems"
)

func ExampleLeastSquares() {
	hours, measured := []float64{1, 2, 4, 8, 16}, []float64{8.1, 6.6, 4.5, 2.1, 0.4}
	residuals := func(x []float64) (r []float64) {
		for i, t := range hours {
			r = append(r, x[0]*math.Exp(-x[1]*t)-measured[i])
		}
		return r
	}
	x, sum, err := sapeo.LeastSquares(context.Background(), residuals, len(hours), []float64{1, 0.01}, []float64{50, 2}, 30)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f leaves %.4f\n", x, sum)
	// Output: [9.807 0.195] leaves 0.0051
}

// decay has count residuals, which vanish at (3, 0.7, 0.5).
func decay(count int) func([]float64) []float64 {
	return func(x []float64) []float64 {
		r := make([]float64, count)
		for i := range r {
			t := 6 * float64(i) / float64(count)
			r[i] = x[0]*math.Exp(-x[1]*t) + x[2] - (3*math.Exp(-0.7*t) + 0.5)
		}
		return r
	}
}

var decayBox = problems.Box([]float64{0.5, 0.1, -2}, []float64{20, 3, 4})

// The functions and their minima are those of Moré, Garbow and Hillstrom's test set.
func TestSquaresReachKnownMinima(t *testing.T) {
	for name, c := range map[string]struct {
		f            func(x []float64) []float64
		lower, upper []float64
		least        float64
		budget       int
	}{
		"Bard": {func(x []float64) (r []float64) {
			for i, y := range []float64{0.14, 0.18, 0.22, 0.25, 0.29, 0.32, 0.35, 0.39, 0.37, 0.58, 0.73, 0.96, 1.34, 2.10, 4.39} {
				u, v := float64(i+1), float64(15-i)
				r = append(r, y-x[0]-u/(v*x[1]+min(u, v)*x[2]))
			}
			return r
		}, []float64{-1, 0.1, 0.1}, []float64{3, 9, 9}, 8.21487e-3, 35},
		"Jennrich and Sampson, with large residuals": {func(x []float64) (r []float64) {
			for i := 1.0; i <= 10; i++ {
				r = append(r, 2+2*i-math.Exp(i*x[0])-math.Exp(i*x[1]))
			}
			return r
		}, []float64{-1, -0.5}, []float64{1, 1.5}, 124.362, 60},
		"Freudenstein and Roth, from a local minimum": {func(x []float64) []float64 {
			return []float64{x[0] - 13 + ((5-x[1])*x[1]-2)*x[1], x[0] - 29 + ((x[1]+1)*x[1]-14)*x[1]}
		}, []float64{0, -8}, []float64{22, 6}, 0, 250},
	} {
		_, sum, err := sapeo.LeastSquares(t.Context(), c.f, len(c.f(c.upper)), c.lower, c.upper, c.budget)
		require.NoError(t, err)
		assert.InDelta(t, c.least, sum, 1e-5*c.least+1e-12, name)
	}
}

func TestLinearResidualsTakeFewSteps(t *testing.T) {
	const rows, n = 30, 8
	random := rand.New(rand.NewPCG(1, 1))
	a, b := mat.NewDense(rows, n+1, nil), mat.NewVecDense(n, nil)
	a.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, a)
	require.NoError(t, b.SolveVec(a.Slice(0, rows, 0, n), a.ColView(n)))
	problem := problems.Squares(problems.Cube(n, -2, 3), rows, func(x []float64) []float64 {
		var r mat.VecDense
		r.MulVec(a, mat.NewVecDense(n+1, append(x, -1)))
		return r.RawVector().Data
	})
	assert.InDeltaSlice(t, b.RawVector().Data, optimize(t, problem, n+5).Best()[0].X, 1e-5)
}

func TestManyResidualsCostNoMoreEvaluations(t *testing.T) {
	for _, count := range []int{5, 10_000} {
		assert.InDeltaSlice(t, []float64{3, 0.7, 0.5}, optimize(t, problems.Squares(decayBox, count, decay(count)), 30).Best()[0].X, 1e-5)
	}
}

// The point of the unit ball that is nearest to (2, 1, 2) is a third of it.
func TestSquaresFollowACurvedConstraint(t *testing.T) {
	task := problems.Task{Space: problems.Cube(3, -2, 5), Objectives: 1, Constraints: 1, Residuals: []int{3}}
	problem := problems.New(task, func(_ context.Context, x []float64) (problems.Outcome, error) {
		return problems.Outcome{Residuals: [][]float64{{x[0] - 2, x[1] - 1, x[2] - 2}}, Constraints: []float64{problems.SumOfSquares(x) - 1}}, nil
	})
	assert.InDelta(t, 4, least(t, optimize(t, problem, 30)), 1e-4)
}

func TestSquaresFindIntegersAndChoices(t *testing.T) {
	space := problems.Space{
		{Min: 0.5, Max: 20}, {Min: 0.1, Max: 3}, {Kind: problems.Integer, Min: -10, Max: 30},
		{Kind: problems.Categorical, Values: []string{"right", "tilted", "bent"}},
	}
	problem := problems.Squares(space, 12, func(x []float64) []float64 {
		r := decay(12)([]float64{x[0], x[1], x[2] / 4})
		for i := range r {
			r[i] += x[3] * math.Pow(float64(i%3), x[3])
		}
		return r
	})
	assert.InDeltaSlice(t, []float64{3, 0.7, 2, 0}, optimize(t, problem, 150).Best()[0].X, 1e-4)
}

func TestSquaresBearFailuresAndBatches(t *testing.T) {
	for _, size := range []int{1, 4, 16} {
		random := rand.New(rand.NewPCG(2, 2))
		problem := problems.Squares(decayBox, 12, func(x []float64) []float64 {
			if random.IntN(5) == 0 || x[1] < 0.4 {
				return nil
			}
			return decay(12)(x)
		})
		result := inBatches(t, problem, mustNew(t, problem.Task(), sapeo.Default(problem.Task())), size, 64+8*size)
		assert.Positive(t, failures(result.Trials))
		assert.Less(t, least(t, result), 1e-6, "batches of %d", size)
	}
}

func TestSquaresSeeThroughNoise(t *testing.T) {
	const count, deviation = 40, 0.05
	random := rand.New(rand.NewPCG(3, 3))
	task := problems.Task{Space: decayBox, Objectives: 1, Residuals: []int{count}, Noisy: true}
	problem := problems.New(task, func(_ context.Context, x []float64) (problems.Outcome, error) {
		return problems.Outcome{Residuals: [][]float64{list.Map(decay(count)(x), func(r float64) float64 { return r + deviation*random.NormFloat64() })}}, nil
	})
	assert.Less(t, problems.SumOfSquares(decay(count)(optimize(t, problem, 40).Best()[0].X)), count*deviation*deviation)
}

func TestSquaresFindTheEndOfAFront(t *testing.T) {
	task := problems.Task{Space: decayBox, Objectives: 2, Residuals: []int{0, 12}}
	problem := problems.New(task, func(_ context.Context, x []float64) (problems.Outcome, error) {
		return problems.Outcome{Objectives: x[:1], Residuals: [][]float64{nil, decay(12)(x)}}, nil
	})
	front := optimize(t, problem, 80).Best()
	assert.Less(t, front[len(front)-1].Objectives[1], 1e-10)
	assert.Less(t, front[0].Objectives[0], 1.0)
}

func TestSquaresGoOnFromAWarmStart(t *testing.T) {
	problem := problems.Squares(decayBox, 12, decay(12))
	optimizer := mustNew(t, problem.Task(), sapeo.Default(problem.Task()))
	for _, trial := range optimize(t, problem, 10).Trials {
		trial.ID = 0
		require.NoError(t, optimizer.Tell(trial))
	}
	result, err := algorithm.Run(t.Context(), problem, optimizer, algorithm.Settings{Budget: 20})
	require.NoError(t, err)
	assert.Less(t, least(t, result), 1e-10)
}

func TestSquaresEndInASmallSpace(t *testing.T) {
	for _, v := range []problems.Variable{{Kind: problems.Integer, Max: 3}, {Kind: problems.Categorical, Values: []string{"a", "b", "c", "d"}}} {
		result := optimize(t, problems.Squares(problems.Space{v, v}, 2, func(x []float64) []float64 { return []float64{x[0] - 1, 0} }), 50)
		assert.Equal(t, algorithm.Exhausted, result.Stop)
		assert.Len(t, result.Trials, 16)
	}
}

// From the start the peak is out of sight, and no residual has a slope.
func TestSquaresLeaveAPlateau(t *testing.T) {
	peak := func(x []float64, at float64) float64 { return x[0] * math.Exp(-math.Pow(at-x[1], 2)) }
	problem := problems.Squares(problems.Box([]float64{1, -5}, []float64{9, 200}), 20, func(x []float64) (r []float64) {
		for at := range 20 {
			r = append(r, peak(x, float64(at))-peak([]float64{4, 11.3}, float64(at)))
		}
		return r
	})
	assert.Less(t, least(t, optimize(t, problem, 600)), 1e-8)
}

// The loop has no model while all has failed, and the search must not wait for one.
func TestSquaresLeaveAFailingStart(t *testing.T) {
	problem := problems.Squares(decayBox, 12, func(x []float64) []float64 {
		if x[1] > 0.9 {
			return nil
		}
		return decay(12)(x)
	})
	assert.Less(t, least(t, optimize(t, problem, 50)), 1e-8)
}

// Sums so near the largest number overflow the model of their noise.
func TestNoisySumsThatNearlyOverflowDoNotEndTheRun(t *testing.T) {
	for _, seed := range []uint64{20, 27, 40, 48} {
		problem := problems.Squares(problems.Cube(4, -2, 2), 2, func(x []float64) []float64 {
			return []float64{1e154 * (math.Sin(3*x[0]-2*x[1]+x[2]) + 0.5), 1e154 * (math.Sin(x[1]+4*x[3]) + 0.5)}
		})
		task := problem.Task()
		task.Noisy = true
		config := sapeo.Default(task)
		config.Seed = seed
		optimizer, err := sapeo.New(task, config)
		require.NoError(t, err)
		_, err = algorithm.Run(t.Context(), problems.New(task, problem.Evaluate), optimizer, algorithm.Settings{Budget: 70})
		require.NoError(t, err)
	}
}

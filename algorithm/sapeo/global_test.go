package sapeo_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems"
)

func seeded(t *testing.T, task problems.Task, seed int) *sapeo.Optimizer {
	t.Helper()
	config := sapeo.Default(task)
	config.Seed = uint64(seed)
	return mustNew(t, task, config)
}

// bests returns the sorted best values of runs with so many seeds.
func bests(t *testing.T, problem problems.Problem, seeds, batch, budget int) (values []float64) {
	t.Helper()
	for seed := range seeds {
		values = append(values, least(t, inBatches(t, problem, seeded(t, problem.Task(), seed), batch, budget)))
	}
	slices.Sort(values)
	return values
}

func TestLargeFirstBatchFillsTheSpace(t *testing.T) {
	eachDefault(t, func(t *testing.T, s shape) {
		t.Helper()
		problem := s.problem(problems.Cube(4, 0, 100), bowl)
		orthants, tenths := map[[4]bool]int{}, map[[2]int]int{}
		for _, trial := range inBatches(t, problem, seeded(t, problem.Task(), 1), 96, 96).Trials {
			orthants[[4]bool(list.Map(trial.X, func(x float64) bool { return x > 50 }))]++
			for i, x := range trial.X {
				tenths[[2]int{i, int(x / 10)}]++
			}
		}
		assert.Len(t, orthants, 16)
		assert.Len(t, tenths, 40)
		for place, count := range tenths {
			assert.GreaterOrEqual(t, count, 4, place)
		}
	})
}

func TestLargeBatchesFindTheFarDeepWell(t *testing.T) {
	well := func(x, center []float64, width float64) (squared float64) {
		for i, c := range center {
			squared += (x[i] - c) * (x[i] - c)
		}
		return math.Exp(-squared / (2 * width * width))
	}
	wells := func(x []float64) float64 {
		return -0.6*well(x, []float64{45, 55, 40, 60}, 20) - well(x, []float64{85, 15, 80, 20}, 18)
	}
	assert.Less(t, bests(t, problems.Scalar(problems.Cube(4, 0, 100), wells), 5, 48, 144)[3], -0.9)
}

func TestFirstBatchTriesEverySolvent(t *testing.T) {
	space := problems.Space{{Min: 20, Max: 140}, {Kind: problems.Categorical, Values: []string{"a", "b", "c", "d", "e", "f"}}}
	for _, objectives := range []int{1, 2} {
		task := problems.Task{Space: space, Objectives: objectives, Noisy: true}
		for seed := range 10 {
			optimizer, points, solvents := seeded(t, task, seed), map[[2]float64]bool{}, map[float64]bool{}
			for range 8 {
				request, err := optimizer.Ask()
				require.NoError(t, err)
				points[[2]float64(request.X)], solvents[request.X[1]] = true, true
			}
			assert.Len(t, points, 8)
			assert.Len(t, solvents, 6)
		}
	}
}

func TestFlatChoiceDoesNotHideABetterOne(t *testing.T) {
	for _, tuned := range []float64{0, 1} {
		space := problems.Space{{Kind: problems.Categorical, Values: []string{"a", "b"}}, {Min: 0, Max: 10}}
		problem := problems.Scalar(space, func(x []float64) float64 {
			if x[0] != tuned {
				return 1
			}
			return 4 * (x[1] - 8.3) * (x[1] - 8.3)
		})
		assert.Less(t, bests(t, problem, 20, 1, 40)[18], 0.01)
	}
}

func TestOptimumFarBelowTheScaleOfItsBox(t *testing.T) {
	line := problems.Scalar(problems.Cube(1, 0, 1e9), func(x []float64) float64 { return math.Abs(x[0] - 3) })
	assert.Less(t, bests(t, line, 8, 1, 100)[7], 0.01)

	task := problems.Task{Space: problems.Cube(3, 0, 1e9), Objectives: 1, Start: []float64{1, 1, 1}}
	cone := problems.New(task, func(_ context.Context, x []float64) (problems.Outcome, error) {
		return problems.Outcome{Objectives: []float64{math.Hypot(x[0]-3, math.Hypot(x[1]-2, x[2]-5))}}, nil
	})
	assert.Less(t, bests(t, cone, 8, 1, 100)[7], 0.01)
}

// The yield is a product of random factors, one for each reagent, as in a screening.
func TestChoicesAreScreenedFasterThanWithoutTheGlobalSearch(t *testing.T) {
	const runs, budget = 40, 20
	var with, without float64
	for seed := range runs {
		random := rand.New(rand.NewPCG(uint64(seed), 7))
		var space problems.Space
		var factors [][]float64
		for _, count := range []int{10, 8, 5, 4} {
			space = append(space, problems.Variable{Kind: problems.Categorical, Values: []string{"a", "b", "c", "d", "e", "f", "g", "h", "i", "j"}[:count]})
			factors = append(factors, list.Map(random.Perm(count), func(rank int) float64 { return float64(rank+1) / float64(count) }))
		}
		problem := problems.Scalar(space, func(x []float64) float64 {
			return -factors[0][int(x[0])] * factors[1][int(x[1])] * factors[2][int(x[2])] * factors[3][int(x[3])]
		})
		config := sapeo.Default(problem.Task())
		config.Seed, config.Proposers = uint64(seed), config.Proposers[1:]
		with += least(t, inBatches(t, problem, seeded(t, problem.Task(), seed), 5, budget)) / runs
		without += least(t, inBatches(t, problem, mustNew(t, problem.Task(), config), 5, budget)) / runs
	}
	assert.Less(t, with, without-0.05)
}

func TestLaterBatchDoesNotCrowdOnTheModelsOptimum(t *testing.T) {
	space := problems.Space{{Min: 20, Max: 140}, {Kind: problems.Categorical, Values: []string{"a", "b", "c", "d", "e", "f"}}}
	for _, noisy := range []bool{false, true} {
		problem := problems.New(problems.Task{Space: space, Objectives: 1, Noisy: noisy}, func(_ context.Context, x []float64) (problems.Outcome, error) {
			return problems.Outcome{Objectives: []float64{-(40 + 10*x[1]) * math.Exp(-math.Pow((x[0]-70-8*x[1])/35, 2))}}, nil
		})
		for seed := range 10 {
			places := map[[2]float64]bool{}
			for _, trial := range inBatches(t, problem, seeded(t, problem.Task(), seed), 8, 16).Trials[8:] {
				places[[2]float64{math.Round(trial.X[0] / 3), trial.X[1]}] = true
			}
			assert.GreaterOrEqual(t, len(places), 6, "noisy %v, seed %d", noisy, seed)
		}
	}
}

package sapeo_test

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/algorithm/smsemoa"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/problems"
)

// inBatches asks for size points at a time, and tells their results in reverse.
func inBatches(t *testing.T, problem problems.Problem, optimizer algorithm.Optimizer, size, budget int) (result algorithm.Result) {
	t.Helper()
	for len(result.Trials) < budget {
		first := len(result.Trials)
		for range size {
			request, err := optimizer.Ask()
			require.NoError(t, err)
			require.NotNil(t, request.X, "a worker is left idle")
			outcome, err := problem.Evaluate(t.Context(), request.X)
			require.NoError(t, err)
			result.Trials = append(result.Trials, algorithm.NewTrial(problem.Task(), request.X, outcome, nil))
		}
		for _, trial := range slices.Backward(result.Trials[first:]) {
			require.NoError(t, optimizer.Tell(trial))
		}
	}
	return result
}

func volumeOf(result algorithm.Result, reference ...float64) float64 {
	var front [][]float64
	for _, trial := range result.Best() {
		front = append(front, trial.Objectives)
	}
	return archive.Hypervolume(front, reference)
}

func twoObjectives(space problems.Space, constraints int, f func(x []float64) []float64) problems.Problem {
	task := problems.Task{Space: space, Objectives: 2, Constraints: constraints}
	return problems.New(task, func(_ context.Context, x []float64) (problems.Outcome, error) {
		values := f(x)
		return problems.Outcome{Objectives: values[:2], Constraints: values[2:]}, nil
	})
}

// twoBowls has a front with hypervolume 5/6 below (1, 1).
func twoBowls(x []float64) []float64 {
	rest := bowl(x[1:])
	return []float64{rest + (x[0]-2)*(x[0]-2), rest + (x[0]-3)*(x[0]-3)}
}

// DTLZ is optimal where the last variables are ½, which is where the default
// starts. So the box is moved here. Run with -v for the figures.
func TestThreeObjectivesNeedAQuarterOfTheEvaluations(t *testing.T) {
	const seeds = 3
	for _, number := range []int{2, 5, 7} {
		dtlz, err := problems.DTLZ(number, 3, 6)
		require.NoError(t, err)
		task := dtlz.Task()
		if number != 7 {
			copy(task.Space[2:], problems.Box([]float64{0.2, -0.3, 0.25, -0.15}, []float64{1.2, 0.7, 1.25, 0.85}))
		}
		share := func(config sapeo.Config, seed uint64, budget int) float64 {
			config.Seed = seed
			result := inBatches(t, dtlz, mustNew(t, task, config), 1, budget)
			return volumeOf(result, dtlz.Nadir...) / archive.Hypervolume([][]float64{dtlz.Ideal}, dtlz.Nadir) / dtlz.Hypervolume
		}
		var ours, plain float64
		for seed := range uint64(seeds) {
			ours += share(sapeo.Default(task), seed, 150) / seeds
			plain += share(sapeo.Config{Host: smsemoa.Config{}.New}, seed, 600) / seeds
		}
		t.Logf("DTLZ%d: %.3f of the front's hypervolume after 150, smsemoa %.3f after 600", number, ours, plain)
		assert.Greater(t, ours, plain, "DTLZ%d", number)
	}
}

func TestPendingTrialsSpreadOverTheFront(t *testing.T) {
	problem := twoObjectives(problems.Cube(3, -5, 5), 0, twoBowls)
	result := inBatches(t, problem, mustNew(t, problem.Task(), sapeo.Default(problem.Task())), 16, 128)
	assert.Greater(t, volumeOf(result, 1, 1), 0.81)
}

func TestFrontAlongAConstraint(t *testing.T) {
	outsideTheCircle := func(x []float64) []float64 { return []float64{x[0], x[1], 1 - x[0]*x[0] - x[1]*x[1]} }
	result := optimize(t, twoObjectives(problems.Cube(2, 0, 1.2), 1, outsideTheCircle), 80)
	assert.InDelta(t, 1-math.Pi/4, volumeOf(result, 1, 1), 0.02)
}

func TestFrontOverMixedVariables(t *testing.T) {
	space := append(problems.Cube(1, -5, 5),
		problems.Variable{Kind: problems.Integer, Min: -10, Max: 30},
		problems.Variable{Kind: problems.Categorical, Values: []string{"a", "b", "c"}})
	result := optimize(t, twoObjectives(space, 0, twoBowls), 100)
	assert.Greater(t, volumeOf(result, 1, 1), 0.81)
}

func TestPenaltyInOneObjectiveIsAvoided(t *testing.T) {
	result := optimize(t, twoObjectives(problems.Cube(2, -5, 5), 0, func(x []float64) []float64 {
		y := twoBowls(x)
		if x[0] > 2.5 {
			y[0] = 1e50
		}
		return y
	}), 80)
	assert.Greater(t, volumeOf(result, 1, 1), 0.68) // Of 17/24.
}

func TestOldResultsBeyondTheBoundsDoNotHideTheFront(t *testing.T) {
	wide := twoObjectives(problems.Cube(2, -5, 5), 0, twoBowls)
	narrow := twoObjectives(problems.Box([]float64{-5, 3}, []float64{5, 5}), 0, twoBowls)
	optimizer := mustNew(t, narrow.Task(), sapeo.Default(narrow.Task()))
	for _, trial := range optimize(t, wide, 40).Trials {
		require.NoError(t, optimizer.Tell(trial))
	}
	assert.Greater(t, volumeOf(inBatches(t, narrow, optimizer, 1, 40), 2, 2), 0.8)
}

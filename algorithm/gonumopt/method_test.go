package gonumopt_test

import (
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/cmaes"
	"github.com/sapeo-go/sapeo/algorithm/gonumopt"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/problems"
)

func plain(task problems.Task) (algorithm.Optimizer, error) {
	return sapeo.New(task, sapeo.Config{Host: cmaes.Config{}.New})
}

func sphere(x []float64) float64 { return floats.Dot(x, x) }

func TestSameRunAsOurOwnLoop(t *testing.T) {
	task := problems.Task{Space: problems.Cube(3, -2, 3), Objectives: 1, Start: []float64{1, 1, 1}}
	optimizer, err := plain(task)
	require.NoError(t, err)
	want, err := algorithm.Run(t.Context(), problems.Scalar(task.Space, sphere), optimizer, algorithm.Settings{Budget: 50})
	require.NoError(t, err)

	method := &gonumopt.Method{Space: task.Space, New: plain}
	for range 2 {
		got, err := optimize.Minimize(optimize.Problem{Func: sphere}, task.Start, &optimize.Settings{FuncEvaluations: 50}, method)
		require.NoError(t, err)
		assert.Equal(t, optimize.FunctionEvaluationLimit, got.Status)
		assert.Equal(t, 50, got.FuncEvaluations)
		assert.Equal(t, want.Best()[0].X, got.X)
	}
}

func TestNoEvaluationIsLost(t *testing.T) {
	for budget := 1; budget < 60; budget++ {
		var mutex sync.Mutex
		values := []float64{math.Inf(1)}
		problem := optimize.Problem{Func: func(x []float64) float64 {
			if x[0] < 0 {
				return math.NaN()
			}
			mutex.Lock()
			defer mutex.Unlock()
			values = append(values, sphere(x))
			return sphere(x)
		}}
		settings := &optimize.Settings{FuncEvaluations: budget, Concurrent: 1 + budget%5}
		result, err := optimize.Minimize(problem, []float64{1, 1}, settings, &gonumopt.Method{Space: problems.Cube(2, -2, 3), New: plain})
		require.NoError(t, err)
		assert.Equal(t, slices.Min(values), result.F)
		assert.Less(t, result.FuncEvaluations, budget+settings.Concurrent)
	}
}

func TestEndsWithoutSettings(t *testing.T) {
	integers := problems.Space{{Kind: problems.Integer, Min: -1, Max: 1}, {Kind: problems.Integer, Min: -1, Max: 1}}
	for status, space := range map[optimize.Status]problems.Space{
		optimize.MethodConverge: integers, optimize.FunctionConvergence: problems.Cube(2, -2, 3),
	} {
		result, err := optimize.Minimize(optimize.Problem{Func: sphere}, []float64{1, 1}, nil, &gonumopt.Method{Space: space, New: plain})
		require.NoError(t, err)
		assert.Equal(t, status, result.Status)
		assert.Less(t, result.F, 1e-9)
	}
}

func TestKnownInitialValueCounts(t *testing.T) {
	settings := &optimize.Settings{FuncEvaluations: 5, InitValues: &optimize.Location{F: -1}}
	result, err := optimize.Minimize(optimize.Problem{Func: sphere}, []float64{1, 1}, settings, &gonumopt.Method{Space: problems.Cube(2, -2, 3)})
	require.NoError(t, err)
	assert.Equal(t, optimize.Location{X: []float64{1, 1}, F: -1}, result.Location)
}

func TestBadSpacesAreErrors(t *testing.T) {
	for _, space := range []problems.Space{nil, problems.Cube(3, 0, 2), problems.Cube(2, 2, 3)} {
		result, err := optimize.Minimize(optimize.Problem{Func: sphere}, []float64{1, 1}, nil, &gonumopt.Method{Space: space})
		assert.Error(t, err)
		assert.Zero(t, result.FuncEvaluations)
	}
}

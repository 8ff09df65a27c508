package problems_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/problems"
)

func TestSummedTakesObjectivesFromResiduals(t *testing.T) {
	given := problems.Outcome{Objectives: []float64{-1, 7}, Residuals: [][]float64{{3, 4}, nil, {-2}}}
	assert.Equal(t, []float64{25, 7, 4}, given.Summed().Objectives)
	assert.Equal(t, []float64{-1, 7}, given.Objectives)
}

func TestCheckCountsResiduals(t *testing.T) {
	task := problems.Task{Space: problems.Cube(1, 0, 1), Objectives: 1, Residuals: []int{2}}
	check := func(residuals ...[]float64) error { return task.Check(problems.Outcome{Residuals: residuals}.Summed()) }
	require.NoError(t, check([]float64{1, 2}))
	require.EqualError(t, check([]float64{1}), "objective 1: got 1 residual values, want 2")
	require.EqualError(t, check(), "objective 1: got 0 residual values, want 2")
	require.EqualError(t, check([]float64{1, 2}, []float64{3}), "objective 2: got 1 residual values, want 0")
	require.EqualError(t, check([]float64{1, math.NaN()}), "objective 1: residual 2 is NaN")
	require.ErrorIs(t, check([]float64{1, 1e200}), problems.ErrOverflow)

	task.Residuals = []int{-1}
	require.ErrorContains(t, task.Validate(), "cannot have -1 residuals")
	task.Residuals = []int{1, 1}
	require.ErrorContains(t, task.Validate(), "2 counts of residuals for 1 objectives")
}

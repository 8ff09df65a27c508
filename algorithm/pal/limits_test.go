package pal

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/table"
)

// limitedTable has two objectives in the columns 3 and 4, then a smooth output and a grade of 0 or 1.
func limitedTable(t *testing.T, roles table.Roles) *table.Table {
	t.Helper()
	sheet := synthetic(t, 300, 2, func(x []float64) []float64 {
		return []float64{x[0], (1-x[0])*(1-x[0]) + x[1], x[1] + 0.3*math.Sin(5*x[0]), math.Round(x[1] + 0.2)}
	}).Sheet
	roles.Minimize, roles.Ignore = []string{"3", "4"}, []string{"5", "6"}
	roles.Ignore = slices.DeleteFunc(roles.Ignore, func(column string) bool { return column == roles.Require[0][:1] })
	designs, err := table.New(sheet, roles)
	require.NoError(t, err)
	return designs
}

func TestThePromiseCoversTheFeasibleRows(t *testing.T) {
	for _, limits := range [][]string{{"5>=0.35"}, {"5>0.4", "5<0.6"}, {"6==1"}, {"4>=0.6"}, {"3<=0.5"}} {
		designs := limitedTable(t, table.Roles{Require: limits})
		run := replay(t, designs, Config{}, 130)
		assert.Equal(t, algorithm.Converged, run.Stop, limits)
		assert.False(t, slices.ContainsFunc(run.Pareto, designs.Infeasible), limits)
		for row := range designs.Len() {
			covers := func(other int) bool {
				a, b := designs.Costs(nil, other), designs.Costs(nil, row)
				return a[0] <= b[0]+run.Claim[0] && a[1] <= b[1]+run.Claim[1]
			}
			assert.True(t, designs.Infeasible(row) || slices.ContainsFunc(run.Pareto, covers), "%v, row %d", limits, row)
		}
	}
}

func TestALimitOnAFeatureCostsNoMeasurement(t *testing.T) {
	designs := limitedTable(t, table.Roles{Require: []string{"2>0.3"}, Features: []string{"2"}})
	run := replay(t, designs, Config{}, 0)
	assert.True(t, run.Kept)
	assert.False(t, slices.ContainsFunc(run.Measured, designs.Infeasible))
}

func TestNothingIsClaimedWithoutAFeasibleRow(t *testing.T) {
	x := table.Feature{Values: make([]float64, 30)}
	for row := range x.Values {
		x.Values[row] = float64(row)
	}
	s, err := New([]table.Feature{x}, 1, Config{Constraints: 1})
	require.NoError(t, err)
	assert.ErrorContains(t, s.Tell(algorithm.Trial{X: []float64{0}, Outcome: problems.Outcome{Objectives: []float64{1}}}), "0 constraint values, want 1")
	for i := range x.Values {
		request, err := s.Ask()
		require.NoError(t, err)
		outcome := problems.Outcome{Objectives: []float64{request.X[0]}, Constraints: []float64{100 + request.X[0]}}
		if i%4 == 0 { // a row that misses a limit needs no objective
			outcome.Objectives[0] = math.NaN()
		}
		require.NoError(t, s.Tell(algorithm.Trial{X: request.X, Outcome: outcome}))
	}
	result, err := s.Result()
	require.NoError(t, err)
	assert.Equal(t, algorithm.Exhausted, result.Stop)
	assert.Len(t, result.Measured, 30)
	assert.Nil(t, result.Claim)
	assert.Equal(t, "no row meets the limits", result.Caveat)
}

package table_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/problems/table"
)

const assays = `dose;heat;cost;purity;t<90;sealed
1;20;3;94,5%;1;yes
2;20;4;95%;2;no
3;40;;99%;3;yes
1;40;;;;
8;60;5;failed;;
`

func limited(text string, conditions ...string) (*table.Table, error) {
	roles := table.Roles{Minimize: []string{"cost"}, Require: conditions}
	for _, column := range []string{"purity", "t<90", "sealed"} {
		if strings.Contains(text, column) {
			roles.Outputs = append(roles.Outputs, column)
		}
	}
	return read(text, roles)
}

func TestLimitsSayWhichRowsAreInfeasible(t *testing.T) {
	for conditions, want := range map[string][]int{
		"purity>=95": {0}, "Purity ≥ 95 %": {0}, "purity>95": {0, 1}, "4<=94,5": {1, 2}, "purity<94.5": {0, 1, 2},
		"purity==95": {0, 2}, "purity>=95&purity<=98": {0, 2}, "t<90<=2": {2}, "sealed=yes": {1}, "cost<4": {1, 4},
	} {
		designs, err := limited(assays, strings.Split(conditions, "&")...)
		require.NoError(t, err, conditions)
		var got []int
		for row := range designs.Len() {
			if designs.Infeasible(row) {
				got = append(got, row)
			}
		}
		assert.Equal(t, want, got, conditions)
	}
}

func TestALimitedColumnIsMeasuredUnlessItIsKnownInAdvance(t *testing.T) {
	designs, err := limited(assays, "purity>=95", "heat<=40")
	require.NoError(t, err)
	assert.True(t, designs.Failed(4))
	assert.Equal(t, []float64{0.5, -20}, designs.Excesses(nil, 0))
	assert.False(t, designs.Limits[0].Known)
	assert.True(t, designs.Limits[1].Known)
	assert.Len(t, designs.Features, 2)

	complete, err := limited("dose,grade,cost\n1,90,\n5,96,2\n2,97,3\n", "grade>=95")
	require.NoError(t, err)
	assert.Len(t, complete.Features, 1, "a replay must not see the grade")
	assert.Contains(t, fmt.Sprint(complete.Notes), "taken for a measurement")
}

func TestBadLimitsAreErrors(t *testing.T) {
	for conditions, want := range map[string]string{
		"purity": "is no limit", "purity!=3": "is no limit", "purity=>3": "is no limit", "90<purity<99": "more than one relation",
		"colour>1": `no column "colour"`, "purity>high": "not a number", "purity>NaN": "not a number", "heat<1,000": "may mean 1000 or 1",
		"heat<50%": `do not have the unit "%"`, "heat=yes": "neither yes nor no", "purity>95&purity<=95": "no value meets both",
	} {
		_, err := limited(assays, strings.Split(conditions, "&")...)
		assert.ErrorContains(t, err, want, conditions)
	}
}

func FuzzLimits(f *testing.F) {
	f.Add(assays, "purity>=95%", "t<90 <= 2,5")
	f.Add(assays, "sealed == yes", "heat≤4e1")
	f.Fuzz(func(t *testing.T, text, first, second string) {
		designs, err := limited(text, first, second)
		if err != nil {
			return
		}
		require.GreaterOrEqual(t, len(designs.Limits), 2)
		for _, l := range designs.Limits {
			require.False(t, math.IsNaN(l.Bound))
			require.Len(t, l.Values, designs.Sheet.Len())
		}
	})
}

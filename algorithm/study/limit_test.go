package study

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const fence = `budget = 120
variable = [{name = "x", min = 0.1, max = 10}, {name = "y", min = 0.1, max = 10}]
objective = [{name = "length"}]
constraint = [{name = "area", min = 5, max = 5}]
`

func TestEqualityIsMetInAnyUnits(t *testing.T) {
	for limits, output := range map[string]func(area float64) float64{
		"min = 5, max = 5":                    func(area float64) float64 { return area },
		"equals = 5e-12":                      func(area float64) float64 { return 1e-12 * area },
		"equals = 0":                          func(area float64) float64 { return 1e9 * (area - 5) },
		"equals = 0.0":                        func(area float64) float64 { return 1e-9 * (area - 5) },
		"equals = 1000000005":                 func(area float64) float64 { return area + 1e9 },
		"min = 5, max = 5, tolerance = 0.001": func(area float64) float64 { return area },
	} {
		d := define(t, t.TempDir(), fence, "min = 5, max = 5", limits)
		var h *History
		for _, d.Budget = range []int{3, 120} {
			h, _ = finish(t, d, func(_ context.Context, x []float64) []float64 { return []float64{x[0] + 3*x[1], output(x[0] * x[1])} })
		}
		require.NotEmpty(t, h.Best(), limits)
		assert.InEpsilon(t, 2*math.Sqrt(15), h.Best()[0].Outputs[0], 0.01, limits)
		assert.Empty(t, restarts(t, d), limits)
	}
}

func TestToleranceIncludesItsEnds(t *testing.T) {
	d := define(t, t.TempDir(), fence, "min = 5, max = 5", "equals = 0.7, tolerance = 0.1")
	expect(t, d, 4, "x,y,length,area\n1,1,1,0.8\n2,1,1,0.6\n3,1,1,0.8001\n4,1,1,0.5999")
	h := read(t, d)
	for i, e := range h.Evaluations {
		assert.Equal(t, i < 2, h.Feasible(e), e.Outputs)
	}
}

func TestPenaltyDoesNotWidenATolerance(t *testing.T) {
	d := define(t, t.TempDir(), fence, "min = 5, max = 5", "equals = 0")
	expect(t, d, 5, "x,y,length,area\n1,1,1,1e30\n2,1,1,1e30\n3,1,1,1e30\n4,1,1,2\n5,1,1,1e30")
	assert.Empty(t, read(t, d).Best())
}

func TestRoundingErrorsDoNotNarrowATolerance(t *testing.T) {
	l := newLimit(Constraint{Equals: new(1.0)})
	for ulps := range 9 {
		value := 1 + float64(ulps)*0x1p-52
		l.observe(value)
		assert.Negative(t, slices.Max(l.appendExcesses(nil, value)))
	}
}

func TestContradictoryLimitsAreRefused(t *testing.T) {
	for limits, message := range map[string]string{
		"equals = 5, max = 6":        "equals beside min or max",
		"max = 5, tolerance = 1":     "belongs to equals",
		"equals = 5, tolerance = 0":  "give a positive number",
		"equals = 5, tolerance = -1": "give a positive number",
	} {
		_, err := parse("study.toml", []byte(strings.Replace(fence, "min = 5, max = 5", limits, 1)))
		assert.ErrorContains(t, err, "line 4")
		assert.ErrorContains(t, err, message)
	}
}

func TestNearestPointDoesNotDependOnUnits(t *testing.T) {
	d := define(t, t.TempDir(), fence, `{name = "area", min = 5, max = 5}`, `{name = "pascal", max = 2e8}, {name = "metres", min = 0, max = 0.01}`)
	expect(t, d, 3, "x,y,length,pascal,metres\n1,1,1,1e8,0.5\n2,1,2,2.1e8,0.005\n3,1,failed,,")
	nearest, missed, ok := read(t, d).Nearest()
	require.True(t, ok)
	assert.Equal(t, 2, nearest.ID)
	require.Len(t, missed, 1)
	assert.Equal(t, []any{"pascal", 2.1e8, 1e7}, []any{missed[0].Name, missed[0].Value, missed[0].By})

	expect(t, d, 1, "x,y,length,pascal,metres\n4,1,9,1e8,0")
	_, _, ok = read(t, d).Nearest()
	assert.False(t, ok)
}

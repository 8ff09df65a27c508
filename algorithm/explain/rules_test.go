package explain_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm/explain"
	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/problems"
)

func TestRulesBoundWhatIsExplained(t *testing.T) {
	d := square(study.Objective{Name: "f"})
	d.Variables = append(d.Variables, number("c", 0, 1), number("heat", 0, 1))
	d.Rules, d.Algorithm, d.Budget = []string{"a + b + c == 1", "heat <= 0.25"}, "random", 60
	h := run(t, d, func(x []float64) []float64 { return []float64{x[0] + 4*x[3]} })
	e := explained(t, h, explain.Options{})

	// Within the rules a has the mean 1/3 and the variance 1/18, and 4·heat has 1/2 and 1/12.
	assert.InDelta(t, 0.6, e.Importance["f"]["heat"], 0.05)
	assert.InDelta(t, 0.4, e.Importance["f"]["a"], 0.05)
	heat := e.Effects["f"][0]
	require.Equal(t, "heat", heat.Variable)
	for _, level := range heat.Levels {
		assert.LessOrEqual(t, level.Value.X, 0.25)
		assert.InDelta(t, 1.0/3+4*level.Value.X, level.Mean, 0.06)
	}
	a := e.Leeway.Ranges[0]
	assert.Equal(t, a.Low.Value.X, a.High.Value.X, "no part of a mixture can move alone")
	assert.Equal(t, "a rule", a.High.Cause)

	_, err := explain.Fit(h).Predict([]float64{0.5, 0.5, 0.5, 0})
	assert.ErrorIs(t, err, problems.ErrRule)
}

func TestAnAbsentVariableHasNoEffectOrLeeway(t *testing.T) {
	d := square(study.Objective{Name: "f"})
	d.Variables[1].When, d.Algorithm, d.Budget = "a == 'on'", "random", 40
	d.Variables[0].Variable = problems.Variable{Name: "a", Kind: problems.Categorical, Values: []string{"off", "on"}}
	e := explained(t, run(t, d, func(x []float64) []float64 { return []float64{x[0] * (0.1 + x[1])} }), explain.Options{})
	require.Len(t, e.Effects["f"], 2)
	for _, level := range e.Effects["f"][1].Levels {
		assert.InDelta(t, 0.1+level.Value.X, level.Mean, 0.05, "where b exists")
	}
	require.Len(t, e.Leeway.Ranges, 1)
	assert.Equal(t, "a", e.Leeway.Ranges[0].Variable)
}

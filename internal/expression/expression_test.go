package expression

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var (
	variables = []Variable{
		{Name: "a"}, {Name: "b"}, {Name: "flow rate"}, {Name: "size", Values: []string{"8", "16"}},
		{Name: "solvent", Values: []string{"water", "oil"}}, {Name: "rinse", Values: []string{"oil", "water"}},
		{Name: "stir", Values: []string{"false", "true"}},
	}
	point = []float64{0.1, 0.2, 3, 1, 0, 1, 1}
)

func parsed(t *testing.T, text string) *Condition {
	t.Helper()
	c, err := Parse(text, variables)
	require.NoError(t, err, text)
	return c
}

func TestConditionsAndTheirNegations(t *testing.T) {
	for _, text := range []string{
		"a + b == 0.3", "a + b <= 0.3", "not a + b > 0.3", "0 < a < b <= 2e-1", "-2^2 == -4", "2**3**2 == 512", "8 / 4 / 2 - 1 - 1 == -1",
		"`flow rate` % 2 == 1", "size * a == 1.6", "size == 16.0", "size in [16]", `solvent not in ["oil"]`, "'water' == solvent",
		"solvent == rinse", "stir", "stir != false", "a > 1 and b > 1 or stir", "!(a > 1 || b > 1) && true", "max(a, b, -1) == sqrt(abs(-0.04))",
	} {
		assert.True(t, parsed(t, text).Holds(point, Tolerance), text)
		assert.False(t, parsed(t, "not ("+text+")").Holds(point, Tolerance), text)
	}
	for _, text := range []string{"log(-a) < 0", "not log(-a) < 0", "1 / (a - a) == 1", "1 / (a - a) <= 1"} {
		assert.False(t, parsed(t, text).Holds(point, Tolerance), text)
	}
}

func TestMarginsAndLinearForms(t *testing.T) {
	assert.InDelta(t, 0.05, parsed(t, "not (solvent == 'water' and a > 0.05)").Margin(point), 1e-15)
	assert.Equal(t, math.Inf(-1), parsed(t, "not (solvent == 'oil' and a > 0.05)").Margin(point))
	assert.Len(t, parsed(t, "not (a > 1 or b > 1) and stir").Clauses(), 3)
	assert.Equal(t, []float64{2, -2.5, 3}, parsed(t, "2 * (a - b) + 3 == b / 2").Linear(2))
	for _, text := range []string{"a * b == 1", "a + size == 1", "a <= 1"} {
		assert.Nil(t, parsed(t, text).Linear(len(variables)), text)
	}
}

func TestAbsentVariables(t *testing.T) {
	lacking := []float64{math.NaN(), 0.2, 3, math.NaN(), math.NaN(), 1, 1}
	for _, text := range []string{"a > 1", "not a > 1", "2 * a == b", "size >= 16", "solvent != 'oil'", "solvent == rinse", "a > 1 and stir"} {
		assert.True(t, parsed(t, text).Holds(lacking, Tolerance), text)
		assert.False(t, parsed(t, text).Demanding().Holds(lacking, Tolerance), text)
	}
	assert.True(t, parsed(t, "3 * a + b == 0.2").Demanding().Holds(lacking, Tolerance))
	assert.False(t, parsed(t, "a + b > 0.25").Holds(lacking, Tolerance))
}

func TestErrorsGiveTheCure(t *testing.T) {
	for text, want := range map[string]string{
		"solvnt == 'oil'":        `did you mean "solvent"?`,
		"solvent == 'watr'":      `did you mean "water"?`,
		"solvent == oil":         "as in solvent == 'oil'",
		"solvent > 1":            "solvent is a choice, not a number",
		"a == 'oil'":             "'oil' is text, not a number",
		"(a > 1) + 1 > 0":        "(a > 1) is true or false, not a number",
		"flow rate > 1":          "as in `flow rate`",
		"a = 1":                  "write ==",
		"(a > 1":                 "add )",
		"":                       "it ends too soon",
		"readFile('x') > 1":      `there is no function "readFile"`,
		"sqrt(a, b) > 1":         "takes one number",
		strings.Repeat("(", 1e6): "split it",
	} {
		_, err := Parse(text, variables)
		assert.ErrorContains(t, err, want)
	}
}

func TestMarginAgreesWithTruthForAnyText(t *testing.T) {
	words := strings.Fields("a b size solvent stir 'oil' 1 0 ( ) [ ] , + - * / ^ < == != not in and or min log ' ` é")
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.SliceOfN(rapid.SampledFrom(words), 0, 4)
		text := strings.Join(word.Draw(t, "left"), " ") + " <= " + strings.Join(word.Draw(t, "right"), " ")
		if c, err := Parse(text, variables); err == nil && c.Margin(point) != 0 {
			assert.Equal(t, c.Holds(point, Tolerance), c.Margin(point) < 0, text)
		}
	})
}

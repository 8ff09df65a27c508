package study

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/problems"
)

func TestNoAskBreaksACondition(t *testing.T) {
	forEveryAlgorithm(t, func(task *problems.Task, random *rand.Rand) func([]float64) bool {
		limit := 0.2 + 0.6*random.Float64()
		task.Space = problems.Space{
			{Max: 1}, {Max: 1}, {Max: 1, When: "x5 >= 3"}, {Max: 1, When: fmt.Sprint("x1 > ", limit)},
			{Kind: problems.Integer, Min: 1, Max: 5, When: "x6 != 'linear'"},
			{Kind: problems.Categorical, Values: []string{"linear", "rbf", "poly"}},
		}
		task.Rules = []string{"x1 + x2 + x3 == 1", "x4 < 0.3"}
		asked := map[[6]float64]bool{}
		return func(x []float64) bool {
			isNew := task.Noisy || !asked[[6]float64(x)]
			asked[[6]float64(x)] = true
			sum, third := x[0]+x[1], x[5] != 0 && x[4] >= 3
			if third {
				sum += x[2]
			}
			return isNew && math.Abs(sum-1) <= 1e-9 && (third || x[2] == 0.5) && (x[5] != 0 || x[4] == 3) &&
				(x[0] > limit && x[3] < 0.3 || x[0] <= limit && x[3] == 0.5)
		}
	})
}

const kernels = `budget = 99
variable = [
  {name = "kernel", values = ["linear", "rbf", "poly"], start = "linear"},
  {name = "gamma", values = [0.1, 1, 10], start = 10, when = "kernel != 'linear'"},
  {name = "degree", type = "int", min = 2, max = 4, when = "kernel == 'poly'"},
]
objective = [{name = "f"}]
`

func TestAbsentVariablesAreLeftOut(t *testing.T) {
	d := define(t, t.TempDir(), kernels)
	var h *History
	for _, d.Budget = range []int{4, 99} {
		h, _ = finish(t, d, func(_ context.Context, x []float64) []float64 { return []float64{x[0] + x[1] + x[2]} })
	}
	assert.Len(t, h.Evaluations, 1+3+9)
	assert.Equal(t, algorithm.Exhausted, stopOf(h))
	assert.Empty(t, restarts(t, d))
	first, err := h.Evaluations[0].Variables.MarshalJSON()
	require.NoError(t, err)
	assert.JSONEq(t, `{"kernel": "linear"}`, string(first))

	var sheet strings.Builder
	require.NoError(t, h.WriteCSV(&sheet))
	assert.Contains(t, sheet.String(), "\n1,linear,,,4,")
	fresh := define(t, t.TempDir(), kernels)
	_, recorded, err := tellAnew(t, fresh, sheet.String())
	require.NoError(t, err)
	assert.Equal(t, 13, recorded)

	_, recorded, err = tellAnew(t, fresh, `{"variables": {"kernel": "linear", "degree": 2}, "outputs": [4]}`)
	require.NoError(t, err)
	assert.Zero(t, recorded, "it differs only in an absent variable")
	_, _, err = tellAnew(t, fresh, `{"variables": {"kernel": "rbf"}, "outputs": [4]}`)
	assert.ErrorContains(t, err, `variable "gamma" has no value`)
}

func TestFaultyConditionsAreRefusedWithLineAndCure(t *testing.T) {
	for when, want := range map[string]string{
		"kernel == 'ploy'": `line 5: the condition "kernel == 'ploy'" of variable "degree": kernel cannot be 'ploy'; did you mean "poly"?`,
		"degree > 2":       `line 5: the condition "degree > 2" of variable "degree": it depends on that variable itself`,
	} {
		_, err := parse("kernels.toml", []byte(edited(t, kernels, "kernel == 'poly'", when)))
		assert.ErrorContains(t, err, want)
	}
}

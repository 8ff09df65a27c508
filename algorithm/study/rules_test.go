package study

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/problems"
)

func TestNoAskBreaksARule(t *testing.T) {
	forEveryAlgorithm(t, func(task *problems.Task, random *rand.Rand) func([]float64) bool {
		task.Space = append(problems.Cube(4, 0, 1), problems.Variable{Kind: problems.Integer, Min: 1, Max: 20},
			problems.Variable{Kind: problems.Categorical, Values: []string{"oil", "water", "air"}})
		limit, kind := 0.3+0.5*random.Float64(), random.IntN(3)
		task.Rules = []string{
			fmt.Sprintf("x1 * x5 <= %v", 5*limit), fmt.Sprintf("not (x6 == 'water' and x4 > %v)", limit),
			[]string{"x1 + x2 + x3 == 1", "x1 + x2 + x3 == 1", "x1^2 + x2^2 + x3^2 == 1"}[kind],
		}
		for i := range 3 {
			task.Space[i].Step = []float64{0, 0.05, 0}[kind]
		}
		return func(x []float64) bool {
			sum := x[0] + x[1] + x[2]
			if kind == 2 {
				sum = x[0]*x[0] + x[1]*x[1] + x[2]*x[2]
			}
			return task.Space.Check(x) == nil && math.Abs(sum-1) <= 1e-9 && x[0]*x[4] <= 5*limit && (x[5] != 1 || x[3] <= limit)
		}
	})
}

const blend = `budget = 25
rules = [
  "a + b + c == 1",
  "size * a <= 8",
]
variable = [
  {name = "a", min = 0, max = 1},
  {name = "b", min = 0, max = 1},
  {name = "c", min = 0, max = 1},
  {name = "size", values = [10, 20, 40]},
]
objective = [{name = "f"}]
`

func blendOutputs(_ context.Context, x []float64) []float64 { return []float64{1 - x[0] + x[1]} }

func TestFaultyRulesAreRefusedWithLineAndCure(t *testing.T) {
	for rule, want := range map[string]string{
		"sise * a <= 8": `line 4: the rule "sise * a <= 8": there is no variable "sise"; did you mean "size"?`,
		"a + b":         `line 4: the rule "a + b": a + b is not true or false; compare it`,
		"a + b > 1.5":   `line 3: no point was found that meets the rules "a + b + c == 1" and "a + b > 1.5" together; loosen one`,
		"size > 40":     `line 4: no point was found that meets the rule "size > 40"; loosen it`,
	} {
		_, err := parse("blend.toml", []byte(edited(t, blend, "size * a <= 8", rule)))
		assert.ErrorContains(t, err, want)
		assert.ErrorAs(t, err, new(InputError))
	}
	_, err := parse("blend.toml", []byte(edited(t, blend, `"a", min`, `"a", start = 0.9, min`)))
	assert.ErrorContains(t, err, "line 7: the study cannot start there: it breaks the rule")
}

func TestAStudyKeepsToItsRules(t *testing.T) {
	folder := t.TempDir()
	d := define(t, folder, blend, `"b", min`, `"b", start = 0.7, min`)
	s, recorded, err := tellAnew(t, d, `{"variables": {"a": 0.9, "b": 0.1, "c": 0, "size": 40}, "outputs": [0.19]}`)
	require.NoError(t, err)
	assert.Equal(t, 1, recorded)
	assert.Contains(t, s.Notes[0], `cannot be the best, such as evaluation 1: it breaks the rule "size * a <= 8"`)
	assert.Empty(t, s.Best())
	assert.NotNil(t, s.nearby(s.Evaluations[0]), "the model hears of it")

	var h *History
	for _, d.Budget = range []int{6, 40} {
		h, _ = finish(t, d, blendOutputs)
	}
	assert.Equal(t, 0.7, h.Evaluations[1].X[1])
	assert.InDeltaSlice(t, []float64{0.8, 0, 0.2, 0}, h.Best()[0].X, 1e-4)
	assert.Empty(t, restarts(t, d))

	h, _ = finish(t, define(t, folder, blend, "<= 8", "<= 5", "= 25", "= 50"), blendOutputs)
	assert.InDelta(t, 0.5, h.Best()[0].X[0], 1e-3)
}

func TestRulesExhaustASmallSpace(t *testing.T) {
	d := define(t, t.TempDir(), `budget = 99
rules = ["a + b + c == 4", "a != b"]
variable = [{name = "a", type = "int", min = 0, max = 9}, {name = "b", type = "int", min = 0, max = 9}, {name = "c", type = "int", min = 0, max = 9}]
objective = [{name = "f"}]`)
	h, calls := finish(t, d, blendOutputs)
	assert.Equal(t, 15-3, calls)
	assert.Equal(t, algorithm.Exhausted, stopOf(h))
}

func TestASpreadsheetsDigitsBreakNoEquality(t *testing.T) {
	d := define(t, t.TempDir(), blend)
	s := open(t, d)
	request, err := s.Ask()
	require.NoError(t, err)
	x := request.X
	s, _, err = tellAnew(t, d, fmt.Sprintf("id,a,b,c,size,f\n1,%.6g,%.7g,%.8g,%d,1\n", x[0], x[1], x[2], 10<<int(x[3])))
	require.NoError(t, err)
	require.Len(t, s.Best(), 1)
	assert.Equal(t, x, s.Best()[0].X)
}

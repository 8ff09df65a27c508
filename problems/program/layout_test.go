package program

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/problems"
)

func TestResidualsStandInTheirObjectivesPlace(t *testing.T) {
	l := layout{names: []string{"cost", "misfit", "gain"}, residuals: []int{0, 3}}
	want := problems.Outcome{Objectives: []float64{7, 9}, Constraints: []float64{5}, Residuals: [][]float64{nil, {1, -2, 2}}}
	for _, output := range []string{
		"7 1 -2 2 5",
		"[7, [1, -2, 2], 5]",
		"(7, array([ 1., -2.,\n 2.]), np.float64(5))",
		`{"gain": 5, "misfit": [1, -2, 2], "cost": 7}`,
		"{\n\"gain\": 5,\n\"misfit\": [\n1,\n-2,\n2\n],\n\"cost\": 7\n}",
		"cost = 7\nmisfit = [1 -2 2]\ngain = 5",
	} {
		values, err := parseEnding([]byte("starting\n"+output+"\n"), l)
		require.NoError(t, err, output)
		assert.Equal(t, want, l.outcome(values, 2), output)
	}
	for output, message := range map[string]string{
		"7 9 5":                               "want 5 numbers (cost, 3 residuals of misfit, gain), but the last line has 3",
		`{"gain": 5, "misfit": 9, "cost": 7}`: "want 3 residuals for misfit, but got 1",
		"7 1 ... 2 5":                         `misfit[2] is "...", which is not a number`,
		"7 1 2 nan 5":                         "not finite: misfit[3] is NaN",
		"7 1 2 3 inf":                         "not finite: gain is +Inf",
		"7 1 1e200 2 5":                       "not finite: misfit: the sum of squares overflows",
	} {
		_, err := parseLine([]byte(output), l)
		require.ErrorContains(t, err, message)
	}
}

func BenchmarkParseResiduals(b *testing.B) {
	l := layout{names: []string{"misfit"}, residuals: []int{10_000}}
	line := []byte(`{"misfit": [0` + strings.Repeat(", -0.12345678901234567", l.width()-1) + "]}")
	for b.Loop() {
		_, err := parseLine(line, l)
		require.NoError(b, err)
	}
}

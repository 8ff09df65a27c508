package study

import (
	"context"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/problems"
)

const fitStudy = `budget = 40
variable = [{name = "a", min = 0.5, max = 5}, {name = "b", min = -2, max = 2}]
constraint = [{name = "g", max = 100}]

[[objective]]
name = "misfit"
residuals = 3
`

// runFit runs a study whose residuals vanish at a = 2, b = 0.5.
func runFit(t *testing.T, d *Definition) *History {
	t.Helper()
	s := open(t, d)
	residuals := make([]float64, d.Objectives[0].Residuals)
	require.NoError(t, s.Run(t.Context(), problems.New(s.Task(), func(_ context.Context, x []float64) (problems.Outcome, error) {
		for i := range residuals {
			at := float64(i) / float64(len(residuals))
			residuals[i] = x[0]*math.Exp(x[1]*at) - 2*math.Exp(at/2)
		}
		return problems.Outcome{Residuals: [][]float64{residuals}, Constraints: x[:1]}, nil
	}), RunSettings{}))
	require.NoError(t, s.Close())
	return read(t, d)
}

func TestResidualsAreValidated(t *testing.T) {
	for edit, message := range map[string]string{
		"residuals = 0":               "line 7: residuals cannot be 0; give at least 1",
		"residuals = 100001":          "line 7: a study can have 100000 residuals",
		"residuals = 3\ngoal = 'max'": "can only be minimised",
	} {
		_, err := parse("fit.toml", []byte(strings.Replace(fitStudy, "residuals = 3", edit, 1)))
		require.ErrorContains(t, err, message)
	}
}

func TestResumedFitEqualsUnbrokenOne(t *testing.T) {
	for _, count := range []string{"residuals = 3", "residuals = 2000"} {
		whole := runFit(t, define(t, t.TempDir(), fitStudy, "residuals = 3", count))
		folder := t.TempDir()
		runFit(t, define(t, folder, fitStudy, "residuals = 3", count, "40", "6"))
		d := define(t, folder, fitStudy, "residuals = 3", count)
		resumed := runFit(t, d)
		assert.Equal(t, points(whole.Evaluations), points(resumed.Evaluations))
		assert.Empty(t, restarts(t, d))
		assert.Equal(t, whole.Evaluations[0].Residuals, resumed.Evaluations[0].Residuals)
		assert.InDeltaSlice(t, []float64{2, 0.5}, resumed.Best()[0].X, 0.1)

		_, err := Read(define(t, folder, fitStudy, "residuals = 3", "residuals = 4"))
		require.ErrorContains(t, err, `output "misfit" has 4 residuals now`)
	}
}

func TestResidualsAreToldInEveryForm(t *testing.T) {
	for _, text := range []string{
		`{"variables": {"a": 1, "b": 0}, "outputs": {"misfit": [1, -2, 2], "g": 5}}`,
		`{"variables": {"a": 1, "b": 0}, "outputs": [1, -2, 2, 5]}`,
		`{"variables": {"a": 1, "b": 0}, "outputs": {"misfit": 9, "g": 5}, "residuals": {"misfit": [1, -2, 2]}}`,
		"a,b,g,misfit[3],misfit[1],misfit[2]\n1,0,5,2,1,-2",
		"a;b;g;misfit;Misfit_0;Misfit_1;Misfit_2\n1;0;5;77;1,0;-2;2",
		"a,b,misfit,g\n1,0,\"[1, -2, 2]\",5",
	} {
		d := define(t, t.TempDir(), fitStudy)
		expect(t, d, 1, text)
		expect(t, d, 0, text)
		e := read(t, d).Evaluations[0]
		assert.Equal(t, []float64{9, 5}, e.Outputs, text)
		assert.Equal(t, [][]float64{{1, -2, 2}}, e.Residuals, text)
	}
}

func TestBadResidualsAreRefusedOrFail(t *testing.T) {
	for text, message := range map[string]string{
		`{"variables": {"a": 1, "b": 0}, "outputs": {"misfit": 9, "g": 5}}`: "want 3 residuals for misfit, but got 1",
		"a,b,g,misfit\n1,0,5,9":                     "want a list of 3 residuals",
		"a,b,g,misfit1,misfit2\n1,0,5,9,9":          "want the columns misfit[1] to misfit[3], each once, but the sheet has 2",
		"a,b,g,misfit1,misfit2,misfit3\n1,0,5,9,,9": `column "misfit2": the cell is blank`,
	} {
		_, err := tell(t, define(t, t.TempDir(), fitStudy), "%s", text)
		require.ErrorContains(t, err, message)
	}
	for text, cause := range map[string]string{
		`{"variables": {"a": 1, "b": 0}, "outputs": [1, NaN, 2, 5]}`: "not finite: misfit[2] is NaN",
		"a,b,g,misfit1,misfit2,misfit3\n1,0,5,9,1e200,9":             "not finite: misfit: the sum of squares overflows",
		"a,b,g,misfit\n1,0,5,\"[1, nan, 2]\"":                        "not finite: misfit[2] is NaN",
		"a,b,g,misfit,misfit1,misfit2,misfit3\n1,0,,failed,,,":       "failed",
	} {
		d := define(t, t.TempDir(), fitStudy)
		expect(t, d, 1, text)
		assert.Equal(t, cause, read(t, d).Evaluations[0].Error)
	}
}

func TestExportedResidualsCarryOver(t *testing.T) {
	d := define(t, t.TempDir(), fitStudy, "40", "6")
	h := runFit(t, d)
	var export strings.Builder
	require.NoError(t, h.WriteCSV(&export))
	fresh := define(t, t.TempDir(), fitStudy)
	expect(t, fresh, 6, export.String())
	for i, e := range read(t, fresh).Evaluations {
		assert.Equal(t, h.Evaluations[i].Residuals, e.Residuals)
	}

	resaved := regexp.MustCompile(`,-?\d+\.\d{9,}`).ReplaceAllStringFunc(export.String(), func(cell string) string {
		return "," + strconv.FormatFloat(number.Parse(cell[1:]), 'g', 9, 64)
	})
	expect(t, d, 0, resaved)
	journalText, err := os.ReadFile(d.JournalPath())
	require.NoError(t, err)
	expect(t, d, 0, strings.Join(regexp.MustCompile(`\{"type":"result".*`).FindAllString(string(journalText), -1), "\n"))
}

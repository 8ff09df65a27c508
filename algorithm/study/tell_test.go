package study

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
)

// ask and tell each open the study anew, as a command does.
func ask(t *testing.T, d *Definition) Request {
	t.Helper()
	s := open(t, d)
	request, err := s.Ask()
	require.NoError(t, errors.Join(err, s.Close()))
	return request
}

func tell(t *testing.T, d *Definition, format string, args ...any) (int, error) {
	t.Helper()
	s := open(t, d)
	defer s.Close()
	measurements, err := d.ReadMeasurements(strings.NewReader(fmt.Sprintf(format, args...)))
	if err != nil {
		return 0, err
	}
	return s.Tell(measurements...)
}

func read(t *testing.T, d *Definition) *History {
	t.Helper()
	h, err := Read(d)
	require.NoError(t, err)
	return h
}

func TestAskAndTellEqualARun(t *testing.T) {
	whole, _ := finish(t, define(t, t.TempDir(), beam), beamOutputs)
	d := define(t, t.TempDir(), beam)
	for request := ask(t, d); request.Stop == ""; request = ask(t, d) {
		outputs := beamOutputs(t.Context(), request.X)
		key := fmt.Sprint(`"id": `, request.ID)
		if request.ID%2 == 0 {
			key = fmt.Sprintf(`"variables": {"width": %.14e, "layers": %v, "material": %s}`, request.X[0], request.X[1], request.Variables[2].Value)
		}
		_, err := tell(t, d, `{%s, "outputs": {"stress": %v, "mass": %v}}`, key, outputs[1], outputs[0])
		require.NoError(t, err)
	}
	assert.Equal(t, points(whole.Evaluations), points(read(t, d).Evaluations))
}

func TestPendingPointsDifferAndFillTheBudget(t *testing.T) {
	d := define(t, t.TempDir(), plane, "80", "2")
	first, second := ask(t, d), ask(t, d)
	assert.NotEqual(t, first.X, second.X)
	assert.Equal(t, Request{}, ask(t, d), "wait")

	const results = `[{"id": 2, "outputs": [NaN]}, {"id": 1, "outputs": 4}]`
	for _, want := range []int{2, 0} {
		recorded, err := tell(t, d, results)
		require.NoError(t, err)
		assert.Equal(t, want, recorded)
	}
	assert.Equal(t, "not finite: f is NaN", read(t, d).Evaluations[0].Error)
	assert.Equal(t, algorithm.BudgetSpent, ask(t, d).Stop)
}

func TestPendingPointIsNotAskedTwiceAfterARestart(t *testing.T) {
	folder := t.TempDir()
	first := ask(t, define(t, folder, plane, "max = 10", "max = 10, start = 1"))
	d := define(t, folder, plane, "max = 10", "max = 10, start = 1", "80", "80\nseed = 2")
	assert.NotEqual(t, first.X, ask(t, d).X)
	assert.Equal(t, 3, ask(t, d).ID)
	assert.Len(t, restarts(t, d), 1)
}

func TestRoundedSettingsAreRecordedAsMeasured(t *testing.T) {
	d := define(t, t.TempDir(), plane, "max = 10", "max = 10, start = 1.23456")
	ask(t, d)
	_, err := tell(t, d, `{"id": 1, "variables": {"x": 1.2, "y": 0}, "outputs": [3]}`)
	require.NoError(t, err)
	h := read(t, d)
	assert.Equal(t, []float64{1.2, 0}, h.Evaluations[0].X)
	assert.Empty(t, h.Pending())
	assert.NotNil(t, ask(t, d).X)
	assert.Empty(t, restarts(t, d), "the search keeps what it has learnt")
}

func TestOneBadResultRecordsNothing(t *testing.T) {
	d := define(t, t.TempDir(), beam, `scale = "log"`, "start = 1")
	ask(t, d)
	const good = `{"variables": {"width": 2, "layers": 3, "material": "steel"}, "outputs": [1, 2]}`
	const header = "width,layers,material,mass,stress\n2,3,steel,1,2\n"
	for message, input := range map[string]string{
		"nothing to tell":                    " ",
		"result 2 is not JSON":               good + `{"id": 1,`,
		"result 2: no point with id 9":       good + `{"id": 9, "outputs": [1, 2]}`,
		`unknown field "output"`:             good + `{"id": 1, "output": [1, 2]}`,
		`"stress" is missing`:                good + `{"id": 1, "outputs": {"mass": 1, "strss": 2}}`,
		"has no outputs":                     good + `{"id": 1}`,
		"give the id":                        good + `{"outputs": [1, 2]}`,
		"already has another result":         `{"id": 1, "outputs": [1, 2]} {"id": 1, "outputs": [1, 3]}`,
		"far from these variables":           strings.Replace(good, "{", `{"id": 1, `, 1),
		`did you mean "layers"?`:             strings.Replace(good, "layers", "layer", 1),
		"must be a whole number from 1 to 8": strings.Replace(good, "3", "3.5", 1),
		"row 2 (line 3): outside the study":  header + "20,3,steel,1,2",
		`did you mean "steel"?`:              header + "2,3,stel,1,2",
		"the cell is blank":                  header + "2,4,steel,1,",
		`"heavy" is not a number`:            header + "2,4,steel,heavy,2",
		`"stress"`:                           "width,layers,material,mass\n2,3,steel,1",
	} {
		_, err := tell(t, d, "%s", input)
		require.ErrorAs(t, err, new(InputError), message)
		assert.ErrorContains(t, err, message)
	}
	assert.Empty(t, read(t, d).Evaluations)
}

func TestWarmStartFromASpreadsheet(t *testing.T) {
	d := define(t, t.TempDir(), beam)
	const sheet = "\ufeffTrials of May\r\n\r\nNote;Material;Width;Layers;Stress;Mass\r\n" +
		"a;Steel;2,5;3;200;22,5\r\nb;steel;1;2;failed;\r\nplanned;steel;1;5;;\r\nc;ALUMINIUM ;4;1;NaN;8\r\n"
	for _, want := range []int{3, 0} {
		recorded, err := tell(t, d, sheet)
		require.NoError(t, err)
		assert.Equal(t, want, recorded)
	}
	h, calls := finish(t, d, beamOutputs)
	assert.Equal(t, [][]float64{{2.5, 3, 0}, {1, 2, 0}, {4, 1, 1}}, points(h.Evaluations[:3]))
	assert.Equal(t, []float64{22.5, 200}, h.Evaluations[0].Outputs)
	assert.Equal(t, 2, h.Failures())
	assert.Equal(t, 17, calls)
}

func TestConflictingAndCloseResultsDoNoHarm(t *testing.T) {
	d := define(t, t.TempDir(), plane)
	recorded, err := tell(t, d, "x,y,f\n1,1,13\n1,1,14\n1.0000000000001,1,13")
	require.NoError(t, err)
	require.Equal(t, 3, recorded)
	h, _ := finish(t, d, bowl)
	assert.Less(t, h.Best()[0].Outputs[0], 1e-3)
}

func TestExportIsReadBackExactlyAndKeepsTextAsText(t *testing.T) {
	edit := []string{`"steel"`, `"=1+1"`, `"layers"`, `"id"`}
	old := define(t, t.TempDir(), beam, edit...)
	_, err := tell(t, old, `{"variables": {"width": 2, "id": 3, "material": "=1+1"}, "error": "cracked, twice"}`)
	require.NoError(t, err)
	h, _ := finish(t, old, beamOutputs)
	var export bytes.Buffer
	require.NoError(t, h.WriteCSV(&export))
	assert.Contains(t, export.String(), "id_,width,id,material,mass,stress,status,error,seconds,time")
	assert.Contains(t, export.String(), `1,2.0,3,'=1+1,failed,failed,failed,"cracked, twice"`)

	d := define(t, t.TempDir(), beam, edit...)
	_, err = tell(t, d, "%s", export.String())
	require.NoError(t, err)
	copied := read(t, d)
	for i, e := range h.Evaluations {
		assert.Equal(t, h.Trial(e), copied.Trial(copied.Evaluations[i]))
	}
}

func FuzzReadMeasurements(f *testing.F) {
	f.Add(`{"variables": {"width": 2, "layers": 3, "material": "steel"}, "outputs": [1, NaN]}`)
	f.Add(`[{"id": 1, "error": "x"}]`)
	f.Add("width,layers,material,mass,stress\n2,3,steel,1,2\n")
	h, err := newHistory(define(f, "", beam))
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, text string) {
		measurements, err := h.Definition.ReadMeasurements(strings.NewReader(text))
		if err != nil {
			require.ErrorAs(t, err, new(InputError))
		}
		for _, m := range measurements {
			require.True(t, m.Error != "" || len(m.Outputs) == 2)
			require.True(t, m.X == nil || len(h.domain.inputs(m.X)) == 3)
		}
	})
}

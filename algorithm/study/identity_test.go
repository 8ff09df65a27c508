package study

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const oven = `budget = 40
variable = [{name = "t", min = 0, max = 200}]
objective = [{name = "f"}]
`

// expect tells text to the study, and returns the notes.
func expect(t *testing.T, d *Definition, recorded int, text string) (notes string) {
	t.Helper()
	d.Notify = func(note string) { notes += note + "\n" }
	defer func() { d.Notify = nil }()
	got, err := tell(t, d, "%s", text)
	require.NoError(t, err, text)
	require.Equal(t, recorded, got, text)
	return notes
}

func expectConflict(t *testing.T, d *Definition, id int, text string) {
	t.Helper()
	_, err := tell(t, d, "%s", text)
	var conflict ConflictError
	require.ErrorAs(t, err, &conflict, text)
	assert.Equal(t, id, conflict.Held.ID, text)
}

func retract(t *testing.T, d *Definition, ids ...int) int {
	t.Helper()
	count, err := open(t, d).Retract(ids...)
	require.NoError(t, err)
	return count
}

func TestCorrectedValueIsRefusedUntilTheOldOneIsRetracted(t *testing.T) {
	d := define(t, t.TempDir(), oven)
	const typo, corrected = "t,f\n10,21\n20,2.4\n", "t,f\n10,21\n20,24\n30,27\n"
	expect(t, d, 2, typo)
	for _, text := range []string{
		corrected, "t,f\n20,failed", "id,t,f\n2,20,24", "id,f\n2,24", "t,f\n20,2.4000001\n20,24",
		`{"id": 2, "outputs": [24]}`, `{"variables": {"t": 20}, "outputs": [24]}`,
		`{"id": 2, "variables": {"t": 120}, "outputs": [2.4]}`,
	} {
		expectConflict(t, d, 2, text)
	}
	assert.Equal(t, 1, retract(t, d, 2, 2))
	assert.Zero(t, retract(t, d, 2))
	assert.Contains(t, expect(t, d, 0, typo), "retracted id 2", "the old sheet does not bring it back")
	expect(t, d, 2, corrected)
	h := read(t, d)
	assert.Len(t, h.Evaluations, 3)
	assert.Equal(t, []float64{21}, h.Best()[0].Outputs)
}

func TestCorrectionInALateDigitIsNoRepeat(t *testing.T) {
	d := define(t, t.TempDir(), oven)
	expect(t, d, 1, "t,f\n10,1234567.81")
	expectConflict(t, d, 1, `{"id": 1, "outputs": [1234567.18]}`)
	expect(t, d, 0, `{"id": 1, "outputs": [1234567.8]}`)
}

func TestRetractionFreesTheBudgetAndTheID(t *testing.T) {
	d := define(t, t.TempDir(), oven, "40", "2")
	first, _ := ask(t, d), ask(t, d)
	expect(t, d, 1, `{"id": 1, "outputs": [0.5]}`)
	_, err := open(t, d).Retract(1, 9)
	require.ErrorAs(t, err, new(InputError))
	assert.Equal(t, 2, retract(t, d, 1, 2))
	assert.Empty(t, read(t, d).Best())
	assert.Empty(t, read(t, d).Pending())

	expect(t, d, 1, `{"id": 1, "outputs": [5]}`)
	assert.Equal(t, first.X, read(t, d).Best()[0].X)
	assert.Equal(t, 3, ask(t, d).ID)
}

func TestSearchForgetsARetractedResult(t *testing.T) {
	d := define(t, t.TempDir(), plane, "80", "5")
	expect(t, d, 1, "x,y,f\n-9,9,-1000")
	finish(t, d, bowl)
	retract(t, d, 1)
	d.Budget = 60
	h, calls := finish(t, d, bowl)
	assert.Equal(t, 56, calls)
	assert.InDeltaSlice(t, []float64{3, -2}, h.Best()[0].X, 0.1)
}

// A run prints a result that it cannot save as a record of the journal.
func TestRecordOfTheJournalCanBeTold(t *testing.T) {
	d := define(t, t.TempDir(), oven)
	e := ask(t, d).Evaluation
	e.Outputs, e.Seconds, e.Worker = []float64{1}, 2, "node7"
	line, err := json.Marshal(open(t, d).resultRecord(e))
	require.NoError(t, err)
	expect(t, d, 1, string(line))
}

func TestReplicatesWithoutNoise(t *testing.T) {
	d := define(t, t.TempDir(), oven)
	expect(t, d, 4, "t,f\n10,1\n10,1\n10,2\n20,failed")
	expect(t, d, 0, "t,f\n10,2\n10,1\n10,1")
	expect(t, d, 2, "t,f\n10,1\n10,1\n10,2\n10,3\n20,4")
	recorded, err := open(t, d).Tell(Measurement{X: []float64{20}, Outputs: []float64{5}, Replicate: true})
	require.NoError(t, err)
	assert.Equal(t, 1, recorded)
}

func TestEqualRowsOfATableAreReplicates(t *testing.T) {
	folder := t.TempDir()
	writeDesigns(t, designHeader, append(designs(), "twin;0;0,5;20;"), folder)
	d := define(t, folder, catalogue)
	expect(t, d, 1, `{"variables": {"row": 1}, "outputs": [1, 2]}`)
	expect(t, d, 1, `{"variables": {"row": 101}, "outputs": [1.1, 2]}`)
	expectConflict(t, d, 2, `{"variables": {"row": 101}, "outputs": [11, 2]}`)
}

func TestSheetAnswersByID(t *testing.T) {
	for _, noisy := range []string{"40", "40\nnoisy = true"} {
		d := define(t, t.TempDir(), oven, "40", noisy)
		sheet := bytes.NewBufferString("id,t,f\n")
		var want [][]float64
		for i := range 3 {
			request := ask(t, d)
			want = append(want, []float64{math.Round(request.X[0])})
			fmt.Fprintf(sheet, "%d,%v,%d\n", request.ID, want[i][0], i)
			expect(t, d, 1, sheet.String()) // it grows as the results come
		}
		expect(t, d, 0, sheet.String())
		h := read(t, d)
		assert.Equal(t, want, points(h.Evaluations))
		assert.Empty(t, h.Pending())

		far := math.Mod(ask(t, d).X[0]+99.5, 200)
		assert.Contains(t, expect(t, d, 1, fmt.Sprintf("id,t,f\n4,%v,9", far)), "points of your own")
		assert.Len(t, read(t, d).Pending(), 1)
		expect(t, d, 1, "id,f\n4,8")
		assert.Empty(t, read(t, d).Pending())
		assert.Empty(t, restarts(t, d))
	}
}

func TestRoundedSheetMatchesTheResultsThatItNames(t *testing.T) {
	d := define(t, t.TempDir(), oven, "max = 200", "max = 200, start = 61.72")
	ask(t, d)
	expect(t, d, 1, `{"id": 1, "outputs": [3.14159265]}`)
	expect(t, d, 0, "id,t,f\n1,62,3.14159")
	expectConflict(t, d, 1, "id,t,f\n1,62,31.4")
	expect(t, d, 1, "id,t,f\n1,61.9,31.4")
	expect(t, d, 1, "t,f\n62,5")
	expect(t, d, 0, "id,t,f\n1,62,5")
}

func TestExportsAreOwnPointsOfAnotherStudyAndKnownToTheirOwn(t *testing.T) {
	for _, noisy := range []string{"30", "30\nnoisy = true"} {
		d, other := define(t, t.TempDir(), plane, "80", noisy+"\nalgorithm = 'random'"), define(t, t.TempDir(), plane, "80", "12")
		var export bytes.Buffer
		h, _ := finish(t, d, bowl)
		require.NoError(t, h.WriteCSV(&export))
		expect(t, d, 0, export.String())

		finish(t, other, bowl)
		expect(t, other, 30, export.String())
		expect(t, other, 0, export.String())
	}
}

func TestNoisySheets(t *testing.T) {
	const monday, tuesday = "10,5 20,6 30,7 40,8", "10,5 20,6 30,9 40,7"
	type telling struct {
		rows     string
		recorded int
		note     string
	}
	for name, tellings := range map[string][]telling{
		"equal by chance": {{tuesday, 4, "counted as replicates"}, {tuesday, 0, "told before"}, {monday + " " + tuesday, 0, "told before"}},
		"sorted":          {{"40,8 30,7 20,6 10,5", 0, "told before"}},
		"grown":           {{monday + " 10,5 50,1", 2, "told before"}, {monday + " 10,5 50,1 10,5", 1, "told before"}},
		"corrected":       {{"10,5 20,6 30,7 40,80", 1, "if they correct earlier values"}},
		"one row":         {{"50,1", 1, ""}, {"50,1", 0, "--replicates"}, {"50,2", 1, ""}},
	} {
		for _, column := range []string{"number", "id"} {
			t.Run(name+" by "+column, func(t *testing.T) {
				d := define(t, t.TempDir(), oven, "40", "40\nnoisy = true")
				for _, step := range append([]telling{{monday, 4, ""}}, tellings...) {
					sheet := bytes.NewBufferString(column + ",t,f\n")
					for i, row := range strings.Fields(step.rows) {
						fmt.Fprint(sheet, i+1, ",", row, "\n")
					}
					notes := expect(t, d, step.recorded, sheet.String())
					assert.Contains(t, notes, step.note)
					assert.Equal(t, step.note == "", notes == "", notes)
				}
			})
		}
	}
}

func TestReplicateThatWasAskedForCountsEvenIfEqual(t *testing.T) {
	d := define(t, t.TempDir(), oven, "40", "40\nnoisy = true", "min = 0, max = 200", "type = 'int', min = 0, max = 1")
	for range 6 {
		expect(t, d, 1, fmt.Sprintf("t,f\n%v,1", ask(t, d).X[0]))
	}
	assert.Empty(t, read(t, d).Pending())
}

// A spreadsheet saves a CSV file with the digits that it shows.
func TestSheetSavedWithFewerDigitsIsTheSameSheet(t *testing.T) {
	const whole, resaved = "t,f\n41.3719284650193,2.71828182845905\n80.1200000003,0.333333333333333\n5,0.1428571428571\n", "t,f\n41.37192847,2.718281828\n80.12,0.333333333\n5,0.142857143\n"
	d := define(t, t.TempDir(), oven, "40", "40\nnoisy = true")
	expect(t, d, 3, whole)
	expect(t, d, 0, resaved)

	d = define(t, t.TempDir(), oven)
	expect(t, d, 3, whole)
	expect(t, d, 0, resaved)
	corrected := strings.Replace(resaved, "2.718", "27.18", 1)
	expectConflict(t, d, 1, corrected)
	retract(t, d, 1)
	expect(t, d, 0, resaved)
	expect(t, d, 1, corrected)

	expect(t, d, 1, "t,f\n60.00000001234,1e-16")
	expect(t, d, 1, "t,f\n60,0") // a round setting beside a converged one
}

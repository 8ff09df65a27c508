package xlsx_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/cmd/sapeo/internal/xlsx"
	"github.com/sapeo-go/sapeo/problems/table"
)

func readFile(path string) (*table.Sheet, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if filepath.Ext(path) == ".csv" {
		return table.ReadCSV(bytes.NewReader(data), table.Format{})
	}
	sheet, _, err := xlsx.Read(bytes.NewReader(data), "", table.Format{})
	return sheet, err
}

func loadStudy(t *testing.T, text string) *study.Definition {
	t.Helper()
	path := filepath.Join(t.TempDir(), "study.toml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	d, err := study.Load(path)
	require.NoError(t, err)
	return d
}

// meaning prints what PAL and a study take from a file of beams.
func meaning(t *testing.T, path string) (string, error) {
	t.Helper()
	sheet, err := readFile(path)
	require.NoError(t, err, path)
	designs, err := table.New(sheet, table.Roles{Minimize: []string{"mass"}, Maximize: []string{"life"}})
	if err != nil {
		return "", err
	}
	var b strings.Builder
	for _, feature := range designs.Features {
		fmt.Fprintln(&b, feature.Name, feature.Values)
	}
	fmt.Fprintln(&b, designs.Objectives[0].Values, designs.Objectives[1].Values)
	measurements, err := loadStudy(t, `budget = 50
variable = [{name = "metal", values = ["steel", "brass", "zinc"]}, {name = "width", min = 0.5, max = 3.5}, {name = "coated", values = [true, false]}]
objective = [{name = "mass"}, {name = "life", goal = "max"}]`).Measurements(sheet)
	for _, m := range measurements {
		fmt.Fprintln(&b, m.X, m.Outputs, m.Error)
	}
	return b.String(), err
}

// The files were saved by the programs that they are named after.
func TestFilesOfOtherProgramsMeanTheSame(t *testing.T) {
	want, err := meaning(t, "testdata/clean.csv")
	require.NoError(t, err)
	paths, err := filepath.Glob("testdata/saved/*")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		got, err := meaning(t, path)
		assert.NoError(t, err, path)
		assert.Equal(t, want, got, path)
	}
}

func TestFormulasWithoutAResultAreNamed(t *testing.T) {
	for writer, cell := range map[string]string{"openpyxl": "D4", "xlsxwriter": "D2"} {
		_, err := meaning(t, "testdata/"+writer+"-formulas.xlsx")
		assert.ErrorContains(t, err, `"the formula in `+cell+`" has no stored result`)
	}
}

// The journal holds booleans as 1 and 0, and dates as serial numbers.
func TestFormat1JournalStillMatchesItsRows(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS("testdata/format1")))
	d, err := study.Load(filepath.Join(folder, "casts.toml"))
	require.NoError(t, err)
	d.Table.Read = readFile
	s, err := study.Open(d)
	require.NoError(t, err)
	assert.Len(t, s.Pending(), 1)
	assert.NotContains(t, fmt.Sprint(s.Notes), "edited")

	told, err := d.ReadMeasurements(strings.NewReader("cured,batch,poured,resin,grade,strength\nFALSE,2024-03-02,2024-04-04 06:00:00,0.5,2024-01-02,1"))
	require.NoError(t, err)
	_, err = s.Tell(told...)
	require.NoError(t, err)
	require.NoError(t, s.Close())

	h, err := study.Read(d)
	require.NoError(t, err)
	var rows []float64
	for _, e := range h.Evaluations {
		rows = append(rows, e.X...)
	}
	assert.Equal(t, []float64{1, 3, 6, 7}, rows)
	inputs, err := h.Evaluations[0].Variables.MarshalJSON()
	require.NoError(t, err)
	assert.JSONEq(t, `{"row": 2, "cured": false, "batch": "2024-03-01", "poured": "2024-04-06 06:00:00", "resin": 0.25, "grade": "B"}`, string(inputs))
}

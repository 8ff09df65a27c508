package study

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const assay = `budget = 20
variable = [{name = "x", min = 0, max = 100, start = 94.72}]
objective = [{name = "yield", goal = "max"}, {name = "misfit", residuals = 2}]
constraint = [{name = "purity", min = 90}]
`

// tellAnew tells text in a process of its own, as it were.
func tellAnew(t *testing.T, d *Definition, text string) (s *Study, recorded int, err error) {
	t.Helper()
	s = open(t, d)
	measurements, err := d.ReadMeasurements(strings.NewReader(text))
	if err == nil {
		recorded, err = s.Tell(measurements...)
	}
	return s, recorded, err
}

func askedAssay(t *testing.T, count int) *Definition {
	t.Helper()
	d := define(t, t.TempDir(), assay)
	s := open(t, d)
	for range count {
		_, err := s.Ask()
		require.NoError(t, err)
	}
	return d
}

func TestAResultComesInParts(t *testing.T) {
	parts := []string{"id,x,yield,purity\n1,95,80,\n", `{"id": 1, "outputs": {"misfit": [3, -4]}}`, "id,purity\n1,99\n"}
	d := askedAssay(t, 1)
	for i, part := range parts {
		s, recorded, err := tellAnew(t, d, part)
		require.NoError(t, err)
		assert.Equal(t, 1, recorded)
		if outstanding := []string{"misfit", "purity"}[i:]; len(outstanding) > 0 {
			assert.Empty(t, s.Evaluations)
			assert.Equal(t, outstanding, d.Outstanding(s.Pending()[0]))
			assert.Equal(t, []string{"id 1: still pending, for want of " + strings.Join(outstanding, ", ")}, s.Notes)
		}
		for _, again := range parts[:i+1] {
			_, recorded, err = tellAnew(t, d, again)
			require.NoError(t, err)
			assert.Zero(t, recorded)
		}
		_, _, err = tellAnew(t, d, "id,yield\n1,8\n")
		assert.ErrorContains(t, err, "point 1 already has yield = 80; to correct that, retract 1")
	}
	s := open(t, d)
	require.Len(t, s.Evaluations, 1)
	e := s.Evaluations[0]
	assert.Equal(t, [][]float64{{95}, {80, 25, 99}, {3, -4}}, [][]float64{e.X, e.Outputs, e.Residuals[1]})

	whole, _, err := tellAnew(t, askedAssay(t, 1), `{"id": 1, "variables": {"x": 95}, "outputs": [80, 3, -4, 99]}`)
	require.NoError(t, err)
	want, err := whole.Ask()
	require.NoError(t, err)
	got, err := s.Ask()
	require.NoError(t, err)
	assert.Equal(t, want.X, got.X)
	assert.Empty(t, restarts(t, d))
}

func TestFaultyPartsRecordNothing(t *testing.T) {
	d := askedAssay(t, 2)
	_, _, err := tellAnew(t, d, "id,yield\n1,80%\n")
	require.NoError(t, err)
	for text, want := range map[string]string{
		`{"id": 2, "outputs": {"yield": 1, "purty": 2}}`:                          "is missing",
		`{"variables": {"x": 3}, "outputs": {"yield": 1}}`:                        "is missing",
		`{"id": 1, "outputs": [81, 3, 4, 99]}`:                                    "already has yield = 80",
		`{"id": 2, "outputs": {"yield": 70}} {"id": 2, "outputs": {"yield": 71}}`: "already has yield = 70",
		`{"variables": {"x": 94.72}, "outputs": [81, 3, 4, 99]}`:                  "already has yield = 80",
		"id,yield\n2,70\n9,70\n":                                                  "only a pending point",
		"id,x,purity\n1,20,99\n":                                                  "only a pending point",
		"id,yield,purty\n2,70,99\n":                                               `"purity"`,
		"id,misfit[1],misfit[2]\n2,1,\n":                                          "blank",
		"id,yield\n2,3 g\n":                                                       "the study has it in percent",
	} {
		s, _, err := tellAnew(t, d, text)
		assert.ErrorContains(t, err, want, text)
		assert.Nil(t, s.Pending()[1].Part())
	}
}

func TestAPartIsCorrectedFailedOrLeftByARun(t *testing.T) {
	d := askedAssay(t, 3)
	s, _, err := tellAnew(t, d, "id,yield\n1,1.35\n2,50\n3,60\n")
	require.NoError(t, err)
	_, err = s.Retract(1)
	require.NoError(t, err)
	_, recorded, err := tellAnew(t, d, "id,yield\n1,1.35\n")
	require.NoError(t, err)
	assert.Zero(t, recorded, "telling it again does not bring it back")
	s, _, err = tellAnew(t, d, "id,yield,purity\n1,13.5,\n2,,failed\n")
	require.NoError(t, err)
	assert.Equal(t, 1, s.Failures())
	assert.Equal(t, map[string]float64{"yield": 13.5}, s.Pending()[1].Part())

	_, err = s.Tell(Measurement{ID: 1, Outputs: []float64{math.NaN(), math.NaN(), 97}, Outstanding: []string{"yield", "misfit"}})
	require.NoError(t, err)
	_, err = s.Tell(Measurement{X: []float64{1}, Outputs: []float64{1, 0, 2}, Residuals: [][]float64{nil, {0, 0}}})
	require.NoError(t, err)
	d.Budget = 4
	ids, err := drive(t.Context(), s, nil)
	require.NoError(t, err)
	assert.Empty(t, ids)
}

func TestSheetsAndExportsWithPendingPointsComeBack(t *testing.T) {
	d := askedAssay(t, 3)
	s, _, err := tellAnew(t, d, "id,x,yield,misfit[1],misfit[2]\n1,95,80,3,-4\n")
	require.NoError(t, err)
	_, err = s.Tell(Measurement{ID: 2, Outputs: []float64{1, 0, 2}, Residuals: [][]float64{nil, {0, 0}}})
	require.NoError(t, err)

	var sheet, export strings.Builder
	require.NoError(t, s.WriteSheet(&sheet, s.Pending()))
	assert.Equal(t, fmt.Sprintf("id,x,yield,purity,misfit[1],misfit[2]\n1,95.0,80,,3,-4\n3,%s,,,,\n", s.Pending()[1].Variables[0].Text()), sheet.String())
	require.NoError(t, s.WriteCSV(&export))
	assert.Regexp(t, `\n1,95.0,80,25,,pending,,,.*,3,-4\n3,.*,,,,pending,`, export.String())

	for other, want := range map[*Definition]int{d: 0, askedAssay(t, 0): 1} {
		_, recorded, err := tellAnew(t, other, export.String())
		require.NoError(t, err)
		assert.Equal(t, want, recorded)
	}
	s, recorded, err := tellAnew(t, d, strings.Replace(sheet.String(), "80,,", "80,99,", 1))
	require.NoError(t, err)
	assert.Equal(t, 1, recorded)
	assert.Equal(t, []float64{80, 25, 99}, s.Best()[0].Outputs)
}

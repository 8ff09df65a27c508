package study_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/problems"
)

func TestPointsAreReadWithoutOutputs(t *testing.T) {
	s, err := study.Open(&study.Definition{
		Path: filepath.Join(t.TempDir(), "study"),
		Variables: []study.Variable{
			{Variable: problems.Variable{Name: "width", Max: 4}},
			{Variable: problems.Variable{Name: "metal", Kind: problems.Categorical, Values: []string{"steel", "tin"}}},
		},
		Objectives: []study.Objective{{Name: "mass"}},
	})
	require.NoError(t, err)
	defer s.Close()
	_, err = s.Tell(study.Measurement{X: []float64{2.5, 1}, Outputs: []float64{7}})
	require.NoError(t, err)

	for _, text := range []string{
		`{"variables": {"width": 2.5, "metal": "tin"}}`,
		`[{"id": 9, "variables": {"width": 2.5, "metal": "tin"}, "outputs": [1]}]`,
		`{"width": 2.5, "metal": "tin"}`,
		`{"id": 1}`,
		"metal,width\ntin,2.5\n",
		"width;metal;mass\n2,5;Tin;\n",
		"id,mass\n1,\n",
	} {
		points, err := s.ReadPoints(strings.NewReader(text))
		require.NoError(t, err, text)
		assert.Equal(t, [][]float64{{2.5, 1}}, points, text)
	}
	for text, cause := range map[string]string{
		``:                               "there are no points",
		`{"width": `:                     "point 1 is not JSON",
		`[2.5, 1]`:                       `{"variables": {"width": 2.0, "metal": "tin"}}`,
		`{"widht": 2.5, "metal": "tin"}`: `no variable "widht"`,
		`{"width": 2.5}`:                 `"metal" has no value`,
		`{"width": 5, "metal": "tin"}`:   "from 0 to 4",
		`{"id": 2}`:                      "no point with the id 2",
		"width,mass\n2,3\n":              "metal",
		"width,metal\n2,tin\n9,tin\n":    "row 2 (line 3)",
	} {
		_, err := s.ReadPoints(strings.NewReader(text))
		assert.ErrorContains(t, err, cause, text)
		assert.ErrorAs(t, err, new(study.InputError), text)
	}
}

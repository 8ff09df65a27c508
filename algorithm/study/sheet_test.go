package study

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func measure(t *testing.T, d *Definition, text string) []Measurement {
	t.Helper()
	measurements, err := d.ReadMeasurements(strings.NewReader(text))
	require.NoError(t, err, text)
	for i := range measurements {
		measurements[i].Source = ""
	}
	return measurements
}

func TestAColumnOfIDsGivesHints(t *testing.T) {
	d := define(t, t.TempDir(), `budget = 9
variable = [{name = "x", min = 0, max = 9}]
objective = [{name = "f"}]`)
	assert.Equal(t, []Measurement{{HintID: 7, Outputs: []float64{2}}}, measure(t, d, "id,f\n7,2"))
	assert.Equal(t, []Measurement{
		{HintID: 7, X: []float64{1}, Outputs: []float64{2}},
		{HintID: 8, Outputs: []float64{3}},
		{X: []float64{4}, Outputs: []float64{5}},
	}, measure(t, d, "ID,x,f\n7,1,2\n8,,3\nA9,4,5"))
}

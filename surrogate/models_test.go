package surrogate_test

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/surrogate"
)

func ExampleLipschitz() {
	var measured archive.Archive
	measured.Add(archive.Entry{X: []float64{0}, Objectives: []float64{0}})
	measured.Add(archive.Entry{X: []float64{1}, Objectives: []float64{1}})

	model, points := surrogate.Lipschitz{L: 1.5, Z: 1}, [][]float64{{0.1}, {0.9}}
	posterior, err := model.Fit(&measured, surrogate.Region{Points: points})
	if err != nil {
		log.Fatal(err)
	}
	var prediction surrogate.Prediction
	posterior.Predict(&prediction, points, surrogate.Deviations)
	for j, mean := range prediction.Mean[0] {
		fmt.Printf("f%v is between %.2f and %.2f\n", points[j], mean-prediction.SD[0][j], mean+prediction.SD[0][j])
	}
	// Output:
	// f[0.1] is between -0.15 and 0.15
	// f[0.9] is between 0.85 and 1.15
}

func cone(x []float64) []float64 { return []float64{math.Hypot(x[0]-0.3, x[1]), x[0]} }

func randomPoints(n int) [][]float64 {
	random, points := rand.New(rand.NewPCG(1, 2)), make([][]float64, n)
	for i := range points {
		points[i] = []float64{random.Float64(), random.Float64()}
	}
	return points
}

func TestLipschitzIntervalsHoldTheTruth(t *testing.T) {
	points := randomPoints(500)
	var measured archive.Archive
	for i, x := range points[:60] {
		measured.Add(archive.Entry{X: x, Objectives: cone(x)[:1], Constraints: cone(x)[1:], Failed: i%3 == 0})
	}
	for _, model := range []*surrogate.Lipschitz{{L: 0.5, Z: 2}, {L: 0.5, Z: 2, Neighbours: 1}, {Z: 2}} {
		posterior, err := model.Fit(&measured, surrogate.Region{Points: points})
		require.NoError(t, err)
		require.NoError(t, posterior.Condition(points[99], cone(points[99])))
		var prediction surrogate.Prediction
		posterior.Predict(&prediction, points, surrogate.Deviations)
		for j, x := range points {
			for output, y := range cone(x) {
				require.InDelta(t, y, prediction.Mean[output][j], 2*prediction.SD[output][j]+1e-12)
			}
		}
		assert.InDelta(t, 0, prediction.SD[0][99], 1e-12)
		assert.Less(t, stat.Mean(prediction.SD[0], nil), 0.1)
	}
}

func TestLipschitzNeedsMeasurements(t *testing.T) {
	var measured archive.Archive
	region := surrogate.Region{Points: [][]float64{{0.5}}}
	_, err := (&surrogate.Lipschitz{L: 1}).Fit(&measured, region)
	require.ErrorIs(t, err, surrogate.ErrTooLittleData)
	measured.Add(archive.Entry{X: []float64{0}, Objectives: []float64{0}})
	_, err = new(surrogate.Lipschitz).Fit(&measured, region)
	require.ErrorIs(t, err, surrogate.ErrTooLittleData)
}

func TestConstantErrorsAreUniformAndRepeatable(t *testing.T) {
	points := randomPoints(4000)
	posterior, err := (&surrogate.Constant{Truth: cone, HalfWidth: 0.5, Z: 2}).Fit(nil, surrogate.Region{})
	require.NoError(t, err)
	var all, last surrogate.Prediction
	posterior.Predict(&all, points, surrogate.Deviations)
	posterior.Predict(&last, points[3999:], surrogate.Deviations)
	assert.Equal(t, all.Mean[1][3999:], last.Mean[1])
	assert.Equal(t, []float64{0.25}, last.SD[1])

	errors := make([]float64, len(points))
	for j, x := range points {
		errors[j] = all.Mean[0][j] - cone(x)[0]
		require.LessOrEqual(t, math.Abs(errors[j]), 0.5)
	}
	mean, deviation := stat.MeanStdDev(errors, nil)
	assert.InDeltaSlice(t, []float64{0, 1 / math.Sqrt(12)}, []float64{mean, deviation}, 0.015)
}

package kriging

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/surrogate"
)

func archiveOf(f func([]float64) float64, x [][]float64) *archive.Archive {
	var measured archive.Archive
	for _, point := range x {
		measured.Add(archive.Entry{X: point, Objectives: []float64{f(point)}})
	}
	return &measured
}

func TestOrdinaryIntervalsHoldTheTruth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	measured, at := archiveOf(wavy, uniformPoints(random, 200, 2)), uniformPoints(random, 200, 2)
	for _, x := range at[:50] {
		measured.Add(archive.Entry{X: x, Failed: true})
	}
	posterior, err := (&Ordinary{Kernel: SquaredExponential}).Fit(measured, surrogate.Region{Points: at})
	require.NoError(t, err)
	var prediction surrogate.Prediction
	posterior.Predict(&prediction, at, surrogate.Deviations)
	covered := 0
	for j, x := range at {
		require.InDelta(t, wavy(x), prediction.Mean[0][j], 0.05)
		if math.Abs(wavy(x)-prediction.Mean[0][j]) < 1.96*prediction.SD[0][j] {
			covered++
		}
	}
	assert.Greater(t, covered, 150)

	validator, _ := posterior.(surrogate.Validator)
	assert.Less(t, validator.Residual(at[0]), 5.0)
	require.NoError(t, posterior.Condition(at[0], []float64{100}))
	assert.Greater(t, validator.Residual(at[0]), 100.0)
	posterior.Predict(&prediction, at[:1], surrogate.Deviations)
	assert.InDelta(t, 100, prediction.Mean[0][0], 0.01)
}

func TestOrdinaryRefusesPlateausAndSmallSamples(t *testing.T) {
	x := uniformPoints(rand.New(rand.NewPCG(1, 2)), 20, 2)
	region := surrogate.Region{Points: [][]float64{{0, 0}}}
	_, err := new(Ordinary).Fit(archiveOf(wavy, x[:14]), region)
	require.ErrorContains(t, err, "14 of 15")
	_, err = new(Ordinary).Fit(archiveOf(func([]float64) float64 { return 1 }, x), region)
	require.ErrorIs(t, err, surrogate.ErrTooLittleData)
}

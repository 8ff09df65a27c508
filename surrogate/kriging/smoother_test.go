package kriging_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/surrogate"
	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

// smooth measures so many random points of the square, each so many times.
func smooth(t *testing.T, points, replicates int, measure func(x []float64, random *rand.Rand) float64) surrogate.Denoiser {
	t.Helper()
	random, measured := rand.New(rand.NewPCG(3, 4)), &archive.Archive{}
	for range points {
		x := []float64{random.Float64(), random.Float64()}
		for range replicates {
			measured.Add(archive.Entry{X: x, Objectives: []float64{measure(x, random)}})
		}
	}
	posterior, err := new(kriging.Smoother).Fit(measured, surrogate.Region{})
	require.NoError(t, err)
	model, ok := posterior.(surrogate.Denoiser)
	require.True(t, ok)
	return model
}

func estimateAt(model surrogate.Denoiser, x ...float64) (mean, deviation float64) {
	var p surrogate.Prediction
	model.Estimate(&p, [][]float64{x}, surrogate.Deviations)
	scale := model.Scale(0)
	mean = scale.Invert(p.Mean[0][0])
	return mean, scale.Invert(p.Mean[0][0]+p.SD[0][0]) - mean
}

func dish(x []float64) float64 { return math.Pow(x[0]-0.3, 2) + math.Pow(x[1]-0.6, 2) }

func TestSmootherFindsUnevenNoise(t *testing.T) {
	deviation := func(x []float64) float64 { return 0.05 * math.Exp(3*x[0]) }
	model := smooth(t, 300, 1, func(x []float64, random *rand.Rand) float64 { return dish(x) + deviation(x)*random.NormFloat64() })
	for _, x := range [][]float64{{0.1, 0.6}, {0.5, 0.6}, {0.8, 0.6}} {
		mean, _ := estimateAt(model, x...)
		assert.InDelta(t, dish(x), mean, deviation(x)/2)
		assert.InEpsilon(t, deviation(x), model.Noise(0, x, mean), 0.3)
	}
	assert.Less(t, dish(model.Extent().Leaders[0]), 0.02)
}

func TestSmootherTellsDetailFromNoiseByReplicates(t *testing.T) {
	rugged := func(x []float64) float64 { return math.Sin(1e5*x[0] + 3e5*x[1]) }
	model := smooth(t, 60, 4, func(x []float64, random *rand.Rand) float64 { return rugged(x) + 0.1*random.NormFloat64() })
	leader := model.Extent().Leaders[0]
	mean, deviation := estimateAt(model, leader...)
	assert.Less(t, rugged(leader), -0.9)
	assert.InDelta(t, rugged(leader), mean, 0.15)
	assert.InDelta(t, 0.1/math.Sqrt(4), deviation, 0.02)
	assert.True(t, model.Extent().Cliffs, "no new point can be trusted")
}

func TestSmootherBearsGrossErrors(t *testing.T) {
	for _, replicates := range []int{1, 2, 3} {
		count := 0
		model := smooth(t, 100, replicates, func(x []float64, random *rand.Rand) float64 {
			if count++; count%17 == 0 {
				return 50 * random.NormFloat64()
			}
			return dish(x) + 0.02*random.NormFloat64()
		})
		mean, _ := estimateAt(model, 0.3, 0.6)
		assert.InDelta(t, 0, mean, 0.02, "%d replicates", replicates)
		assert.Less(t, dish(model.Extent().Leaders[0]), 0.02, "%d replicates", replicates)
	}
}

func TestSmootherNeedsDataThatDiffer(t *testing.T) {
	measured := &archive.Archive{}
	for i := range 10 {
		_, err := new(kriging.Smoother).Fit(measured, surrogate.Region{})
		assert.ErrorIs(t, err, surrogate.ErrTooLittleData)
		measured.Add(archive.Entry{X: []float64{float64(i) / 10}, Objectives: []float64{2}})
	}
}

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

// adaptiveError shows model 60 values of f one by one, and returns its mean error elsewhere.
func adaptiveError(t *testing.T, model surrogate.Model, f func(x []float64) float64) float64 {
	t.Helper()
	rng := rand.New(rand.NewPCG(1, 1))
	points := make([][]float64, 260)
	for i := range points {
		points[i] = []float64{rng.Float64(), rng.Float64(), rng.Float64(), rng.Float64(), rng.Float64()}
	}
	var measured archive.Archive
	var posterior surrogate.Posterior
	for i, x := range points[:60] {
		measured.Add(archive.Entry{X: x, Objectives: []float64{f(x)}})
		var err error
		posterior, err = model.Fit(&measured, surrogate.Region{Points: points[60:]})
		require.Equal(t, i < len(x), err != nil, "a fit needs n+1 points: %v", err)
	}
	var prediction surrogate.Prediction
	posterior.Predict(&prediction, points[60:], surrogate.Means)
	var sum float64
	for i, x := range points[60:] {
		scale := posterior.Scale(0)
		require.InDelta(t, f(x), scale.Invert(scale.Apply(f(x))), 1e-9)
		sum += math.Abs(scale.Invert(prediction.Mean[0][i]) - f(x))
	}
	return sum / 200
}

func TestAdaptiveLearnsARotatedRidge(t *testing.T) {
	ridge := func(x []float64) float64 { return math.Sin(3 * (x[0] + x[1] - x[2])) }
	assert.Less(t, adaptiveError(t, &kriging.Adaptive{}, ridge), adaptiveError(t, &kriging.Local{Metric: kriging.EuclideanMetric, Warp: true}, ridge)/4)
}

func TestAdaptiveLearnsAPower(t *testing.T) {
	steep := func(x []float64) float64 { return math.Exp(2 * (x[0] + x[1] + x[2] + x[3] + x[4])) }
	plain := adaptiveError(t, &kriging.Local{Metric: kriging.EuclideanMetric}, steep)
	assert.Less(t, adaptiveError(t, &kriging.Local{Metric: kriging.EuclideanMetric, Warp: true}, steep), plain/4)
}

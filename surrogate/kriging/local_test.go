package kriging

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/surrogate"
)

var skewed = surrogate.Region{
	Points: [][]float64{{0.4, 0.6}}, Center: []float64{0.5, 0.5}, Metric: mat.NewDense(2, 2, []float64{3, 1, 0, 2}),
}

func measure(a *archive.Archive, rng *rand.Rand, f func([]float64) float64, count int, width float64) {
	for range count {
		x := []float64{0.5 + width*(rng.Float64()-0.5), 0.5 + width*(rng.Float64()-0.5)}
		a.Add(archive.Entry{X: x, Objectives: []float64{f(x)}})
	}
}

func tilted(x []float64) float64 { return 0.02 + math.Pow(x[0]-0.5, 2) + 9*math.Pow(x[0]-x[1], 2) }

func TestLocalFindsTheScaleOfAQuadratic(t *testing.T) {
	var measured archive.Archive
	f := func(x []float64) float64 { return math.Sqrt(tilted(x)) }
	measure(&measured, rand.New(rand.NewPCG(1, 2)), f, 30, 1)
	miss := func(model *Local) float64 {
		posterior, err := model.Fit(&measured, skewed)
		require.NoError(t, err)
		var p surrogate.Prediction
		posterior.Predict(&p, skewed.Points, surrogate.Means)
		return math.Abs(posterior.Scale(0).Invert(p.Mean[0][0]) - f(skewed.Points[0]))
	}
	assert.Less(t, 2*miss(&Local{Trend: Quadratic, Warp: true}), miss(&Local{Trend: Quadratic}))
}

func TestWarpsRiseAndInvert(t *testing.T) {
	for _, power := range []float64{0, 0.5, 2} {
		w, below := warp{least: -3, gap: 2, power: power, shift: 0.1}, math.Inf(-1)
		for y := -9.0; y < 9; y += 0.7 {
			assert.Greater(t, w.Apply(y), below)
			below = w.Apply(y)
			assert.InDelta(t, y, w.Invert(below), 1e-12)
		}
	}
}

func TestLocalDerivativesMatchDifferences(t *testing.T) {
	var measured archive.Archive
	measure(&measured, rand.New(rand.NewPCG(1, 2)), func(x []float64) float64 { return math.Sin(4 * tilted(x)) }, 30, 0.5)
	for _, trend := range []Trend{Diagonal, Quadratic} {
		posterior, err := (&Local{Trend: trend}).Fit(&measured, skewed)
		require.NoError(t, err)
		mean := func(x []float64) float64 {
			var p surrogate.Prediction
			posterior.Predict(&p, [][]float64{x}, surrogate.Means)
			return p.Mean[0][0]
		}
		var got, want mat.SymDense
		x, gradient := skewed.Points[0], make([]float64, 2)
		smooth, _ := posterior.(surrogate.Smooth)
		assert.InDelta(t, mean(x), smooth.Derivatives(0, x, gradient, &got), 1e-9)
		assert.InEpsilonSlice(t, fd.Gradient(nil, mean, x, &fd.Settings{Formula: fd.Central}), gradient, 1e-4)
		fd.Hessian(&want, mean, x, &fd.Settings{Formula: fd.Central, Step: 3e-4})
		assert.True(t, mat.EqualApprox(&want, &got, 1e-3), "%v, want %v", got, want)
	}
}

func TestLocalIntervalsHoldOnARoughFunction(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	rough := func(x []float64) float64 { return tilted(x) + 0.01*math.Pow(rng.NormFloat64(), 3) }
	var measured archive.Archive
	measure(&measured, rng, rough, 30, 0.5)
	model, held := &Local{Trend: Quadratic}, 0
	for i := range 300 {
		posterior, err := model.Fit(&measured, skewed)
		require.NoError(t, err)
		measure(&measured, rng, rough, 1, 0.5)
		next := measured.At(30 + i)
		var p surrogate.Prediction
		if posterior.Predict(&p, [][]float64{next.X}, surrogate.Covariances); math.Abs(p.Mean[0][0]-tilted(next.X)) < 1.96*p.SD[0][0] {
			held++
		}
		require.InEpsilon(t, p.SD[0][0]*p.SD[0][0], p.Cov[0].At(0, 0), 1e-12)
		require.NoError(t, posterior.Condition(next.X, next.Objectives))
	}
	assert.Greater(t, held, 255)
}

func TestSampleDropsTheClusterAfterARestart(t *testing.T) {
	var measured archive.Archive
	var s localSample
	random := rand.New(rand.NewPCG(1, 2))
	region := func(width float64) surrogate.Region {
		return surrogate.Region{Metric: mat.NewDense(2, 2, []float64{1 / width, 0, 0, 1 / width})}
	}
	for _, width := range []float64{1, 1e-3, 1e-6} {
		assert.Equal(t, measured.Len(), s.thin(&measured, region(width)).Len())
		measure(&measured, random, tilted, 10, width)
	}
	kept := s.thin(&measured, region(0.7)).Len()
	assert.InDelta(t, 12, kept, 2, "the wide points, and one for each cell that the cluster touches")
	measure(&measured, random, tilted, 1, 1e-6)
	assert.Equal(t, kept+1, s.thin(&measured, region(0.7)).Len())
}

func TestOnlyARestartForgetsTheOldestOfManyResults(t *testing.T) {
	var measured archive.Archive
	var s localSample
	for i := range 12_000 {
		measured.Add(archive.Entry{X: []float64{float64(i) / 12_000}, Objectives: []float64{0}})
	}
	region := func(width float64) surrogate.Region {
		return surrogate.Region{Metric: mat.NewDense(1, 1, []float64{1 / width})}
	}
	assert.Equal(t, 12_000, s.thin(&measured, region(1e-6)).Len())
	restarted := s.thin(&measured, region(1e-4))
	assert.Equal(t, 10_000, restarted.Len())
	assert.Equal(t, measured.At(2_000), restarted.At(0))
}

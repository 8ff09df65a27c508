package kriging

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/surrogate"
)

// meanAt returns the prediction of an output at the region's first point, in its own units.
func meanAt(t *testing.T, model *Local, measured *archive.Archive, region surrogate.Region, output int) float64 {
	t.Helper()
	posterior, err := model.Fit(measured, region)
	require.NoError(t, err)
	var p surrogate.Prediction
	posterior.Predict(&p, region.Points, surrogate.Means)
	return posterior.Scale(output).Invert(p.Mean[output][0])
}

func TestGrossErrorsAreLeftOutUnderNoise(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var measured archive.Archive
	measure(&measured, random, func(x []float64) float64 { return tilted(x) + 1e-3*random.NormFloat64() }, 26, 1)
	measure(&measured, random, func([]float64) float64 { return 100 * random.NormFloat64() }, 4, 0.3)
	miss := func(noisy bool) float64 {
		region := skewed
		region.Noisy = noisy
		return math.Abs(meanAt(t, &Local{Trend: Quadratic, Neighbours: 30}, &measured, region, 0) - tilted(region.Points[0]))
	}
	assert.Less(t, miss(true), 0.01)
	assert.Greater(t, miss(false), 0.1)
}

func TestOrdinaryNoiseHasNoOutliers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	x := uniformPoints(random, 60, 2)
	p := Process{Trend: Quadratic, Nugget: 1}
	require.NoError(t, p.Fit(x, valuesOf(func(point []float64) float64 { return bowl(point) + random.NormFloat64() }, x)))
	assert.Empty(t, p.outliers())
}

func TestFocusResolvesAFewCloseMeasurements(t *testing.T) {
	const width = 1e-6
	random := rand.New(rand.NewPCG(1, 2))
	f := func(x []float64) float64 { return x[0] + 2*x[1] + math.Abs(x[0]-0.6) }
	var measured archive.Archive
	measure(&measured, random, f, 20, 1)
	measure(&measured, random, f, 4, width)
	region := surrogate.Region{
		Points: [][]float64{{0.5 + width, 0.5 - width}}, Center: []float64{0.5, 0.5},
		Metric: mat.NewDense(2, 2, []float64{1 / width, 0, 0, 1 / width}), Kind: surrogate.Focused,
	}
	assert.InDelta(t, f(region.Points[0]), meanAt(t, &Local{Trend: Quadratic}, &measured, region, 0), width/100)
}

func TestManyConstraintsShareOneFit(t *testing.T) {
	const dimension, constraints = 4, 40
	random := rand.New(rand.NewPCG(1, 2))
	normals := uniformPoints(random, constraints, dimension)
	var measured archive.Archive
	for _, x := range uniformPoints(random, 30, dimension) {
		excesses := valuesOf(func(normal []float64) float64 { return floats.Dot(normal, x) - 1 }, normals)
		measured.Add(archive.Entry{X: x, Objectives: []float64{wavy(x)}, Constraints: excesses})
	}
	model, at := &Local{Trend: Quadratic}, uniformPoints(random, 1, dimension)
	for k, normal := range normals {
		assert.InDelta(t, floats.Dot(normal, at[0])-1, meanAt(t, model, &measured, surrogate.Region{Points: at, Center: at[0]}, 1+k), 1e-6)
	}
	assert.Len(t, model.fits[surrogate.Pool].groups, 2)
}

package kriging

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/surrogate"
)

// largestError fits model around the origin and returns its largest error at the points.
func largestError(t *testing.T, model surrogate.Model, f func([]float64) float64, x, at [][]float64, kind surrogate.Kind) (largest float64) {
	t.Helper()
	posterior, err := model.Fit(archiveOf(f, x), surrogate.Region{Points: at, Center: make([]float64, len(at[0])), Kind: kind})
	require.NoError(t, err)
	var prediction surrogate.Prediction
	posterior.Predict(&prediction, at, surrogate.Means)
	for j, point := range at {
		largest = max(largest, math.Abs(posterior.Scale(0).Invert(prediction.Mean[0][j])-f(point)))
	}
	return largest
}

func TestAnisotropicIgnoresIdleInputs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	f := func(x []float64) float64 { return math.Sin(5 * x[2]) }
	x, at := uniformPoints(random, 60, 5), uniformPoints(random, 50, 5)
	assert.Less(t, largestError(t, &Anisotropic{}, f, x, at, surrogate.Pool), largestError(t, &Local{Neighbours: 60}, f, x, at, surrogate.Pool)/5)
}

func TestWideRegionSeesPastACluster(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	x, at := uniformPoints(random, 130, 2), uniformPoints(random, 50, 2)
	for _, point := range x[:100] {
		point[0], point[1] = point[0]/1e4, point[1]/1e4
	}
	assert.Less(t, largestError(t, &Anisotropic{}, wavy, x, at, surrogate.Wide), largestError(t, &Anisotropic{}, wavy, x, at, surrogate.Pool)/4)
}

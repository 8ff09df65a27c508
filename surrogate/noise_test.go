package surrogate_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/surrogate"
)

// closingIn returns points at ever finer scales around one place, as a search leaves them.
func closingIn(random *rand.Rand) (points [][]float64) {
	for i := range 150 {
		step := 0.2 * math.Pow(0.94, float64(i))
		points = append(points, []float64{0.5 + step*random.NormFloat64(), 0.5 + step*random.NormFloat64()})
	}
	return points
}

func TestDetectNoise(t *testing.T) {
	bowl := func(x []float64) float64 { return math.Pow(x[0]-0.5, 2) + math.Pow(x[1]-0.5, 2) }
	exact := map[string]func([]float64) float64{
		"bowl":     bowl,
		"constant": func([]float64) float64 { return 3 },
		"rugged":   func(x []float64) float64 { return math.Sin(300*x[0]) * math.Cos(470*x[1]) },
		"stepped":  func(x []float64) float64 { return math.Floor(50*x[0]) + 2*math.Floor(50*x[1]) },
		"rounded":  func(x []float64) float64 { return math.Round(1e4 * x[0]) },
	}
	const seeds, deviation = 20, 0.01
	found := 0
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 1))
		points := closingIn(random)
		for name, f := range exact {
			assert.Equal(t, []float64{0}, surrogate.DetectNoise(points, list.Map(points, f)), name)
		}
		noisy := list.Map(points, func(x []float64) float64 { return bowl(x) + deviation*random.NormFloat64() })
		if estimate := surrogate.DetectNoise(points, noisy)[0]; estimate > 0 {
			assert.InDelta(t, 0, math.Log(estimate/deviation), 1)
			found++
		}
	}
	assert.GreaterOrEqual(t, found, 14)
}

func TestDetectNoiseInReplicates(t *testing.T) {
	points := [][]float64{{0.1}, {0.7}, {0.1}}
	found := surrogate.DetectNoise(points, []float64{1, 5, 1}, []float64{1, 5, 2})
	assert.Zero(t, found[0])
	assert.InDelta(t, 1, found[1], 0.1)
	assert.Equal(t, []float64{0}, surrogate.DetectNoise(nil, nil))
}

package hazard

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/archive"
)

// survey returns the map of 200 uniform points of the square, made before they are measured.
func survey(random *rand.Rand, fails func(x []float64) bool) *Map {
	var measured archive.Archive
	m := New(&measured)
	for range 200 {
		x := []float64{random.Float64(), random.Float64()}
		measured.Add(archive.Entry{X: x, Objectives: []float64{0}, Failed: fails(x)})
	}
	return m
}

func TestFindsTheBorderOfAFailingHalf(t *testing.T) {
	m := survey(rand.New(rand.NewPCG(1, 2)), func(x []float64) bool { return x[0] > 0.5 })
	border := m.BorderNear([]float64{0.5, 0.5})
	require.NotNil(t, border)
	assert.InDelta(t, 0.1, border.Beyond([]float64{0.6, 0.5}), 0.03)
	assert.InDelta(t, -0.1, border.Beyond([]float64{0.4, 0.5}), 0.03)
	assert.False(t, m.Doomed([]float64{0.1, 0.5}))
	assert.InDelta(t, 0.45, m.Depth([]float64{0.95, 0.5}), 0.1)
}

func TestRandomFailuresSeldomMakeABorder(t *testing.T) {
	random, borders := rand.New(rand.NewPCG(1, 2)), 0
	for range 100 {
		if survey(random, func([]float64) bool { return random.IntN(5) == 0 }).BorderNear([]float64{0.5, 0.5}) != nil {
			borders++
		}
	}
	assert.LessOrEqual(t, borders, 8)
}

package linesearch

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPolishFindsTheVertexOfAParabola(t *testing.T) {
	f := func(x float64) float64 { return (x - 0.37) * (x - 0.37) }
	var l Line
	for _, at := range []float64{0.5, 0, 1} {
		l.Add(at, f(at)-f(0.5))
	}
	at, gain := l.Polish()
	assert.InDelta(t, 0.37, at, 1e-12)
	assert.InDelta(t, f(0.5), gain, 1e-12)
	assert.False(t, l.Rugged)
}

func TestExploreFindsTheDeepestOfManyValleys(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		optimum := random.Float64()
		f := func(x float64) float64 { return 20*(x-optimum)*(x-optimum) - math.Cos(60*(x-optimum)) }
		l := Line{}
		l.Add(0.5, 0)
		for range 60 {
			at := l.Explore()
			l.Add(at, f(at)-f(l.Best))
		}
		assert.InDelta(t, optimum, l.Best, 0.01)
		assert.True(t, l.Rugged)
	}
}

package linesearch

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPolishFindsTheVertexOfAParabola(t *testing.T) {
	f := func(x float64) float64 { return (x - 0.37) * (x - 0.37) }
	var l Line
	for _, at := range []float64{0.5, 0, 1} {
		l.Add(Sample{At: at, Height: f(at) - f(0.5)})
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
		l.Add(Sample{At: 0.5})
		for range 60 {
			at := l.Explore()
			l.Add(Sample{At: at, Height: f(at) - f(l.Best)})
		}
		assert.InDelta(t, optimum, l.Best, 0.01)
		assert.True(t, l.Rugged)
	}
}

func TestSumTellsRoundingFromCoupling(t *testing.T) {
	printed := func(format byte, digits, bits int) func(float64) float64 {
		return func(y float64) float64 {
			y, _ = strconv.ParseFloat(strconv.FormatFloat(y, format, digits, bits), 64)
			return y
		}
	}
	for name, c := range map[string]struct {
		round    func(float64) float64
		coupling float64 // the least that must be noticed
	}{
		"exact": {printed('g', -1, 64), 1e-5}, "six digits": {printed('g', 6, 64), 1}, "four decimals": {printed('f', 4, 64), 0.1},
		"32 bits": {func(y float64) float64 { return float64(float32(y)) }, 0.1}, "32 bits, printed": {printed('g', -1, 32), 0.1},
	} {
		for _, coupling := range []float64{0, c.coupling} {
			f := func(x ...float64) float64 {
				return c.round(100*math.Exp(x[0]) + 30*math.Sin(x[1]) + coupling*x[0]*x[1])
			}
			s := NewSum([]float64{0.5, 0.5}, f(0.5, 0.5))
			s.Add([]float64{0.71, 0.5}, f(0.71, 0.5))
			s.Add([]float64{0.5, 0.27}, f(0.5, 0.27))
			assert.False(t, s.Covers([]float64{0.1, 0.1}))
			assert.Equal(t, coupling == 0, s.Add([]float64{0.71, 0.27}, f(0.71, 0.27)), name)
		}
	}
}

package number

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEdgesOfTheFloats(t *testing.T) {
	assert.True(t, AllFinite([]float64{0, -math.MaxFloat64, math.SmallestNonzeroFloat64}))
	for _, v := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		assert.False(t, AllFinite([]float64{1, v}), v)
	}
	assert.Equal(t, []float64{0, 0.25, 1}, []float64{ClampUnit(math.Inf(-1)), ClampUnit(0.25), ClampUnit(7)})
	assert.True(t, math.IsNaN(ClampUnit(math.NaN())))
}

package penalty

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCeiling(t *testing.T) {
	assert.Equal(t, 5.0, Ceiling([]float64{1, 2, 3, 1e10, 1e10}))
	assert.Equal(t, 5.0, Ceiling([]float64{1, 3, 1e50, 2e50, 3e50}))
	assert.GreaterOrEqual(t, Ceiling([]float64{0, 1e-33, 1e-17, 0.5, 0.7}), 0.7, "rounding errors near zero")
	assert.GreaterOrEqual(t, Ceiling([]float64{1, 1, 2, 2}), 2.0, "steps")
	assert.Equal(t, 4.0, Ceiling([]float64{4}))
}

func TestAmong(t *testing.T) {
	values := []float64{3, math.NaN(), 1e30, 4, -1e30, 5, 1e60}
	assert.Equal(t, []float64{3, 4, 5}, slices.DeleteFunc(slices.DeleteFunc(slices.Clone(values), Among(values)), math.IsNaN))
	for _, sound := range [][]float64{{0, 1e-17, 1, 1}, {1e23, 2e23, 5e24}, {0, 1e9 + 0.1, 1e9 + 0.2}, {-3e23, -1e23, 0}} {
		assert.False(t, slices.ContainsFunc(sound, Among(sound)), sound)
	}
}

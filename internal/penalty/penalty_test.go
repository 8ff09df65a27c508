package penalty

import (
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

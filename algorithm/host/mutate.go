package host

import (
	"slices"

	"github.com/sapeo-go/sapeo/internal/number"
)

// MinStep is the step size below which a search has converged as far as the
// coordinates of the unit cube can tell.
const MinStep = 1e-12

// Origin returns Start, or the centre of the cube if there is none.
func (s Setup) Origin() []float64 {
	if s.Start != nil {
		return s.Start
	}
	return slices.Repeat([]float64{0.5}, s.Dimension)
}

// Mutate draws a point around x, with normal steps of deviation step. A
// coordinate that leaves the cube is moved onto its boundary.
func (s Setup) Mutate(x []float64, step float64) []float64 {
	child := make([]float64, len(x))
	for i, v := range x {
		child[i] = number.ClampUnit(v + step*s.Rand.NormFloat64())
	}
	return child
}

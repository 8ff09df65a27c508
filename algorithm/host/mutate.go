package host

import (
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/internal/number"
)

// MinStep is the step size below which a search has converged as far as the
// coordinates of the unit cube can tell.
const MinStep = 1e-12

// Origin returns Start, or else the centre of the cube, or of what rules leave of it.
func (s Setup) Origin() []float64 {
	if s.Start != nil {
		return s.Start
	}
	if s.Domain.Ruled() {
		return s.Domain.Middle()
	}
	return slices.Repeat([]float64{0.5}, s.Dimension)
}

// Mutate draws a point around x, with normal steps of deviation step. A
// coordinate that leaves the cube is moved onto its boundary.
func (s Setup) Mutate(x []float64, step float64) []float64 {
	child := make([]float64, len(x))
	ordered := len(x) - s.Choices
	for i, v := range x[:ordered] {
		child[i] = number.ClampUnit(v + step*s.Rand.NormFloat64())
	}
	return s.AppendChoices(child[:ordered], x, step)
}

// AppendChoices appends the choices of parent to dst, and draws some of them
// anew: the more, the longer the step along the other coordinates.
func (s Setup) AppendChoices(dst, parent []float64, step float64) []float64 {
	const changesPerStep = 4
	for _, u := range parent[len(parent)-s.Choices:] {
		if s.Rand.Float64()*math.Sqrt(float64(1+s.Choices)) < min(changesPerStep*step, 1) {
			u = s.Rand.Float64()
		}
		dst = append(dst, u)
	}
	return dst
}

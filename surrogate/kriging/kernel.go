package kriging

import (
	"math"

	"github.com/sapeo-go/sapeo/internal/linalg"
)

// Kernel is the correlation of two points as a function of their scaled distance d.
type Kernel int

// The kernels. Matern52 is the default.
const (
	Matern52           Kernel = iota // (1 + r + r²/3)·exp(−r), r = √5·d: twice differentiable
	Matern32                         // (1 + r)·exp(−r), r = √3·d: once differentiable
	SquaredExponential               // exp(−d²/2): infinitely smooth
)

// correlate replaces each squared distance s by ρ(s).
func (k Kernel) correlate(s []float64) {
	switch k {
	case Matern52:
		linalg.Decay(s, 5, 1, 1, 1.0/3)
	case Matern32:
		linalg.Decay(s, 3, 1, 1, 0)
	case SquaredExponential:
		linalg.Exp(s, -0.5)
	}
}

// slope replaces each squared distance s by −2·dρ/ds.
func (k Kernel) slope(s []float64) {
	switch k {
	case Matern52:
		linalg.Decay(s, 5, 5.0/3, 5.0/3, 0)
	case Matern32:
		linalg.Decay(s, 3, 3, 0, 0)
	case SquaredExponential:
		linalg.Exp(s, -0.5)
	}
}

// curvature replaces each squared distance s by 4·d²ρ/ds².
func (k Kernel) curvature(s []float64) {
	switch k {
	case Matern52:
		linalg.Decay(s, 5, 25.0/3, 0, 0)
	case Matern32:
		// The pole at zero is harmless: the Hessian multiplies it by the offset squared.
		for i, v := range s {
			if r := math.Sqrt(3 * v); r > 0 {
				s[i] = 9 * math.Exp(-r) / r
			}
		}
	case SquaredExponential:
		linalg.Exp(s, -0.5)
	}
}

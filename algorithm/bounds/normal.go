package bounds

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// NormalCDF returns Φ(x). It keeps its relative accuracy in the lower tail, so
// write the upper tail as NormalCDF(-x).
func NormalCDF(x float64) float64 {
	return math.Erfc(-x/math.Sqrt2) / 2
}

// NormalPDF returns φ(x), the standard normal density.
func NormalPDF(x float64) float64 {
	return math.Exp(-x*x/2) / (math.Sqrt2 * math.SqrtPi)
}

// NormalQuantile returns Φ⁻¹(p) for p in [0, 1].
func NormalQuantile(p float64) float64 {
	if !(p >= 0 && p <= 1) {
		return math.NaN()
	}
	return mathext.NormalQuantile(p)
}

// Z returns Φ⁻¹(1−α/2) for α in (0, 1]: the half-width, in standard deviations,
// of the interval that misses a normal variable with probability α.
func Z(alpha float64) float64 {
	if !(alpha > 0 && alpha <= 1) {
		return math.NaN()
	}
	return math.Abs(NormalQuantile(alpha / 2))
}

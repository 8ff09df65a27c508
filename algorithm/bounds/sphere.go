package bounds

import (
	"fmt"
	"math"
)

// Interval is a lower and an upper bound.
type Interval struct{ Lower, Upper float64 }

// Sphere is one generation of a (1+1)-EA on f(x) = ‖x‖², whose surrogate is
// never wrong by more than Epsilon. The methods of a Sphere that fails
// [Sphere.Validate] return NaN.
type Sphere struct {
	Dimension int     // N, at most 200,000
	Distance  float64 // R, from the parent to the optimum; at most 10,000·Sigma
	Sigma     float64 // deviation of the mutation in each coordinate
	Epsilon   float64 // half-width of every prediction's interval
}

// ScaledSphere returns the sphere with σ = σ*·R/N and ε = ε*·R²/N, at R = 1. Under
// this scaling rates and logarithmic progress do not depend on R (N3).
func ScaledSphere(dimension int, sigmaStar, epsilonStar float64) Sphere {
	n := float64(dimension)
	return Sphere{Dimension: dimension, Distance: 1, Sigma: sigmaStar / n, Epsilon: epsilonStar / n}
}

// Validate names the first field that is out of range.
func (s Sphere) Validate() error {
	switch {
	case s.Dimension < 1 || s.Dimension > 2*maxOrder:
		return fmt.Errorf("dimension is %d; it must be from 1 to %d", s.Dimension, int(2*maxOrder))
	case !(s.Sigma >= 1e-100 && s.Sigma <= 1e100):
		return fmt.Errorf("sigma is %v; it must be from 1e-100 to 1e100", s.Sigma)
	case !(s.Distance >= 0 && s.Distance/s.Sigma <= maxNoncentrality):
		return fmt.Errorf("distance is %v; it must be from 0 to %v times sigma", s.Distance, maxNoncentrality)
	case !(s.Epsilon >= 0) || math.IsInf(s.Epsilon, 0):
		return fmt.Errorf("epsilon is %v; it must be finite and not negative", s.Epsilon)
	}
	return nil
}

// Child returns the law of the child's distance from the optimum, in units of
// Sigma (T10).
func (s Sphere) Child() NoncentralChi {
	if s.Validate() != nil {
		return NoncentralChi{K: math.NaN(), Lambda: math.NaN()}
	}
	return NoncentralChi{K: float64(s.Dimension), Lambda: s.Distance / s.Sigma}
}

// reach returns the child's distance, in units of Sigma, at which its value
// exceeds the parent's by change; 0 if no child is that good.
func (s Sphere) reach(change float64) float64 {
	return math.Sqrt(max(0, s.Distance*s.Distance+change)) / s.Sigma
}

// below returns F(R² + change), and above its complement.
func (s Sphere) below(change float64) float64 { return s.Child().CDF(s.reach(change)) }
func (s Sphere) above(change float64) float64 { return s.Child().Survival(s.reach(change)) }

// Acceptance bounds the probability that the child's interval lies below the
// parent's (T14).
func (s Sphere) Acceptance() Interval {
	return Interval{s.below(-4 * s.Epsilon), s.below(0)}
}

// Rejection bounds the probability that the child's interval lies above the
// parent's (T16).
func (s Sphere) Rejection() Interval {
	return Interval{s.above(4 * s.Epsilon), s.above(0)}
}

// Incomparability bounds the probability that the intervals overlap, so that
// only an evaluation can decide (T17).
func (s Sphere) Incomparability() Interval {
	upper := s.below(4*s.Epsilon) - s.below(-4*s.Epsilon)
	return Interval{0 * upper, upper} // the product carries a NaN over
}

// LipschitzEvaluation returns the probability that the threshold Epsilon forces
// the child's evaluation, under a Lipschitz model of the given constant and level
// 1−α whose only archive point is Distance away from the parent (T9).
func (s Sphere) LipschitzEvaluation(constant, alpha float64) float64 {
	if !(constant > 0) {
		return math.NaN()
	}
	return s.Child().Survival(s.Epsilon / (constant * Z(alpha)) / s.Sigma)
}

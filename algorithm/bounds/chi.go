package bounds

import "math"

// NoncentralChi is the law of the length of a normal vector with K independent
// components of unit variance, whose mean has length Lambda (T10). K may be any
// real number with 0 < K ≤ 2e5, and 0 ≤ Lambda ≤ 1e4.
type NoncentralChi struct{ K, Lambda float64 }

// CDF returns P(T ≤ t).
func (c NoncentralChi) CDF(t float64) float64 { return MarcumP(c.K/2, c.Lambda, max(t, 0)) }

// Survival returns P(T > t).
func (c NoncentralChi) Survival(t float64) float64 { return MarcumQ(c.K/2, c.Lambda, max(t, 0)) }

// Prob returns the density at t.
func (c NoncentralChi) Prob(t float64) float64 {
	order := c.K / 2
	switch {
	case !validMarcum(order, c.Lambda) || math.IsNaN(t):
		return math.NaN()
	case t < 0 || t-c.Lambda-math.Sqrt(c.K) > underflowDeviations:
		return 0
	case t < 1e-150: // t² underflows; only the first term of the series is left
		return math.Pow(t, c.K-1) * math.Exp((1-order)*math.Ln2-c.Lambda*c.Lambda/2-logFactorial(order-1))
	}
	return t * poissonGamma{order: order, rate: c.Lambda * c.Lambda / 2, x: t * t / 2}.density()
}

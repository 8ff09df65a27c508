package bounds

import "math"

// roundingSlack is the relative amount by which a computed covariance may miss
// being positive semidefinite before it counts as invalid.
const roundingSlack = 1e-8

// DifferenceDeviation returns the standard deviation of X − Y,
// √(varX + varY − 2·covariance). A variance that rounding made negative counts
// as 0; moments that no pair of variables can have give NaN.
func DifferenceDeviation(varX, varY, covariance float64) float64 {
	if !(math.Abs(covariance) <= math.Sqrt(varX)*math.Sqrt(varY)+roundingSlack*(varX+varY)) {
		return math.NaN()
	}
	return math.Sqrt(max(0, varX+varY-2*covariance))
}

// RankingError returns P(X > Y) for jointly normal X and Y (T1): the risk of
// calling X the smaller. The gap is E[Y] − E[X], and the deviation is that of
// X − Y, from [DifferenceDeviation]. At deviation 0 the order is certain, and a
// tie is no error.
func RankingError(gap, deviation float64) float64 {
	switch {
	case deviation > 0:
		return NormalCDF(-gap / deviation)
	case deviation == 0 && gap >= 0:
		return 0
	case deviation == 0 && gap < 0:
		return 1
	}
	return math.NaN()
}

// IntervalRankingError returns the probability that two individuals are in the
// wrong order although their intervals at level 1−α are a gap ≥ 0 apart (T3, N2).
// Their deviations are 1 and β, and their errors have correlation ρ. It never
// exceeds α/2.
func IntervalRankingError(alpha, beta, rho, gap float64) float64 {
	if !(beta >= 0 && gap >= 0 && math.Abs(rho) <= 1) {
		return math.NaN()
	}
	return RankingError(Z(alpha)*(1+beta)+gap, DifferenceDeviation(1, beta*beta, rho*beta))
}

// IndependentOrder bounds, over all ratios of their deviations, the probability
// that two individuals with independent errors are in the order of their
// intervals (T6). The gap between the intervals is γ ≥ 0 times the half-width of
// the upper one.
func IndependentOrder(alpha, gamma float64) Interval {
	z := Z(alpha)
	if !(gamma >= 0) || math.IsNaN(z) {
		return Interval{math.NaN(), math.NaN()}
	}
	return Interval{1 - alpha/2, NormalCDF(z * math.Hypot(1, 1+gamma))}
}

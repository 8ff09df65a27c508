package bounds

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

const (
	// Past these limits the series below would take seconds and lose digits.
	maxNoncentrality = 1e4
	maxOrder         = 1e5
	// A normal tail this many deviations out is below the smallest float64.
	underflowDeviations = 42
)

// MarcumQ returns the generalised Marcum function Q_M(a, b) for any real order
// 0 < M ≤ 1e5, 0 ≤ a ≤ 1e4 and b ≥ 0 (T15). Its relative error is below 1e-9
// for results above 1e-290.
func MarcumQ(order, a, b float64) float64 {
	_, upper := marcum(order, a, b)
	return upper
}

// MarcumP returns 1 − Q_M(a, b), with the accuracy and limits of [MarcumQ] even
// where Q is close to 1.
func MarcumP(order, a, b float64) float64 {
	lower, _ := marcum(order, a, b)
	return lower
}

// marcum sums the smaller tail and gets the larger from it, never the reverse.
func marcum(order, a, b float64) (lower, upper float64) {
	m := poissonGamma{order: order, rate: a * a / 2, x: b * b / 2}
	switch {
	case !validMarcum(order, a) || !(b >= 0):
		return math.NaN(), math.NaN()
	case b == 0 || a-b > underflowDeviations:
		return 0, 1
	case b-a-math.Sqrt(2*order) > underflowDeviations:
		return 1, 0
	case m.x < 1e-300: // b² underflows; only the first term of the series is left
		logLower := order*(2*math.Log(b)-math.Ln2) - m.rate - logFactorial(order)
		return math.Exp(logLower), -math.Expm1(logLower)
	}
	if m.x < m.rate+order {
		// A small order skews the law so much that this can be the larger tail.
		lower = m.lowerTail()
		if lower < 0.9 {
			return lower, 1 - lower
		}
	}
	upper = m.upperTail()
	return 1 - upper, upper
}

func validMarcum(order, a float64) bool {
	return order > 0 && order <= maxOrder && a >= 0 && a <= maxNoncentrality
}

// poissonGamma is a gamma variable of shape order+j, with j drawn from a Poisson
// law of the given rate, looked at in the point x. Twice that variable is
// noncentral χ².
type poissonGamma struct{ order, rate, x float64 }

// saddle returns the j that is likeliest given x: j(j+order) = rate·x. In far
// tails the largest terms lie there, not at the Poisson mode.
func (m poissonGamma) saddle() float64 {
	return (math.Sqrt(m.order*m.order+4*m.rate*m.x) - m.order) / 2
}

// window returns the range of j outside which terms that peak at the given j,
// and fall at least as fast as Poisson weights, are negligible.
func window(peak float64) (first, last float64) {
	reach := 9*math.Sqrt(peak) + 25
	return max(0, math.Floor(peak-reach)), math.Ceil(peak + reach)
}

// upperTail returns Σ w_j·Q(order+j, x). Q grows with j, so going up only adds.
func (m poissonGamma) upperTail() (sum float64) {
	first, last := window(max(m.rate, m.saddle()))
	tail := mathext.GammaIncRegComp(m.order+first, m.x)
	for j := first; j <= last; j++ {
		sum += poisson(j, m.rate) * tail
		tail += poisson(m.order+j, m.x)
	}
	return min(sum, 1)
}

// lowerTail returns Σ w_j·P(order+j, x). P falls with j, so going down only adds.
func (m poissonGamma) lowerTail() (sum float64) {
	first, last := window(min(m.rate, m.saddle()))
	tail := lowerGamma(m.order+last+1, m.x)
	for j := last; j >= first; j-- {
		tail += poisson(m.order+j, m.x)
		sum += poisson(j, m.rate) * tail
	}
	return sum
}

// density returns the density at x > 0, summed outwards from its largest term.
func (m poissonGamma) density() float64 {
	peak := math.Round(m.saddle())
	first, last := window(peak)
	ratio := func(j float64) float64 { return m.rate * m.x / ((j + 1) * (m.order + j)) }
	sum := 1.0
	for j, term := peak, 1.0; j < last; j++ {
		term *= ratio(j)
		sum += term
	}
	for j, term := peak-1, 1.0; j >= first; j-- {
		term /= ratio(j)
		sum += term
	}
	return sum * math.Exp(logPoisson(peak, m.rate)+logPoisson(m.order+peak-1, m.x))
}

// lowerGamma returns the regularised P(shape, x) for x < shape. gonum's stops its
// series too early once the shape is in the millions.
func lowerGamma(shape, x float64) (sum float64) {
	for term := poisson(shape, x); term > sum*1e-17; term *= x / shape {
		sum += term
		shape++
	}
	return sum
}

func poisson(k, rate float64) float64 { return math.Exp(logPoisson(k, rate)) }

// logPoisson returns ln(rate^k·e^−rate/k!) for real k > −1. For large k it uses
// Stirling's series, in which the huge terms cancel before rounding.
func logPoisson(k, rate float64) float64 {
	switch {
	case k == 0:
		return -rate
	case k < 30 || rate < 1:
		return k*math.Log(rate) - rate - logFactorial(k)
	}
	s := 1 / (k * k)
	stirling := (1.0/12 - s*(1.0/360-s*(1.0/1260-s/1680))) / k
	return k - rate - k*math.Log1p((k-rate)/rate) - stirling - math.Log(2*math.Pi*k)/2
}

func logFactorial(k float64) float64 {
	value, _ := math.Lgamma(k + 1)
	return value
}

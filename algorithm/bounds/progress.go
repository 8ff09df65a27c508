package bounds

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/sapeo-go/sapeo/internal/number"
)

// Gain is a measure of the progress from distance R to distance R̃.
type Gain int

// The gains of N1.
const (
	DistanceGain Gain = iota // R − R̃
	FitnessGain              // R² − R̃²
	LogGain                  // ln(R/R̃)
)

// Of returns the gain of a step between two distances from the optimum.
func (g Gain) Of(from, to float64) float64 {
	switch g {
	case DistanceGain:
		return from - to
	case FitnessGain:
		return (from - to) * (from + to)
	case LogGain:
		return math.Log(from / to)
	}
	return math.NaN()
}

// Policy is what a (1+1)-EA does when the two intervals overlap.
type Policy int

// The policies of N1.
const (
	Evaluate    Policy = iota // evaluate both and keep the better
	KeepParent                // keep the parent
	FollowMeans               // keep the one with the lower prediction
)

// progress bounds the policy's expected gain, given gained(k): the expected gain
// of accepting exactly the children whose value is at most the parent's plus kε.
func (p Policy) progress(gained func(k float64) float64) Interval {
	plain := gained(0)
	switch p {
	case Evaluate:
		return Interval{plain, plain}
	case KeepParent:
		return Interval{gained(-4), plain}
	case FollowMeans:
		return Interval{gained(-2) + gained(2) - plain, plain}
	}
	return Interval{math.NaN(), math.NaN()}
}

// Progress bounds the expected gain of the generation (N1). Some law of errors
// attains each bound; the upper one is the progress without a surrogate.
func (s Sphere) Progress(gain Gain, policy Policy) Interval {
	if s.Validate() != nil || gain < DistanceGain || gain > LogGain {
		return Interval{math.NaN(), math.NaN()}
	}
	child := s.Child()
	// The density falls like a normal one on both sides of this point.
	center := math.Sqrt(child.Lambda*child.Lambda + child.K)
	const span = 12
	return policy.progress(func(k float64) float64 {
		top := s.reach(k * s.Epsilon)
		return integrate(max(0, min(top, center)-span), min(top, center+span), func(t float64) float64 {
			return gain.Of(s.Distance, s.Sigma*t) * child.Prob(t)
		})
	})
}

// LimitProgress bounds N times the logarithmic progress of a [ScaledSphere] as
// N → ∞ (N3). It needs σ* > 0 and ε* ≥ 0.
func LimitProgress(sigmaStar, epsilonStar float64, policy Policy) Interval {
	if !(sigmaStar > 0 && epsilonStar >= 0) {
		return Interval{math.NaN(), math.NaN()}
	}
	return policy.progress(func(k float64) float64 {
		cut := sigmaStar/2 - k*epsilonStar/(2*sigmaStar)
		return sigmaStar*NormalPDF(cut) - sigmaStar*sigmaStar/2*NormalCDF(-cut)
	})
}

// CriticalEpsilon returns the ε* above which following the means can lead away
// from the optimum, as N → ∞ (N3). It needs 0 < σ* ≤ 20.
func CriticalEpsilon(sigmaStar float64) float64 {
	if !(sigmaStar > 0 && sigmaStar <= 20) {
		return math.NaN()
	}
	const halvings = 64
	safe, _ := number.Bisect(0, 10*sigmaStar, halvings, func(epsilonStar float64) bool {
		return LimitProgress(sigmaStar, epsilonStar, FollowMeans).Lower <= 0
	})
	return safe
}

var legendre = sync.OnceValues(func() (nodes, weights []float64) {
	nodes, weights = make([]float64, 160), make([]float64, 160)
	quad.Legendre{}.FixedLocations(nodes, weights, 0, 1)
	return nodes, weights
})

// integrate returns the integral of f from a to b, or 0 if b ≤ a. Substituting
// a + (b−a)u³ tames a logarithm or a root at a.
func integrate(a, b float64, f func(float64) float64) (sum float64) {
	if b <= a {
		return 0
	}
	nodes, weights := legendre()
	for i, u := range nodes {
		sum += weights[i] * 3 * u * u * f(a+(b-a)*u*u*u)
	}
	return sum * (b - a)
}

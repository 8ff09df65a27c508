package theory

import (
	"math"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/internal/number"
)

// measurement is a number with its uncertainty.
type measurement interface {
	value() float64
	// limits returns an interval that misses the truth with probability at most
	// risk.
	limits(risk float64) bounds.Interval
}

// computed is a number that involves no sampling error, only rounding.
type computed struct{ number, tolerance float64 }

func count(n int) computed { return computed{number: float64(n)} }

func (c computed) value() float64 { return c.number }

func (c computed) limits(float64) bounds.Interval { return around(c.number, c.tolerance) }

// share counts an event in independent trials.
type share struct{ hits, trials int }

func (s *share) add(hit bool) {
	s.trials++
	if hit {
		s.hits++
	}
}

func (s share) value() float64 { return float64(s.hits) / float64(s.trials) }

func (s share) complement() share { return share{s.trials - s.hits, s.trials} }

// limits inverts Chernoff's bound, which holds for any number of hits, even none.
func (s share) limits(risk float64) bounds.Interval {
	p := s.value()
	edge := func(end float64) float64 {
		return bisect(p, end, func(q float64) bool {
			return float64(s.trials)*(relativeEntropy(p, q)+relativeEntropy(1-p, 1-q)) > math.Log(2/risk)
		})
	}
	return bounds.Interval{Lower: edge(0), Upper: edge(1)}
}

func relativeEntropy(p, q float64) float64 {
	if p == 0 {
		return 0
	}
	return p * math.Log(p/q)
}

// average is the mean of independent values.
type average struct {
	n            int
	sum, squares float64
	// rare is the size of a value that may be too rare to show in the sample's
	// variance, or 0 if there is none such.
	rare float64
}

func averageOf(values []float64) (a average) {
	for _, x := range values {
		a.add(x)
	}
	return a
}

func (a *average) add(x float64) {
	a.n++
	a.sum += x
	a.squares += x * x
}

func (a average) value() float64 { return a.sum / float64(a.n) }

// limits has the form of Bernstein's inequality with the sample's variance. The
// factor is a little above Student's quantile for any sample size.
func (a average) limits(risk float64) bounds.Interval {
	n, surprise := float64(a.n), math.Log(2/risk)
	variance := max(0, a.squares-a.sum*a.sum/n) / (n - 1)
	factor := math.Sqrt((n - 1) * math.Expm1(2*surprise/(n-1)))
	return around(a.value(), factor*math.Sqrt(variance/n)+2*surprise*a.rare/n)
}

// largestGap is the Kolmogorov–Smirnov distance between a sample and a law.
type largestGap struct {
	distance float64
	n        int
}

func (g largestGap) value() float64 { return g.distance }

// limits is the inequality of Dvoretzky, Kiefer and Wolfowitz.
func (g largestGap) limits(risk float64) bounds.Interval {
	return around(g.distance, math.Sqrt(math.Log(2/risk)/(2*float64(g.n))))
}

// bisect returns the first point on the way at which the condition is true.
func bisect(from, to float64, condition func(float64) bool) float64 {
	const halvings = 60
	_, first := number.Bisect(from, to, halvings, condition)
	return first
}

// What a theory says about a number is an interval too.

func exactly(x float64) bounds.Interval { return bounds.Interval{Lower: x, Upper: x} }
func atMost(x float64) bounds.Interval  { return bounds.Interval{Lower: math.Inf(-1), Upper: x} }
func atLeast(x float64) bounds.Interval { return bounds.Interval{Lower: x, Upper: math.Inf(1)} }
func around(x, by float64) bounds.Interval {
	return widen(exactly(x), by)
}

func widen(i bounds.Interval, by float64) bounds.Interval {
	return bounds.Interval{Lower: i.Lower - by, Upper: i.Upper + by}
}

package kriging

import "math"

// parameter has a normal prior, and climbs the posterior by the sign of its
// slope (Rprop: Riedmiller and Braun 1993). That needs no line search, and is
// not upset when the data change between steps.
type parameter struct {
	value, low, high float64
	median, spread   float64
	step, slope      float64 // the last ones; the step is in units of spread
}

const (
	shortestStride = 0.03
	longestStride  = 0.5
)

func newParameter(median, spread, low, high float64) parameter {
	return parameter{value: median, low: low, high: high, median: median, spread: spread, step: 0.2}
}

// climb takes one step, given the slope of the log-likelihood.
func (p *parameter) climb(slope float64) {
	slope -= (p.value - p.median) / (p.spread * p.spread)
	if !(math.Abs(slope) > 1e-6) { // The sign of a rounding error is no guide.
		return
	}
	if turn := slope * p.slope; turn > 0 {
		p.step = min(1.3*p.step, longestStride)
	} else if turn < 0 {
		p.step = max(p.step/2, shortestStride)
	}
	p.slope = slope
	p.value = min(max(p.value+math.Copysign(p.step*p.spread, slope), p.low), p.high)
}

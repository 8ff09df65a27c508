package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

const (
	leastFitted = 8 // results
	allEqual    = "all well-spread results have the same value"
	// The least Check.Explained of a model that is trusted. No model can explain noise.
	leastExplained, leastExplainedOfNoisy = 0.5, 0.2
	// From this Check.Explained on, couplings have nothing to add.
	wellExplained = 0.99
)

// surface is the model of one output.
type surface struct {
	// best is the likeliest fit, or nil if there is none. A search leaves much of the
	// space empty, and there the form of a model matters more than its own deviation
	// admits. So intervals also allow for rival, a fit of another form, if there is one.
	best, rival *fit
	// fault says why there is no fit, or why it is not to be trusted.
	fault string
}

func (t tuner) surface(points [][]float64, values []float64, coarse int) surface {
	switch {
	case coarse < leastFitted:
		return surface{fault: fmt.Sprintf("there are too few results: a model needs %d at different points", leastFitted)}
	case slices.Min(values[:coarse]) == slices.Max(values[:coarse]):
		return surface{fault: allEqual}
	}
	s := t.pair(points[:coarse], values[:coarse])
	if s.best != nil && s.best.Explained < wellExplained && t.affordsCouplings(coarse) {
		t.coupled = true
		if other := t.pair(points[:coarse], values[:coarse]); other.best != nil && other.best.likelihood > s.best.likelihood {
			s = other
			// With couplings, close results also tell of far places.
			if coarse < len(values) && t.affordsCouplings(len(values)) {
				s = t.pair(points, values)
			}
		}
	}
	if s.best == nil {
		return surface{fault: "no model could be fitted to the results"}
	}
	if explained := s.best.Explained; explained < leastExplainedOfNoisy || !t.noisy && explained < leastExplained {
		s.fault = fmt.Sprintf("the model predicts poorly: it accounts for %.0f %% of the variance of results that it has not seen", 100*explained)
	}
	return s
}

// pair returns the two likeliest forms, conditioned on all values.
func (t tuner) pair(points [][]float64, values []float64) (s surface) {
	fits := t.forms(points, values)
	if len(fits) > 0 && fits[0].condition(points, values) == nil {
		s.best = &fits[0]
	}
	if len(fits) > 1 && fits[1].condition(points, values) == nil {
		s.rival = &fits[1]
	}
	return s
}

// affordsCouplings reports whether so many results are enough to tune couplings, and
// few enough to need them and to pay for them.
func (t tuner) affordsCouplings(results int) bool {
	const leastPerAxis, mostWork = 5, 150_000
	axes := len(t.cube.Axes)
	return axes > 1 && results >= leastPerAxis*axes && results <= mostTuned && results*results*axes <= mostWork
}

// forms returns a fit on each scale, or with one scale a fit with each kernel, the
// likeliest first. That has the kernel which suits it.
func (t tuner) forms(points [][]float64, values []float64) (fits []fit) {
	n, scales := min(len(values), mostTuned), scalesFor(values)
	byLikelihood := func(a, b fit) int { return cmp.Compare(b.likelihood, a.likelihood) }
	for _, on := range scales {
		if f, ok := t.tune(points[:n], values[:n], on, kriging.Matern52); ok {
			fits = append(fits, f)
		}
	}
	if len(fits) == 0 {
		return nil
	}
	slices.SortStableFunc(fits, byLikelihood)
	smooth, ok := t.tune(points[:n], values[:n], fits[0].scale, kriging.SquaredExponential)
	if ok && len(fits) == 1 {
		fits = append(fits, smooth)
	} else if ok && smooth.likelihood > fits[0].likelihood {
		fits[0] = smooth
	}
	slices.SortStableFunc(fits, byLikelihood)
	return fits
}

// intervals returns the best fit's answer. Its intervals stretch towards the rival's
// mean by twice their disagreement, since the truth may lie beyond the rival,
// and hold the rival's.
func (s surface) intervals(answer func(*fit) []Interval) []Interval {
	intervals := answer(s.best)
	if s.rival == nil {
		return intervals
	}
	floor := s.best.invert(math.Inf(-1))
	for i, other := range answer(s.rival) {
		v := &intervals[i]
		stretch := 2 * (other.Mean - v.Mean)
		v.Low = max(min(v.Low, v.Low+stretch, other.Low), floor)
		v.High = min(max(v.High, v.High+stretch, other.High), math.MaxFloat64)
	}
	return intervals
}

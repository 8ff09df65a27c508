package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

const (
	leastFitted = 8 // results
	allEqual    = "all well-spread results have the same value"
	// The least Check.Explained of a model that is trusted. No model can explain noise.
	leastExplained, leastExplainedOfNoisy = 0.5, 0.2
	// From this Check.Explained on, and up to this doubt, couplings have nothing to add.
	wellExplained, littleDoubt = 0.99, 0.05
)

// surface is the model of one output.
type surface struct {
	// best is the likeliest fit, or nil if there is none. A search leaves much of the
	// space empty, and there the form of a model matters more than its own deviation
	// admits. So intervals also allow for rival, a fit of another form, if there is one.
	best, rival *fit
	// twin, if there is one, has the form of best but is tuned on close results too.
	// Far from them it tends to fall flat where best overshoots, so the two count alike.
	twin *fit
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
	if s.best != nil && t.affordsCouplings(coarse) {
		s = t.couple(s, points, values, coarse)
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

// couple returns a surface with couplings if it is likelier than the plain one. A plain
// one that predicts its results well gives way only to one that leaves less doubt.
func (t tuner) couple(plain surface, points [][]float64, values []float64, coarse int) surface {
	good := plain.best.Explained >= wellExplained
	doubt := func(s surface) float64 { return s.doubt(t.probes, t.probes) }
	if good && (len(t.probes) == 0 || doubt(plain) <= littleDoubt) {
		return plain
	}
	t.coupled = true
	s := t.pair(points[:coarse], values[:coarse])
	if s.best == nil || s.best.likelihood <= plain.best.likelihood {
		return plain
	}
	// With couplings, close results also tell of far places.
	if n := min(len(values), t.mostCoupled()); n > coarse {
		points, values = points[:n], values[:n]
		s.best = s.best.extended(points, values)
		if twin, ok := t.tune(points, values, s.best.scale, s.best.process.Kernel); ok && twin.condition(points, values) == nil {
			s.twin = &twin
		}
	}
	if good && doubt(s) > doubt(plain) {
		return plain
	}
	return s
}

// affordsCouplings reports whether so many results are enough to tune couplings, and
// few enough to need them and to pay for them.
func (t tuner) affordsCouplings(results int) bool {
	const leastPerAxis = 5
	axes := len(t.cube.Axes)
	return axes > 1 && results >= leastPerAxis*axes && results <= t.mostCoupled()
}

// mostCoupled is the most results of a fit with couplings, whose work is results² × axes.
func (t tuner) mostCoupled() int {
	const mostWork = 150_000
	return min(mostTuned, int(math.Sqrt(mostWork/float64(len(t.cube.Axes)))))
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

// peers returns the fits that count alike.
func (s surface) peers() []*fit { return present(s.best, s.twin) }

func present(fits ...*fit) []*fit { return list.Filter(fits, func(f *fit) bool { return f != nil }) }

// intervals returns the best fit's answer. Its intervals stretch towards each other
// fit's mean by twice their disagreement, since the truth may lie beyond that one,
// and hold that fit's.
func (s surface) intervals(answer func(*fit) []Interval) []Interval {
	intervals, floor := answer(s.best), s.best.invert(math.Inf(-1))
	own := slices.Clone(intervals)
	for _, f := range present(s.rival, s.twin) {
		for i, other := range answer(f) {
			v := &intervals[i]
			stretch := 2 * (other.Mean - v.Mean)
			v.Low = max(min(v.Low, own[i].Low+stretch, other.Low), floor)
			v.High = min(max(v.High, own[i].High+stretch, other.High), math.MaxFloat64)
		}
	}
	return intervals
}

// doubt compares the uncertainty at the visited points with the variance of the mean
// over those drawn. Twins have their own uncertainty and their disagreement. Without
// one, only the much wider intervals that allow for the rival show what the form leaves open.
func (s surface) doubt(visited, drawn [][]float64) float64 {
	const widthInDeviations = 2 * 1.96
	predict := func(f *fit) []Interval { return f.predict(visited, false) }
	var first, second []Interval
	if s.twin != nil {
		first, second = predict(s.best), predict(s.twin)
	} else {
		first = s.intervals(predict)
		second = first
	}
	square := func(high, low, over float64) float64 { return math.Pow((high/s.best.unit-low/s.best.unit)/over, 2) }
	var uncertainty, variance float64
	for i, a := range first {
		b := second[i]
		own := (square(a.High, a.Low, widthInDeviations) + square(b.High, b.Low, widthInDeviations)) / 2
		uncertainty += (own + square(a.Mean, b.Mean, 2)) / float64(len(visited))
	}
	peers := s.peers()
	for _, f := range peers {
		variance += stat.Variance(f.means(drawn), nil) / float64(len(peers))
	}
	if share := uncertainty / (uncertainty + variance); share < 1 {
		return share
	}
	return 1 // also after an overflow
}

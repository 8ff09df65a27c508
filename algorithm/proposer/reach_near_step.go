package proposer

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/surrogate"
)

// step is a trial that is to beat a rival, by promise in its violation if it has
// one and else in its value.
type step struct {
	point           []float64
	rival           archive.Entry
	length, promise float64
}

// gain is what the result has delivered of the kind that was promised.
func (t *step) gain(result archive.Entry) float64 {
	switch {
	case result.Failed:
		return math.Inf(-1)
	case t.rival.Violation() > 0:
		return t.rival.Violation() - result.Violation()
	}
	return t.rival.Objectives[0] - result.Objectives[0]
}

// choose returns the next step from best, or nil. Away from constraints, a model
// that is focused on best gives it. Along them the loop's model does, which has
// learned each one's shape, until the steps get shorter than that model can resolve.
func (r *Near) choose(s *Search, v *View, best archive.Entry) *step {
	if v.Metric == nil {
		v.Metric = crowdMetric(v, best.X)
	}
	if !r.binding && !v.Task.Noisy {
		trial := r.step(s, focused(v, best.X, 1), best, r.radius, 1)
		if !r.binding {
			return trial
		}
	}
	trial := r.step(s, v, best, r.radius, 1)
	if !r.binding || v.Task.Noisy || trial != nil && trial.length > shortStep {
		return trial
	}
	if closer := r.closeIn(s, v, best); trial == nil || closer != nil && closer.promise > trial.promise {
		return closer
	}
	return trial
}

// closeIn returns a step at the scale of the last one or, failing that, at ever finer scales.
func (r *Near) closeIn(s *Search, v *View, best archive.Entry) *step {
	const scales, zoom, radiusPerScale = 5, 0.03, 4
	t := &r.turn
	focus, scale := t.focus, t.scale
	if focus == nil || scale > 1 {
		focus, scale = best.X, shortStep
	}
	for range scales {
		radius := min(r.radius, radiusPerScale*max(scale, distance(v, focus, best.X)))
		if trial := r.step(s, focused(v, focus, scale), best, radius, math.Exp2(float64(t.oversteps))); trial != nil {
			t.scale = scale
			return trial
		}
		focus, scale = best.X, zoom*scale
	}
	return nil
}

// focused returns a view whose model is exact within scale deviations of center, or else v.
func focused(v *View, center []float64, scale float64) *View {
	var metric mat.Dense
	metric.Scale(1/scale, v.Metric)
	if refitted := v.Refit(surrogate.Region{Points: [][]float64{center}, Center: center, Metric: &metric, Kind: surrogate.Focused}); refitted != nil {
		refitted.Metric = v.Metric
		return refitted
	}
	return v
}

// step returns the model's optimum around best, if it is worth an evaluation.
// wariness multiplies the distance that it keeps from the constraints.
func (r *Near) step(s *Search, v *View, best archive.Entry, radius, wariness float64) *step {
	const leastCaution, mostCaution, likelyGain = 0.3, 1.3, 0.5 // in deviations
	const noStep, rounding = 0.02, 1e-14                        // in the host's deviations, and of a value
	// A random caution also gives another point after a trial that failed by chance.
	caution := wariness * (leastCaution + (mostCaution-leastCaution)*v.Rand.Float64())
	s.aim(v, 1)
	optimum := s.descend(best.X, s.around(best.X, best.X, v.Metric, radius, false), caution)
	r.settled = distance(v, optimum, best.X) < noStep
	s.consider(optimum)
	if len(v.Domain.Discrete()) > v.Domain.Choices && radius == r.radius {
		s.consider(s.descend(best.X, s.around(best.X, best.X, v.Metric, radius, true), caution))
	}
	r.binding = s.descent.binding
	if s.chosen == nil {
		return nil
	}
	predicted := v.Pool([][]float64{s.chosen}, surrogate.Deviations).Members[0]
	trial := &step{s.chosen, best, distance(v, s.chosen, best.X), best.Objectives[0] - predicted.Value[0]}
	// A short step is taken only if it is likely to gain, or closes in on a constraint.
	likely := v.Posterior.Scale(0).Apply(best.Objectives[0])-predicted.Mean[0] >= likelyGain*predicted.SD[0]
	if best.Violation() > 0 {
		trial.promise, likely = best.Violation()-predicted.Violation, true
	}
	if !(trial.promise > rounding*math.Abs(merit(best))) || trial.length < shortStep && !likely && !r.binding {
		return nil
	}
	return trial
}

// crowdMetric stands in for a host's metric: its unit is the distance to the measurements around center.
func crowdMetric(v *View, center []float64) *mat.Dense {
	n := v.Domain.Ordered()
	nearest := v.Measured.Nearest(nil, center, n+2, nil)
	reach := floats.Distance(center[:n], v.Measured.At(nearest[len(nearest)-1]).X[:n], 2)
	return scaledIdentity(n, firstRadius*math.Sqrt(float64(n))/max(reach, host.MinStep))
}

package proposer

import (
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/surrogate"
)

// choose returns the next attempt: a step if the model promises a gain and has not
// failed too often, and else a probe. Where neither helps, it narrows the region.
func (d *solve) choose(s *Search, v *View, best archive.Entry) (a attempt, found bool) {
	const (
		narrowing, narrowest = 0.3, 1e-10
		blind, poised        = 1e-9, 0.06 // a direction without a neighbour, and one with enough
		patience             = 5          // misses
		leastCatchUp         = 0.01       // of the lag, for a step well inside the region
	)
	if main := slices.IndexFunc(d.trials, func(a attempt) bool { return !a.spare }); main >= 0 {
		return d.spare(s, v, d.trials[main])
	}
	for ; d.radius > narrowest; d.radius *= narrowing {
		v := d.refit(v)
		if v == nil || d.hessian.Trace() == 0 && d.center.Violation() == 0 {
			return a, false
		}
		trial := d.step(s, v, 1)
		lag := d.lag(best)
		hopeless := lag > 0 && (trial == nil || trial.length < d.radius/2 && trial.promise < leastCatchUp*lag)
		poise := blind
		if trial == nil || hopeless || d.misses >= patience {
			poise = poised
		}
		if point := d.probe(v, d.center.X, poise); point != nil {
			d.misses = min(d.misses, 1)
			return attempt{step: step{point: point}}, true
		}
		if hopeless {
			return a, false
		}
		if trial != nil {
			return attempt{step: *trial}, true
		}
	}
	return a, false
}

// spare returns work for an idle worker: a longer or a shorter step than the main
// one, or a probe beside that, whose slopes the next step will need.
func (d *solve) spare(s *Search, v *View, main attempt) (a attempt, found bool) {
	const longer, shorter, apart = 2.5, 0.4, 0.3
	a.spare = true
	if len(d.trials) > 2*(d.domain.Ordered()+1) {
		return a, false
	}
	if v = d.refit(v); v == nil {
		return a, false
	}
	stretches := []float64{longer, shorter * main.length / d.radius}
	if main.rival.X == nil {
		stretches = []float64{1}
	}
	for _, radii := range stretches {
		trial := d.step(s, v, radii)
		repeats := func(other attempt) bool { return d.radius*distance(v, trial.point, other.point) < apart*trial.length }
		if trial != nil && !slices.ContainsFunc(d.trials, repeats) {
			a.step = *trial
			return a, true
		}
	}
	a.point = d.probe(v, main.point, math.Inf(1))
	return a, a.point != nil
}

// refit returns a view of the one objective through the model of its residuals,
// in the metric of the trust region, or nil if that model fails.
func (d *solve) refit(v *View) *View {
	const bySize = 0.35
	n, first := d.domain.Ordered(), d.hessian.IsEmpty()
	posterior, err := d.model.Fit(&v.Measured.Archive, surrogate.Region{Center: d.center.X, Metric: d.modelMetric(), Noisy: d.rough})
	smooth, ok := posterior.(surrogate.Smooth)
	if err != nil || !ok {
		return nil
	}
	smooth.Derivatives(0, d.center.X, make([]float64, n), &d.hessian)
	if !number.Finite(d.hessian.Trace()) {
		d.hessian.Reset()
		return nil
	}
	if first { // The model's metric needs the slopes.
		return d.refit(v)
	}
	own := *v
	own.Task.Objectives, own.Task.Noisy = 1, false
	own.Posterior, own.Metric = posterior, d.metric(bySize)
	return &own
}

// step returns the model's optimum within so many radii, if that promises a gain.
// Its length is a share of the box, as the radius is.
func (d *solve) step(s *Search, v *View, radii float64) (best *step) {
	const caution, leastPromise = 0.5, 1e-9 // in deviations, and of the merit
	x := d.center.X
	here := d.center
	if d.rough {
		here.Objectives = d.predict(v, x).Objectives
	}
	s.aim(v, 1)
	s.acquisition.level = here.Objectives[0]
	relaxations := []bool{false}
	if len(v.Domain.Discrete()) > v.Domain.Choices {
		relaxations = append(relaxations, true)
	}
	for _, relax := range relaxations {
		region := s.around(x, x, v.Metric, radii, relax)
		if d.held >= 0 {
			region.Lower[d.held], region.Upper[d.held] = x[d.held], x[d.held]
		}
		point, isNew := v.Snap(s.descend(x, region, caution*math.Exp2(float64(d.oversteps))))
		if !isNew || slices.Equal(point, x) || v.Hazards.Doomed(point) {
			continue
		}
		predicted := d.predict(v, point)
		if here.Violation() == 0 && predicted.Violation() > 0 {
			continue
		}
		trial := &step{point: point, rival: here, length: d.radius * distance(v, point, x)}
		trial.promise = trial.gain(predicted)
		trial.rival = d.center
		if trial.promise > leastPromise*merit(here) && (best == nil || trial.promise > best.promise) {
			best = trial
		}
	}
	return best
}

func (*solve) predict(v *View, point []float64) archive.Entry {
	var prediction surrogate.Prediction
	v.Posterior.Predict(&prediction, [][]float64{point}, surrogate.Means)
	means := list.Map(prediction.Mean, func(mean []float64) float64 { return mean[0] })
	return archive.Entry{Objectives: means[:1], Constraints: means[1:]}
}

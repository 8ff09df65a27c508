package sapeo

import (
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/sapeo/internal/trustregion"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/surrogate"
)

// Newton is the [Proposer] that evaluates the model's optimum within a trust
// region around the best point nearby. While that pays it goes on, in a growing
// region, and then moves the host there; when it fails, it backs off.
//
// It is meant for one objective without constraints, and needs a
// [surrogate.Smooth] model and a host with a centre and a metric.
type Newton struct {
	// radius is that of the trust region, in the host's deviations.
	radius float64
	// trial is the step whose result has not been judged yet.
	trial *newtonStep
	// wins counts the successes since the host last moved, and won is the last.
	wins int
	won  []float64
	// rest is the number of generations to sit out, after failures in a row.
	rest, failures int

	region  trustregion.Solver
	nearest []int
}

type newtonStep struct {
	length          float64
	before, promise float64
}

const (
	firstReach, leastReach, largestReach = 2, 1.3, 10
	// shortStep is the length below which a point adds little to the model.
	shortStep = 0.3
)

// Propose implements [Proposer].
func (p *Newton) Propose(v *View) Proposal {
	model, smooth := v.Posterior.(surrogate.Smooth)
	if !smooth || v.Center == nil || v.Metric == nil || p.trial != nil && v.Last[0].Pending {
		return Proposal{}
	}
	if p.radius == 0 {
		p.radius = firstReach
	}
	proceed := p.rest == 0
	if p.trial != nil {
		proceed = p.judge(v.Last[0])
	} else if p.rest > 0 {
		p.rest--
	}
	best, found := p.bestNearby(v)
	if proceed && found {
		if x := p.step(v, model, best); x != nil {
			return Proposal{Points: [][]float64{x}, Measure: true, Again: true}
		}
	}
	var proposal Proposal
	if p.won != nil && found && p.region.Distance(v.Metric, p.won, best.X) < shortStep {
		proposal.Move = &host.Move{Center: p.won}
	}
	p.wins, p.won = 0, nil
	return proposal
}

// judge adapts the region to the result of the trial, and reports whether
// another step should follow at once.
func (p *Newton) judge(result *host.Individual) bool {
	trial := p.trial
	p.trial = nil
	if !result.Measured {
		return false
	}
	const enough = 0.45 // of the promised gain
	delivered := (trial.before - result.Objectives[0]) / trial.promise
	if !(delivered > 0) {
		p.radius = max(0.75*min(p.radius, max(trial.length, p.radius/2)), leastReach)
		if p.wins == 0 {
			p.rest, p.failures = p.failures, min(p.failures+1, 4)
		}
		return false
	}
	if delivered > enough {
		p.radius = min(max(p.radius, 1.7*trial.length), largestReach)
	}
	p.wins, p.won, p.failures = p.wins+1, result.X, 0
	const longestRun = 30 // after which the model needs a new sample
	return delivered > enough && p.wins < longestRun
}

// bestNearby returns the best of the measurements around the host's centre, or
// around the last success.
func (p *Newton) bestNearby(v *View) (best archive.Entry, found bool) {
	center := v.Center
	if p.won != nil {
		center = p.won
	}
	p.nearest = v.Measured.Nearest(p.nearest, center, 4*len(center)+4, v.Metric)
	for _, i := range p.nearest {
		if entry := v.Measured.At(i); !entry.Failed && (!found || entry.Objectives[0] < best.Objectives[0]) {
			best, found = entry, true
		}
	}
	return best, found
}

// step returns the model's optimum, if it is worth an evaluation.
func (p *Newton) step(v *View, model surrogate.Smooth, best archive.Entry) []float64 {
	x, mean := p.region.Minimize(model, v.Metric, best.X, p.radius)
	scale, before := v.Posterior.Scale(0), best.Objectives[0]
	trial := newtonStep{p.region.Distance(v.Metric, x, best.X), before, before - scale.Invert(mean)}
	if point, isNew := v.Snap(x); !isNew || !(trial.promise > 0) || v.Doomed(point) {
		return nil
	}
	// A short step is taken only if it is very likely to gain.
	if trial.length < shortStep && scale.Apply(before)-mean < 1.5*v.Pool([][]float64{x}, surrogate.Deviations).Members[0].SD[0] {
		return nil
	}
	p.trial = &trial
	return x
}

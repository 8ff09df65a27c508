package cmaes

import (
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/host"
)

// progress follows one run. It looks at measured values only, and none of its
// tests depends on their units.
type progress struct {
	// best is the run's best measured individual, found idle generations ago.
	best *host.Individual
	idle int
	// latest holds the latest feasible values, and awaited the individuals
	// whose trials were under way when they were ranked.
	latest  []float64
	awaited []*host.Individual
	// spread is how far most of latest lie above the best value, or +Inf
	// while values are few.
	spread float64
}

// rounding is the share of a value below which a difference means nothing.
const rounding = 1e-12

func better(a, b *host.Individual) bool {
	return b == nil || a.Violation < b.Violation || a.Violation == b.Violation && a.Objectives[0] < b.Objectives[0]
}

func (p *progress) record(ranked []*host.Individual) {
	p.idle++
	before := len(p.latest)
	p.awaited = slices.DeleteFunc(append(p.awaited, ranked...), func(x *host.Individual) bool {
		if x.Measured && better(x, p.best) {
			p.best, p.idle = x, 0
		}
		// Beyond a corner of the box all values are the same, however wide the search is.
		if x.Measured && x.Violation == 0 && slices.ContainsFunc(x.X, func(u float64) bool { return 0 <= u && u <= 1 }) {
			p.latest = append(p.latest, x.Objectives[0])
		}
		return !x.Pending
	})
	window := max(2*len(ranked[0].X)+6, 2*(len(p.latest)-before))
	if p.spread = math.Inf(1); len(p.latest) >= window {
		p.latest = slices.Delete(p.latest, 0, len(p.latest)-window)
		p.spread = slices.Sorted(slices.Values(p.latest))[2*window/3] - p.best.Objectives[0]
	}
}

// stalled reports whether the run has converged, diverged or stopped improving.
// patience multiplies the usual number of generations that it may go without a gain.
func (p *progress) stalled(d *distribution, patience float64) bool {
	const resolution = 1e-13 // of the box
	if width := d.width(); !(width > resolution && width < 1e3) {
		return true
	}
	return float64(p.idle) > patience*float64(10+30*d.n/d.lambda) || len(p.latest) > 0 && p.spread <= rounding*math.Abs(p.best.Objectives[0])
}

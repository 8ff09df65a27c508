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
		if x.Measured && x.Violation == 0 {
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
func (p *progress) stalled(d *distribution) bool {
	const (
		resolution = 1e-13 // of the box
		rounding   = 1e-12 // of a value
	)
	if width := d.width(); !(width > resolution && width < 1e3) {
		return true
	}
	return p.idle > 3*(10+30*d.n/d.lambda) || len(p.latest) > 0 && p.spread <= rounding*math.Abs(p.best.Objectives[0])
}

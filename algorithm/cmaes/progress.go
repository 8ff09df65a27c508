package cmaes

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm/host"
)

// progress decides when a run is over. It looks at measured values only, and
// no test depends on their units.
type progress struct {
	// best holds the best feasible value of each generation that measured one.
	best []float64
}

func (p *progress) record(ranked []*host.Individual) {
	if i := slices.IndexFunc(ranked, func(x *host.Individual) bool { return x.Measured }); i >= 0 && ranked[i].Violation == 0 {
		p.best = append(p.best, ranked[i].Objectives[0])
	}
}

func (p *progress) stalled(d *distribution) bool {
	const (
		resolution = 1e-13 // of the box
		rounding   = 1e-14 // of a value
	)
	if width := d.width(); !(width > resolution && width < 1e3) {
		return true
	}
	window := 10 + 30*d.n/d.lambda
	if len(p.best) < window {
		return false
	}
	recent := p.best[len(p.best)-window:]
	if floats.Max(recent)-floats.Min(recent) <= rounding*math.Abs(recent[0]) {
		return true
	}
	// Stagnation: the typical value is no better than it was long ago.
	past := len(p.best) - max(4*window, len(p.best)/5)
	return past >= window && len(p.best)%10 == 0 && median(recent) >= median(p.best[past-window:past])
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

package sapeo

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

// Refinement is the [Proposer] of the model's optimum under the modelled
// constraints, within a trust region around the best measurement. It keeps
// about one deviation clear of each constraint, and so closes in on an optimum
// at their edge as fast as the model learns. Integers move once the region is
// wide enough for them; categories stay. It proposes nothing for several objectives.
//
// It searches a [kriging.Anisotropic] model of its own, not the loop's.
type Refinement struct {
	model     kriging.Anisotropic
	landscape landscape
	pace      pace
	center    []float64
	radius    float64
}

// The trust region is a cube, and these are its half-widths.
const firstRadius, leastRadius = 0.3, 1e-9

// Propose implements [Proposer].
func (r *Refinement) Propose(v *View) Proposal {
	l := &r.landscape
	if len(v.Last) > 0 && !v.Last[0].Measured || !l.watch(v) {
		return Proposal{}
	}
	r.moveRegion(r.pace.judge(v.Last))
	if r.radius < leastRadius || !r.pace.due() || !l.fit(&r.model) {
		return Proposal{}
	}
	// A random caution also gives another point after a trial that failed by chance.
	caution := 0.5 + 1.5*v.Rand.Float64()
	points := [][]float64{l.descend(slices.Clone(r.center), l.around(r.center, r.radius, false), caution)}
	if len(l.discretes) > 0 {
		points = append(points, l.descend(slices.Clone(r.center), l.around(r.center, r.radius, true), caution))
	}
	point := l.choose(points)
	if point == nil || floats.Distance(point, r.center, math.Inf(1)) < leastRadius/10 {
		r.radius /= 4
		r.pace.endTurn()
		return Proposal{}
	}
	return r.pace.offer(point, l.best)
}

// moveRegion centres the trust region on the best measurement, and sizes it by the latest step.
func (r *Refinement) moveRegion(last verdict) {
	best, step := r.landscape.best.X, r.pace.step
	switch {
	case r.center == nil:
		r.radius = firstRadius
	case last == better:
		r.radius = min(max(r.radius, 2*step), 1)
	case !slices.Equal(best, r.center): // found by another part of the search
		r.radius, r.pace.rest = max(r.radius, min(floats.Distance(best, r.center, math.Inf(1)), firstRadius)), 0
	case last == worse:
		r.radius = max(0.6*min(r.radius, 2*step), r.radius/4)
	}
	r.center = best
}

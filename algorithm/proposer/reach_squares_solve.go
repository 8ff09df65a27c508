package proposer

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

// solve is one descent of [Squares].
type solve struct {
	domain problems.Domain
	model  kriging.Squares
	// rough says that the residuals have errors, which short steps would magnify.
	rough bool
	// leads says that it goes on from the best point of all, whoever finds that.
	leads bool
	// held is a discrete axis that stays as it is, or −1.
	held int
	// began is the number of results before it.
	began int

	// center is its best point, and merits holds that point's merit after each main
	// trial, and after every few of the spares.
	center archive.Entry
	merits []float64
	spares int
	// radius is that of the trust region, as a share of the box.
	radius float64
	// hessian is that of Gauss and Newton at the latest fit, and empty before the first.
	hessian mat.SymDense
	// misses counts the failed steps in a row, and oversteps those that broke a constraint.
	misses, oversteps int
	// The points that precede the first step pass from queue to opening when they are
	// proposed. They and the trials that follow are kept until they are judged.
	queue, opening [][]float64
	trials         []attempt
	// scouting says that the opening only chooses where to begin. The steps along the axes follow.
	scouting bool
}

// attempt is a step of a descent, or if it has no rival a probe for the model's sake.
type attempt struct {
	step
	// spare marks one that was made for an idle worker, while another was under way.
	spare bool
}

func newSolve(domain problems.Domain, rough bool) *solve {
	const firstRadius = 0.16
	d := &solve{domain: domain, rough: rough, leads: true, held: -1, radius: firstRadius}
	for i := range domain.Ordered() {
		d.model.Zeros = append(d.model.Zeros, zeroOf(&domain.Axes[i]))
	}
	return d
}

// zeroOf returns where the variable would be zero, kept clear of the cube, or NaN
// if it changes sign or is on a logarithmic scale already.
func zeroOf(axis *problems.Axis) float64 {
	const fromSmallBound, fromZeroBound = 0.001, 0.1 // A variable that may be zero can well be so.
	clearance := fromSmallBound
	if axis.Min == 0 || axis.Max == 0 {
		clearance = fromZeroBound
	}
	zero := -axis.Min / (axis.Max - axis.Min)
	switch {
	case axis.Log || axis.Kind != problems.Real:
	case zero <= 0:
		return min(zero, -clearance)
	case zero >= 1:
		return max(zero, 1+clearance)
	}
	return math.NaN()
}

// room is the size of a variable at x, as a share of its range.
func (d *solve) room(x []float64, axis int) float64 {
	const usual = 0.25 // of one without a zero
	if zero := d.model.Zeros[axis]; !math.IsNaN(zero) {
		return min(math.Abs(x[axis]-zero), 1)
	}
	return usual
}

// stencil returns origin, and a short step from it along each ordered axis.
func (d *solve) stencil(origin []float64, random *rand.Rand) [][]float64 {
	const smooth, rough = 0.012, 0.3 // of a variable's size
	share := smooth
	if d.rough {
		share = rough
	}
	points := [][]float64{origin}
	for i := range d.domain.Ordered() {
		axis, point := &d.domain.Axes[i], slices.Clone(origin)
		point[i] += math.Copysign(share*d.room(origin, i), 0.5-origin[i])
		if axis.Snap(point[i]) == axis.Snap(origin[i]) {
			point[i] = axis.Mutate(origin[i], random)
		}
		if i != d.held {
			points = append(points, point)
		}
	}
	return points
}

// advance takes in the results, of which best is the best, and returns the next
// point to measure. Without one, the descent is done or waits for results.
func (d *solve) advance(s *Search, v *View, best archive.Entry) (point []float64, done bool) {
	if point := d.dequeue(v); point != nil {
		return point, false
	}
	d.opening = slices.DeleteFunc(d.opening, func(u []float64) bool {
		point, _ := v.Snap(u)
		return d.takeIn(v, attempt{step: step{point: point}, spare: true})
	})
	d.trials = slices.DeleteFunc(d.trials, func(a attempt) bool { return d.takeIn(v, a) })
	if d.leads && improves(best, d.center) {
		d.center = best
	}
	if len(d.opening) > 0 {
		return nil, false
	}
	if d.center.X == nil || d.stalled(best) || d.tired() || d.retraces(best) {
		return nil, true
	}
	if d.scouting {
		d.scouting, d.queue = false, d.stencil(d.center.X, v.Rand)[1:]
		return d.advance(s, v, best)
	}
	a, found := d.choose(s, v, best)
	if !found {
		return nil, !a.spare
	}
	// The loop snaps the point once more, which may round it.
	point = a.point
	a.point, _ = v.Snap(point)
	d.trials = append(d.trials, a)
	return point, false
}

// dequeue returns the next point of the opening that needs a trial, or nil.
func (d *solve) dequeue(v *View) []float64 {
	for len(d.queue) > 0 {
		point := d.queue[0]
		d.queue, d.opening = d.queue[1:], append(d.opening, point)
		if _, isNew := v.Snap(point); isNew {
			return point
		}
	}
	return nil
}

// takeIn judges an attempt, and reports whether it is over.
func (d *solve) takeIn(v *View, a attempt) (over bool) {
	const sparesPerTrial = 3 // are worth as much as a main one
	result, arrived := v.result(a.point)
	if !arrived {
		return v.Measured.PendingAt(a.point) == 0
	}
	result = alone(result, d.model.Objective)
	won := improves(result, d.center)
	if a.rival.X != nil && (won || !a.spare) {
		d.resize(a.step, result)
	}
	if won {
		if d.center.Violation() > 0 && result.Violation() == 0 {
			d.merits = nil
		}
		d.center = result
	}
	if a.spare && !d.hessian.IsEmpty() {
		d.spares++
	}
	if !a.spare || d.spares == sparesPerTrial {
		d.spares %= sparesPerTrial
		d.merits = append(d.merits, merit(d.center))
	}
	return true
}

// resize fits the trust region to the share of the promised gain that a step has
// delivered. A failed step has taught the model its curvature, so it shrinks little.
func (d *solve) resize(trial step, result archive.Entry) {
	const (
		good, fair, awful = 0.6, 0.1, -25 // shares of the promise
		// The new radius, in lengths of the step, and its least share of the old one.
		afterGood, afterFair, afterOverstep, afterMiss, afterAwful = 1.7, 1.1, 0.8, 0.7, 0.45
		keptAfterGain, keptAfterMiss                               = 0.5, 0.3
	)
	factor, kept := afterMiss, keptAfterMiss
	misses, oversteps := d.misses+1, 0
	switch share := trial.gain(result) / trial.promise; {
	case share > fair && trial.rival.Violation() == 0 && result.Violation() > 0:
		factor, misses, oversteps = afterOverstep, d.misses, d.oversteps+1
	case share > good:
		factor, kept, misses = afterGood, keptAfterGain, 0
	case share > fair:
		factor, kept, misses = afterFair, keptAfterGain, 0
	case share < awful:
		factor = afterAwful
	}
	d.misses, d.oversteps = misses, oversteps
	d.radius = min(max(factor*trial.length, kept*d.radius), 1)
}

// stalled reports whether the latest trials have gained next to nothing, or too
// little to catch up with the best point.
func (d *solve) stalled(best archive.Entry) bool {
	const (
		rounds         = 2.5 // of as many trials as the slopes take
		ofMerit, ofLag = 1e-5, 0.1
	)
	last := len(d.merits) - 1
	first := last - int(rounds*float64(d.domain.Ordered()+1))
	return first >= 0 && d.merits[first]-d.merits[last] <= max(ofMerit*d.merits[last], ofLag*d.lag(best))
}

// lag is how far the centre's merit is behind that of the best point.
func (d *solve) lag(best archive.Entry) float64 {
	if d.center.Violation() > 0 {
		return d.center.Violation() - best.Violation()
	}
	return d.center.Objectives[0] - best.Objectives[0]
}

// tired reports whether it has gone on for so long that the other parts deserve a turn.
func (d *solve) tired() bool {
	const rounds = 20
	return len(d.merits) > rounds*(d.domain.Ordered()+1)
}

// retraces reports whether it has come close to a better point, which another descent has found already.
func (d *solve) retraces(best archive.Entry) bool {
	const near = 0.1 // of each variable's size
	if !best.Better(d.center) || discreteHash(d.domain, best.X) != discreteHash(d.domain, d.center.X) {
		return false
	}
	for a := range d.domain.Ordered() {
		if math.Abs(best.X[a]-d.center.X[a]) > near*d.room(best.X, a) {
			return false
		}
	}
	return true
}

package sapeo

import (
	"slices"

	"github.com/sapeo-go/sapeo/surrogate"
)

// The solver's steps from a new start, and after a small change to its problem.
const firstSteps, furtherSteps = 15, 3

// box is the part of the unit cube in which a search may move.
type box struct{ lower, upper []float64 }

// around returns the box that reaches radius from point along every real
// variable, and along every ordered one if relax is set.
func (l *landscape) around(point []float64, radius float64, relax bool) box {
	b := box{slices.Clone(point), slices.Clone(point)}
	for i, u := range point {
		b.lower[i], b.upper[i] = max(u-radius, 0), min(u+radius, 1)
	}
	for _, d := range l.discretes {
		if relax && d.ordered() {
			b.lower[d.from], b.upper[d.from] = d.coordinate(d.get(b.lower)), d.coordinate(d.get(b.upper))
		} else {
			b.pin(d, point)
		}
	}
	return b
}

func (b box) pin(d discrete, point []float64) {
	copy(b.lower[d.from:d.to], point[d.from:])
	copy(b.upper[d.from:d.to], point[d.from:])
}

// descend moves point to a local optimum of the model within b, which it uses
// up. Ordered variables move as if real, and are then rounded one by one while
// the others adjust. The point keeps caution deviations clear of each constraint.
func (l *landscape) descend(point []float64, b box, caution float64) []float64 {
	const mostBranches = 8 // beyond them, rounding is to the nearest
	l.margins, l.border = append(l.margins[:0], l.levels...), l.view.hazards.BorderNear(point)
	l.solver.Minimize(l.excesses, point, b.lower, b.upper, firstSteps)
	branches := 0
	for _, i := range l.view.Rand.Perm(len(l.discretes)) {
		d := l.discretes[i]
		near, far := d.beside(point)
		if d.set(point, near); near != far && branches < mostBranches {
			l.branch(point, b, d, far)
			branches++
		}
		b.pin(d, point)
	}
	// The deviations change as the point moves, so this is done twice.
	for range 2 {
		l.posterior.Predict(&l.prediction, [][]float64{point}, surrogate.Deviations)
		for k := 1; k < len(l.levels); k++ {
			l.margins[k] = l.levels[k] - caution*l.prediction.SD[k][0]
		}
		l.solver.Minimize(l.excesses, point, b.lower, b.upper, furtherSteps)
	}
	return point
}

// branch tries d at its value in point and at another, and leaves the better outcome in point.
func (l *landscape) branch(point []float64, b box, d discrete, value float64) {
	branches := [][]float64{point, slices.Clone(point)}
	d.set(branches[1], value)
	for _, branch := range branches {
		b.pin(d, branch)
		l.solver.Minimize(l.excesses, branch, b.lower, b.upper, furtherSteps)
	}
	if promise := l.promise(branches); promise[1] > promise[0] {
		copy(point, branches[1])
	}
}

// excesses are the functions that the solver sees: each mean less its margin.
func (l *landscape) excesses(points [][]float64) [][]float64 {
	l.posterior.Predict(&l.prediction, points, surrogate.Means)
	for k, means := range l.prediction.Mean {
		for j := range means {
			means[j] -= l.margins[k]
		}
	}
	l.values = append(l.values[:0], l.prediction.Mean...)
	if l.border != nil {
		l.beyond = l.beyond[:0]
		for _, point := range points {
			l.beyond = append(l.beyond, l.border.Beyond(point))
		}
		l.values = append(l.values, l.beyond)
	}
	return l.values
}

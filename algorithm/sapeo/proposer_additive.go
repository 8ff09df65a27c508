package sapeo

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/sapeo/internal/linesearch"
)

// Additive is the [Proposer] for an objective that is a sum of one term per
// variable. Such a problem is n searches along a line, which find global optima
// that are out of reach in n dimensions at once.
//
// It opens a run with a step along each axis, a good start for any model, and
// pays one evaluation more for all steps together. Unless their effects add up
// to within rounding, now and in later checks, it proposes nothing. It is meant
// for one objective of real variables, without noise or constraints.
type Additive struct {
	opened bool
	// lines is empty unless the objective is taken to be additive.
	lines []linesearch.Line
	// value is the objective where every line is at its best.
	value float64

	pending []probe
	// probes counts all of them. improved is their number at the last gain, and
	// nextCheck at the next check of additivity.
	probes, improved, nextCheck int
	failures, streak, turn      int
}

// probe is a trial along one line, or a check of additivity.
type probe struct {
	individual *host.Individual
	axis       int // −1 for a check
	// expected is the value if the line were level, or that of a check.
	expected float64
}

// Open implements [Opener].
func (a *Additive) Open(setup host.Setup) [][]float64 {
	origin := setup.Origin()
	if setup.Measured.Len() > len(origin)+1 {
		return nil // a warm start has paid for a model already
	}
	points, all := [][]float64{origin}, slices.Clone(origin)
	for i, u := range origin {
		step := 0.2 * (0.75 + setup.Rand.Float64()/2)
		if u+step > 1 || u-step >= 0 && setup.Rand.IntN(2) == 0 {
			step = -step
		}
		point := slices.Clone(origin)
		point[i], all[i] = u+step, u+step
		points = append(points, point)
	}
	return append(points, all)
}

// Propose implements [Proposer].
func (a *Additive) Propose(v *View) Proposal {
	if !a.opened {
		a.begin(v.Last)
	} else if last := len(a.pending) - 1; last >= 0 && a.pending[last].individual == nil {
		a.pending[last].individual = v.Last[0]
	}
	best := a.best()
	a.pending = slices.DeleteFunc(a.pending, a.collect)
	if len(a.lines) == 0 && len(best) > 0 && a.probes > 2*len(best) {
		// The probes crowd on a few lines, and would fill the model's sample to no use.
		return Proposal{Forget: true, Move: &host.Move{Center: best}}
	}

	// Ending a generation now and then keeps the model's sample small.
	const longestStreak = 32
	if a.streak++; a.streak > longestStreak || a.probes-a.improved >= a.patience() {
		a.streak = 0
		return Proposal{}
	}
	x, next := a.next(v)
	if x == nil {
		a.streak = 0
		return Proposal{}
	}
	a.probes++
	a.pending = append(a.pending, next)
	return Proposal{Points: [][]float64{x}, Measure: true, Again: true}
}

// best returns the point at which every line is at its best.
func (a *Additive) best() []float64 {
	x := make([]float64, len(a.lines))
	for i := range x {
		x[i] = a.lines[i].Best
	}
	return x
}

func (a *Additive) rugged() bool {
	return slices.ContainsFunc(a.lines, func(l linesearch.Line) bool { return l.Rugged })
}

// patience is the number of probes without a gain after which the host gets all
// evaluations.
func (a *Additive) patience() int {
	if a.rugged() {
		return 120 * len(a.lines)
	}
	return 15 * len(a.lines)
}

// begin takes in the opening, once all of it is measured.
func (a *Additive) begin(opening []*host.Individual) {
	n := len(opening) - 2
	a.opened = !slices.ContainsFunc(opening, func(x *host.Individual) bool { return !x.Measured })
	if !a.opened || n < 1 || opening[0].Violation > 0 {
		return
	}
	origin := opening[0]
	check := probe{individual: opening[n+1], axis: -1, expected: origin.Objectives[0]}
	a.value, a.lines = origin.Objectives[0], make([]linesearch.Line, n)
	for i, step := range opening[1 : n+1] {
		effect := step.Objectives[0] - origin.Objectives[0]
		check.expected += effect
		if a.lines[i].Add(origin.X[i], 0); step.Violation == 0 {
			a.value += a.lines[i].Add(step.X[i], effect)
		}
	}
	if !math.IsInf(check.expected, 1) {
		a.collect(check)
	}
}

// collect takes in the result of p, and reports whether it had one.
func (a *Additive) collect(p probe) bool {
	if len(a.lines) == 0 || !p.individual.Measured {
		return len(a.lines) == 0
	}
	measured := p.individual.Objectives[0]
	switch {
	case p.individual.Violation > 0:
		// More than the odd failure means a failing region, which couples the variables.
		if a.failures++; a.failures > 3+a.probes/5 {
			a.lines = nil
		}
	case p.axis < 0:
		a.judge(measured, p.expected)
	case a.lines[p.axis].Add(p.individual.X[p.axis], measured-p.expected) < 0:
		if a.improved = a.probes; a.value == p.expected {
			a.value = measured // free of the rounding errors so far
		} else {
			a.value += measured - p.expected
		}
	}
	return true
}

// judge drops the lines unless a check gave what additivity foretold.
func (a *Additive) judge(measured, expected float64) {
	var relief float64
	for _, l := range a.lines {
		relief += l.Relief
	}
	if relief == 0 || !(math.Abs(measured-expected) < 1e-9*relief+1e-14*math.Abs(expected)) {
		a.lines = nil
	}
	a.nextCheck = a.probes + 10 + 4*len(a.lines)
}

// next returns the next point to measure, or nil if there is none now.
func (a *Additive) next(v *View) ([]float64, probe) {
	if i := slices.IndexFunc(a.lines, func(l linesearch.Line) bool { return len(l.Samples) < 2 }); i >= 0 {
		return a.along(v, i, v.Rand.Float64())
	}
	if a.probes >= a.nextCheck {
		return a.check(v)
	}
	// Polish where that promises most, but mainly explore once a line is rugged.
	n := len(a.lines)
	if a.probes%3 == 0 || !a.rugged() {
		places, gains := make([]float64, n), make([]float64, n)
		for i := range a.lines {
			places[i], gains[i] = a.lines[i].Polish()
		}
		for i := floats.MaxIdx(gains); gains[i] > 1e-14*math.Abs(a.value); i = floats.MaxIdx(gains) {
			if x, p := a.along(v, i, places[i]); x != nil {
				return x, p
			}
			gains[i] = 0
		}
	}
	for range n {
		a.turn = (a.turn + 1) % n
		if x, p := a.along(v, a.turn, a.lines[a.turn].Explore()); x != nil {
			return x, p
		}
	}
	return nil, probe{}
}

func (a *Additive) busy(axis int) bool {
	return slices.ContainsFunc(a.pending, func(p probe) bool { return p.axis == axis })
}

// along returns the best point moved along one axis, or nil if that line awaits
// a result or the point is known.
func (a *Additive) along(v *View, axis int, at float64) ([]float64, probe) {
	if a.busy(axis) {
		return nil, probe{}
	}
	x := a.best()
	// Where a trial has failed, try a place just beside it.
	for beside := 0.0; beside < 1e-5*float64(a.failures+1); beside += 1e-5 {
		x[axis] = at + beside*(a.lines[axis].Best-at)
		if _, isNew := v.Snap(x); isNew {
			return x, probe{axis: axis, expected: a.value}
		}
	}
	return nil, probe{}
}

// check combines known places from all lines, whose value additivity foretells.
func (a *Additive) check(v *View) ([]float64, probe) {
	x := make([]float64, len(a.lines))
	for try := 0; try < 20 && !a.busy(-1); try++ {
		var height float64
		for i, l := range a.lines {
			known := l.Samples[v.Rand.IntN(len(l.Samples))]
			x[i], height = known.At, height+known.Height
		}
		if _, isNew := v.Snap(x); isNew {
			return x, probe{axis: -1, expected: a.value + height}
		}
	}
	if !a.busy(-1) {
		a.nextCheck = a.probes + len(a.lines) // all are known, as with one variable
	}
	return nil, probe{}
}

package proposer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/proposer/internal/linesearch"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate"
)

// Additive is the [Proposer] for an objective that is a sum of one term per
// variable. Such a problem is n searches along a line, which find global optima
// that are out of reach in n dimensions at once.
//
// It opens a run with a step along each axis, and pays one evaluation more for
// all steps together. Unless their effects add up to within rounding, now and in
// later checks, it proposes nothing. It also gives way once a constraint stands
// between it and a better value.
type Additive struct {
	// opening is nil once its results are taken in.
	opening [][]float64
	// sum is nil unless the objective is taken to be additive. It knows the first seen results.
	sum  *linesearch.Sum
	seen int

	// probes counts its points, and nextCheck is their number at the next check of additivity.
	probes, nextCheck      int
	failures, streak, turn int
}

// Check implements [Checker].
func (*Additive) Check(task problems.Task, _ host.Host, _ surrogate.Model) error {
	return oneObjective(task, "a search along each axis")
}

// Open implements [Opener]. It carries on with an opening that the results begin with.
func (a *Additive) Open(setup host.Setup, domain problems.Domain) [][]float64 {
	origin, all := openingOf(setup.Measured)
	if origin == nil {
		if paidFor(setup) {
			return nil
		}
		origin = setup.Origin()
		all = slices.Clone(origin)
	}
	points := append(axisSteps(origin, all, setup, domain), all)
	coupled := func(u []float64) bool { return !domain.Allows(u) || domain.AbsentAxes(u) != nil }
	if slices.ContainsFunc(points, coupled) {
		return points[:len(points)-1]
	}
	a.opening = points
	return a.opening
}

// openingOf returns the first entry's point, and that with the steps of the next
// entries, provided that each of those moves along one axis.
func openingOf(measured *archive.Archive) (origin, all []float64) {
	if measured.Len() < 2 || measured.At(0).Outside {
		return nil, nil
	}
	origin = measured.At(0).X
	all = slices.Clone(origin)
	for index := 1; index < min(measured.Len(), len(origin)+1); index++ {
		entry, moved := measured.At(index), 0
		for i, u := range entry.X {
			if math.Abs(u-origin[i]) > linesearch.SamePlace {
				all[i] = u
				moved++
			}
		}
		if moved > 1 || entry.Outside {
			return nil, nil
		}
	}
	return origin, all
}

// Propose implements [Proposer].
func (a *Additive) Propose(v *View) Proposal {
	const longestStreak = 32 // Ending a generation now and then keeps the model's sample small.
	if a.opening != nil {
		a.begin(v)
	}
	if a.sum == nil {
		return Proposal{}
	}
	for ; a.seen < v.Measured.Len(); a.seen++ {
		if !a.takeIn(v.Measured.At(a.seen)) {
			return a.giveWay()
		}
	}
	var point []float64
	if a.streak < longestStreak && a.sum.Stall < a.patience() {
		point = a.next(v)
	}
	if point == nil {
		a.streak = 0
		return Proposal{}
	}
	a.probes++
	a.streak++
	return measure(point)
}

// begin takes in the opening, once all of it is measured.
func (a *Additive) begin(v *View) {
	var entries []archive.Entry
	for _, u := range a.opening {
		point, _ := v.Snap(u)
		entry, arrived := v.result(point)
		if !arrived {
			return
		}
		entries = append(entries, entry)
	}
	a.opening = nil
	if entries[0].Failed || entries[0].Violation() > 0 {
		return
	}
	a.sum = linesearch.NewSum(entries[0].X, entries[0].Objectives[0])
	for _, entry := range entries[1:] {
		if !a.takeIn(entry) {
			a.sum = nil
			return
		}
	}
	if !slices.ContainsFunc(entries, func(e archive.Entry) bool { return e.Failed }) {
		a.putOffCheck()
	}
}

// takeIn reports whether the objective can still be searched line by line.
func (a *Additive) takeIn(entry archive.Entry) bool {
	switch {
	case entry.Outside || !a.sum.Covers(entry.X):
		return true
	case entry.Failed:
		// More than the odd failure means a failing region, which couples the variables.
		a.failures++
		return a.failures <= 3+a.probes/5
	case entry.Violation() > 0 && entry.Objectives[0] < a.sum.Least:
		return false
	}
	return a.sum.Add(entry.X, entry.Objectives[0])
}

func (a *Additive) giveWay() (proposal Proposal) {
	if best := a.sum.Best(); a.probes > 2*len(best) {
		// The probes crowd on a few lines, and would fill the model's sample to no use.
		proposal = Proposal{Forget: true, Move: &host.Move{Center: best}}
	}
	a.sum = nil
	return proposal
}

func (a *Additive) rugged() bool {
	return slices.ContainsFunc(a.sum.Lines, func(l linesearch.Line) bool { return l.Rugged })
}

// patience is the number of samples without a gain after which the host gets all evaluations.
func (a *Additive) patience() int {
	const perSmoothLine, perRuggedLine = 15, 120
	if a.rugged() {
		return perRuggedLine * len(a.sum.Lines)
	}
	return perSmoothLine * len(a.sum.Lines)
}

func (a *Additive) putOffCheck() { a.nextCheck = a.probes + 10 + 4*len(a.sum.Lines) }

// next returns the next point to measure, or nil if there is none now.
func (a *Additive) next(v *View) []float64 {
	lines := a.sum.Lines
	if point, isNew := v.Snap(a.sum.Best()); isNew && a.sum.Blurred() {
		return point
	}
	for i := range lines {
		if len(lines[i].Samples) < 2 {
			if point := a.along(v, i, v.Rand.Float64()); point != nil {
				return point
			}
		}
	}
	if a.probes >= a.nextCheck {
		a.putOffCheck()
		if point := a.check(v); point != nil {
			return point
		}
	}
	// Polish where that promises most, but mainly explore once a line is rugged.
	if a.probes%3 == 0 || !a.rugged() {
		if point := a.polish(v); point != nil {
			return point
		}
	}
	for range lines {
		a.turn = (a.turn + 1) % len(lines)
		if point := a.along(v, a.turn, lines[a.turn].Explore()); point != nil {
			return point
		}
		if point := a.along(v, a.turn, a.untried(v, a.turn)); point != nil {
			return point
		}
	}
	return nil
}

func (a *Additive) polish(v *View) []float64 {
	lines := a.sum.Lines
	places, gains := make([]float64, len(lines)), make([]float64, len(lines))
	for i := range lines {
		if i < v.Domain.Ordered() {
			places[i], gains[i] = lines[i].Polish()
		} else { // The choices so far show what another can gain.
			places[i], gains[i] = a.untried(v, i), lines[i].Relief
		}
	}
	for i := floats.MaxIdx(gains); gains[i] > a.sum.Resolution(); i = floats.MaxIdx(gains) {
		if point := a.along(v, i, places[i]); point != nil {
			return point
		}
		gains[i] = 0
	}
	return nil
}

// untried looks for a value of a discrete axis that its line lacks. If it finds none it returns the best.
func (a *Additive) untried(v *View, i int) float64 {
	const tries = 30
	axis, line := &v.Domain.Axes[i], &a.sum.Lines[i]
	for try := 0; try < tries && axis.Kind != problems.Real; try++ {
		if u := axis.Mutate(line.Best, v.Rand); line.Find(u) < 0 {
			return u
		}
	}
	return line.Best
}

// along returns the best point moved along one axis, or nil if that line awaits
// a result or knows the place.
func (a *Additive) along(v *View, i int, at float64) []float64 {
	const nudge = 1e-5 // away from a place where a trial has failed
	line, x := &a.sum.Lines[i], a.sum.Best()
	if slices.ContainsFunc(v.Measured.Pending(), func(r archive.Request) bool { return line.Find(r.X[i]) < 0 && a.sum.Covers(r.X) }) {
		return nil
	}
	for try := range a.failures + 1 {
		x[i] = at + nudge*float64(try)*(line.Best-at)
		point, isNew := v.Snap(x)
		if line.Find(point[i]) >= 0 || !v.Domain.Allows(x) {
			break
		}
		if isNew {
			return point
		}
	}
	return nil
}

// check combines known places from all lines, whose value additivity foretells.
func (a *Additive) check(v *View) []float64 {
	const tries = 20
	x := make([]float64, len(a.sum.Lines))
	for range tries {
		for i, line := range a.sum.Lines {
			x[i] = line.Samples[v.Rand.IntN(len(line.Samples))].At
		}
		if point, isNew := v.Snap(x); isNew && v.Domain.Allows(x) {
			return point
		}
	}
	return nil
}

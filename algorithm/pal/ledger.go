package pal

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/penalty"
)

// A ledger is what is known of a table, whichever rule is in charge.
type ledger struct {
	Config
	inputs           *inputs
	rows, objectives int

	values     []float64 // the latest of each row and output; NaN if unknown
	known      []int     // the rows with any value, in the order first told
	history    []reading // every complete measurement, in order
	spent      []int     // the rows measured or failed, in order
	failed     []bool
	complete   []bool
	infeasible []bool // known to miss a limit, so that nothing more of it is needed
	pending    []int
	isPending  []bool

	// front is the Pareto set of the feasible measured rows, in table order. Until the ledger
	// settles, it also holds the rows that have come since, and is nil if one has gone.
	front []int
	queue []int // the unmeasured rows that come first in the start order
}

type reading struct {
	row    int
	values []float64
}

// outputs counts the objectives and the constraints, which follow them.
func (l *ledger) outputs() int { return l.objectives + l.Constraints }

// reading returns a row's outputs, and value its objectives.
func (l *ledger) reading(row int) []float64 { return l.values[row*l.outputs() : (row+1)*l.outputs()] }
func (l *ledger) value(row int) []float64   { return l.reading(row)[:l.objectives] }

// isOpen reports whether measuring a row could still change the answer.
func (l *ledger) isOpen(row int) bool {
	return !l.complete[row] && !l.failed[row] && !l.infeasible[row]
}

func (l *ledger) record(row int, values []float64, failed bool) {
	wasAsked := l.isPending[row]
	if wasAsked {
		l.pending, l.isPending[row] = slices.DeleteFunc(l.pending, func(other int) bool { return other == row }), false
	}
	if l.complete[row] { // its defeat of other rows is withdrawn with it
		l.complete[row], l.front = false, nil
	}
	if failed {
		l.failed[row], l.spent = true, append(l.spent, row)
		return
	}
	wasKnown := anyKnown(l.reading(row))
	for j, v := range values {
		if !math.IsNaN(v) {
			l.reading(row)[j] = v
		}
	}
	if !wasKnown && anyKnown(values) {
		l.known = append(l.known, row)
	}
	l.infeasible[row] = slices.ContainsFunc(l.reading(row)[l.objectives:], func(excess float64) bool { return excess > 0 })
	if floats.HasNaN(l.reading(row)) {
		if wasAsked && l.infeasible[row] {
			l.spent = append(l.spent, row)
		}
		return
	}
	l.complete[row], l.failed[row] = true, false
	l.history, l.spent = append(l.history, reading{row, slices.Clone(l.value(row))}), append(l.spent, row)
	if l.front != nil && !l.infeasible[row] {
		l.front = append(l.front, row)
	}
}

func anyKnown(values []float64) bool {
	return slices.ContainsFunc(values, func(v float64) bool { return !math.IsNaN(v) })
}

// settle fails the rows whose values are a program's way to say "failed", and
// finds the front.
func (l *ledger) settle() {
	for j := range l.outputs() {
		rows, values := l.column(j)
		isPenalty := penalty.Among(values)
		for i, row := range rows {
			if isPenalty(values[i]) {
				l.failed[row], l.complete[row], l.front = true, false, nil
			}
		}
	}
	if l.front == nil {
		l.front = l.knownRows(func(row int) bool { return l.complete[row] && !l.infeasible[row] })
	}
	l.front = nonDominated(l.front, l.value)
	slices.Sort(l.front)
}

// measured returns the rows that have all their values, in table order.
func (l *ledger) measured() []int {
	return l.knownRows(func(row int) bool { return l.complete[row] })
}

func (l *ledger) knownRows(keep func(row int) bool) []int {
	rows := list.Filter(l.known, func(row int) bool { return !l.failed[row] && keep(row) })
	slices.Sort(rows)
	return rows
}

// column returns the rows that have a value of output j, and those values.
func (l *ledger) column(j int) (rows []int, values []float64) {
	rows = l.knownRows(func(row int) bool { return !math.IsNaN(l.reading(row)[j]) })
	return rows, l.valuesOf(rows, j)
}

// unmeasured returns the open rows, pending ones included.
func (l *ledger) unmeasured() []int {
	rows := make([]int, 0, l.rows)
	for row := range l.rows {
		if l.isOpen(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

// valuesOf returns output j of the rows.
func (l *ledger) valuesOf(rows []int, j int) []float64 {
	return list.Map(rows, func(row int) float64 { return l.reading(row)[j] })
}

// spans returns the range of each objective over the rows known to be feasible.
func (l *ledger) spans() []float64 {
	spans := make([]float64, l.objectives)
	feasible := l.knownRows(func(row int) bool { return !l.infeasible[row] && !floats.HasNaN(l.reading(row)[l.objectives:]) })
	for j := range spans {
		if values := slices.DeleteFunc(l.valuesOf(feasible, j), math.IsNaN); len(values) > 0 {
			spans[j] = slices.Max(values) - slices.Min(values)
		}
	}
	return spans
}

// tolerances returns ε in the objectives' units.
func (l *ledger) tolerances() []float64 {
	tolerances := l.spans()
	for j, span := range tolerances {
		tolerances[j] = l.Epsilon[j].over(span)
	}
	return tolerances
}

// The random orders of the rows. Positive ones are drawn anew for each step.
const (
	startOrder  = 0
	tuningOrder = -1
)

// lot is a row's place in one of the random orders that the seed fixes.
func (l *ledger) lot(row, order int) uint64 {
	var source rand.PCG
	source.Seed(l.Seed, uint64(row)+uint64(order)<<32)
	source.Uint64() // the first draws of neighbouring seeds are related
	return source.Uint64()
}

// sample returns, in table order, the size rows that come first in a random
// order. One more row seldom changes it.
func (l *ledger) sample(rows []int, size, order int) []int {
	if len(rows) <= size {
		return rows
	}
	return lowestRows(rows, size, func(i int) float64 { return float64(l.lot(rows[i], order)) })
}

// lowestRows returns, in table order, the size rows of least key.
func lowestRows(rows []int, size int, key func(i int) float64) []int {
	order := count(len(rows))
	keys, size := list.Map(order, key), min(size, len(rows))
	partition(order, size, func(i int) float64 { return keys[i] })
	chosen := list.Map(order[:size], func(i int) int { return rows[i] })
	slices.Sort(chosen)
	return chosen
}

// best returns the row of greatest score among those not pending, or −1.
// Ties go to the seed's random order.
func (l *ledger) best(rows []int, score func(i int) float64) int {
	best, highest := -1, 0.0
	for i, row := range rows {
		if l.isPending[row] {
			continue
		}
		if s := score(i); best < 0 || s > highest || s == highest && l.lot(row, startOrder) < l.lot(best, startOrder) {
			best, highest = row, s
		}
	}
	return best
}

// randomRow returns the first free row of the seed's random order, or −1.
func (l *ledger) randomRow() int {
	isFree := func(row int) bool { return !l.isPending[row] && l.isOpen(row) }
	if !slices.ContainsFunc(l.queue, isFree) {
		l.queue = l.sample(l.unmeasured(), 2*len(l.pending)+1024, startOrder)
		slices.SortFunc(l.queue, func(a, b int) int { return cmp.Compare(l.lot(a, startOrder), l.lot(b, startOrder)) })
	}
	if i := slices.IndexFunc(l.queue, isFree); i >= 0 {
		return l.queue[i]
	}
	return -1
}

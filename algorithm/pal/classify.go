package pal

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Class is what a rule has decided about a row.
type Class uint8

// The classes. Undecided and accepted rows are live.
const (
	Undecided Class = iota
	Accepted
	Discarded
	Failed     // its measurement gave no value, so it is out of the table
	Infeasible // it was measured, and misses a limit
)

func (c Class) live() bool { return c == Undecided || c == Accepted }

// Rectangles hold the plausible values of each row, one row after another.
// Objectives are minimised, so Lo is the optimistic corner and Up the pessimistic.
type Rectangles struct {
	Objectives int
	Lo, Up     []float64
}

func (r Rectangles) lo(row int) []float64 { return r.Lo[row*r.Objectives : (row+1)*r.Objectives] }
func (r Rectangles) up(row int) []float64 { return r.Up[row*r.Objectives : (row+1)*r.Objectives] }

// Width returns the length of the diagonal of a row's rectangle.
func (r Rectangles) Width(row int) float64 { return floats.Distance(r.up(row), r.lo(row), 2) }

// Classify decides undecided rows by the rule, which must be PAL, EpsilonPAL or
// Safe. For n rows and two objectives it takes O(n log n) time. With more, each
// of its n queries searches a k-d tree.
func (r Rule) Classify(classes []Class, rectangles Rectangles, epsilon []float64) error {
	m := rectangles.Objectives
	switch {
	case !r.classifies():
		return fmt.Errorf("rule %v does not classify rectangles", r)
	case m < 1 || len(epsilon) != m || len(rectangles.Lo) != m*len(classes) || len(rectangles.Up) != m*len(classes):
		return fmt.Errorf("%d rows need %d tolerances and %d coordinates in each list of corners", len(classes), m, m*len(classes))
	case floats.HasNaN(rectangles.Lo) || floats.HasNaN(rectangles.Up) || floats.HasNaN(epsilon):
		return fmt.Errorf("rule %v cannot classify NaN", r)
	}
	r.classify(classes, rectangles, epsilon, rectangles.Width)
	return nil
}

func (r Rule) classify(classes []Class, rectangles Rectangles, epsilon []float64, width func(row int) float64) {
	c := classifier{Rectangles: rectangles, classes: classes, epsilon: epsilon, point: make([]float64, len(epsilon))}
	switch r {
	case PAL:
		c.epsilon = floats.ScaleTo(make([]float64, len(epsilon)), 2, epsilon)
		c.inOrder()
	case EpsilonPAL:
		c.discardByAccepted()
		c.discardByPessimisticFront()
		c.acceptWidest(width)
	default:
		c.discardByPessimisticFront()
		c.acceptUnblocked()
	}
}

type classifier struct {
	Rectangles
	classes        []Class
	epsilon, point []float64
}

// rowsOf returns the rows that are in one of the wanted classes.
func rowsOf[C comparable](classes []C, wanted ...C) (rows []int) {
	for row, class := range classes {
		if slices.Contains(wanted, class) {
			rows = append(rows, row)
		}
	}
	return rows
}

func (c *classifier) tree(corner func(row int) []float64, of ...Class) *cornerTree {
	return newCornerTree(rowsOf(c.classes, of...), len(c.classes), c.Objectives, corner)
}

// blocked reports whether another row may be ε better: Lo′ ⪯ Up − ε.
func (c *classifier) blocked(optimistic *cornerTree, row int, strict bool) bool {
	return optimistic.find(query{floats.SubTo(c.point, c.up(row), c.epsilon), row, strict}) >= 0
}

// covered reports whether another row is surely at most ε worse: Up′ ⪯ Lo + ε.
func (c *classifier) covered(pessimistic *cornerTree, row int) bool {
	return pessimistic.find(query{floats.AddTo(c.point, c.lo(row), c.epsilon), row, false}) >= 0
}

// inOrder is the rule of 2013. Each decision applies before the next row is
// looked at, or close rows would discard each other.
func (c *classifier) inOrder() {
	optimistic, pessimistic := c.tree(c.lo, Undecided, Accepted), c.tree(c.up, Undecided, Accepted)
	for _, row := range rowsOf(c.classes, Undecided) {
		if !c.blocked(optimistic, row, false) {
			c.classes[row] = Accepted
		} else if c.covered(pessimistic, row) {
			c.classes[row] = Discarded
			optimistic.remove(row)
			pessimistic.remove(row)
		}
	}
}

func (c *classifier) discardByAccepted() {
	accepted := c.tree(c.up, Accepted)
	for _, row := range rowsOf(c.classes, Undecided) {
		if c.covered(accepted, row) {
			c.classes[row] = Discarded
		}
	}
}

// discardByPessimisticFront discards the rows outside the front of the
// pessimistic corners that it covers. Whatever a live row covers, some member
// of that front covers too, so the front need not be built.
func (c *classifier) discardByPessimisticFront() {
	pessimistic := c.tree(c.up, Undecided, Accepted)
	for _, row := range rowsOf(c.classes, Undecided) {
		if c.covered(pessimistic, row) && pessimistic.find(query{c.up(row), row, true}) >= 0 {
			c.classes[row] = Discarded
		}
	}
}

func (c *classifier) acceptUnblocked() {
	optimistic := c.tree(c.lo, Undecided, Accepted)
	for _, row := range rowsOf(c.classes, Undecided) {
		if !c.blocked(optimistic, row, true) {
			c.classes[row] = Accepted
		}
	}
}

// acceptWidest accepts rows from the widest down, each discarding what it
// covers, until one is blocked.
func (c *classifier) acceptWidest(width func(row int) float64) {
	undecided := rowsOf(c.classes, Undecided)
	widths := make([]float64, len(c.classes))
	for _, row := range undecided {
		widths[row] = width(row)
	}
	slices.SortFunc(undecided, func(a, b int) int { return cmp.Or(cmp.Compare(widths[b], widths[a]), a-b) })

	// Negated, "Lo + ε is nowhere below Up" is again a search for a low corner.
	mirrored := Rectangles{Objectives: c.Objectives, Lo: make([]float64, len(c.Lo))}
	for i, lo := range c.Lo {
		mirrored.Lo[i] = -(lo + c.epsilon[i%c.Objectives])
	}
	optimistic, coverable := c.tree(c.lo, Undecided, Accepted), c.tree(mirrored.lo, Undecided)
	for _, row := range undecided {
		if c.classes[row] != Undecided {
			continue
		}
		if c.blocked(optimistic, row, false) {
			return
		}
		c.classes[row] = Accepted
		coverable.remove(row)
		q := query{floats.ScaleTo(c.point, -1, c.up(row)), row, false}
		for other := coverable.find(q); other >= 0; other = coverable.find(q) {
			c.classes[other] = Discarded
			coverable.remove(other)
			optimistic.remove(other)
		}
	}
}

// nonDominated returns the rows that no other of them dominates, ties included,
// in their given order.
func nonDominated(rows []int, value func(row int) []float64) (front []int) {
	if len(rows) == 0 {
		return nil
	}
	tree := newCornerTree(count(len(rows)), len(rows), len(value(rows[0])), func(i int) []float64 { return value(rows[i]) })
	for i, row := range rows {
		if tree.find(query{value(row), i, true}) < 0 {
			front = append(front, row)
		}
	}
	return front
}

// unbounded returns rectangles that hold every value.
func unbounded(rows, objectives int) Rectangles {
	return Rectangles{objectives, slices.Repeat([]float64{math.Inf(-1)}, rows*objectives), slices.Repeat([]float64{math.Inf(1)}, rows*objectives)}
}

// count returns 0, 1, …, n−1.
func count(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	return indices
}

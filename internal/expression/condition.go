// Package expression reads conditions on variables, such as
//
//	not (solvent == 'water' and temperature > 100)
//
// The language has arithmetic, comparisons and logic, and nothing that could loop or
// reach outside. Besides whether a condition holds, it tells a solver by how much.
package expression

import (
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/internal/list"
)

// Tolerance is the share of its largest term by which an equality may be off.
const Tolerance = 1e-9

// rounding is the same for an inequality, so that 0.1 + 0.2 <= 0.3.
const rounding = 1e-14

// Variable is a name that an expression may use. A point holds its number, or the
// index of one of its Values, or NaN if it is absent.
type Variable struct {
	Name   string
	Values []string
}

// Condition is true or false at a point. Negations are resolved into the comparisons.
type Condition struct {
	relation relation
	parts    []*Condition // of all and some
	// difference is compared with 0.
	difference *term
	// test decides a comparison of choices.
	test      func(x []float64) bool
	variables []int
	// demanding makes a comparison false where it does not apply.
	demanding bool
}

type relation int

// Each relation is beside its opposite.
const (
	all relation = iota
	some
	equal
	unequal
	atMost
	above
	chosen
	notChosen
)

func (c *Condition) negated() *Condition {
	opposite := *c
	opposite.relation, opposite.parts = c.relation^1, nil
	for _, part := range c.parts {
		opposite.parts = append(opposite.parts, part.negated())
	}
	return &opposite
}

// Demanding returns c, but false where that hangs on a comparison that does not apply.
func (c *Condition) Demanding() *Condition {
	demanding := *c
	demanding.demanding, demanding.parts = true, list.Map(c.parts, (*Condition).Demanding)
	return &demanding
}

// Applies reports whether each side of a comparison has a value at x. One that does
// not apply counts as true, negated or not.
func (c *Condition) Applies(x []float64) bool {
	if c.difference == nil {
		return !slices.ContainsFunc(c.variables, func(i int) bool { return math.IsNaN(x[i]) })
	}
	_, size := c.difference.at(x)
	return size != absent
}

func join(r relation, parts ...*Condition) *Condition {
	if len(parts) == 1 {
		return parts[0]
	}
	c := &Condition{relation: r, parts: parts}
	for _, part := range parts {
		c.variables = union(c.variables, part.variables)
	}
	return c
}

func union(a, b []int) []int {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// Variables lists those that c names, by their index.
func (c *Condition) Variables() []int { return c.variables }

// Clauses splits c into conditions that must all hold.
func (c *Condition) Clauses() (clauses []*Condition) {
	if c.relation != all {
		return []*Condition{c}
	}
	for _, part := range c.parts {
		clauses = append(clauses, part.Clauses()...)
	}
	return clauses
}

// IsEquality reports whether c equates two numbers.
func (c *Condition) IsEquality() bool { return c.relation == equal }

// Holds reports whether c is true at x, with equalities met to the given tolerance.
// A comparison with an undefined number, such as log(−1), is false.
func (c *Condition) Holds(x []float64, tolerance float64) bool {
	switch c.relation {
	case all, some:
		for _, part := range c.parts {
			if part.Holds(x, tolerance) == (c.relation == some) {
				return c.relation == some
			}
		}
		return c.relation == all
	case chosen, notChosen:
		if !c.Applies(x) {
			return !c.demanding
		}
		return c.test(x) == (c.relation == chosen)
	}
	value, size := c.difference.at(x)
	if size == absent {
		return !c.demanding
	}
	if math.IsInf(size, 0) {
		size = 0
	}
	switch c.relation {
	case equal:
		return math.Abs(value) <= tolerance*size
	case unequal:
		return math.Abs(value) > Tolerance*size
	case atMost:
		return value <= rounding*size
	}
	return value > rounding*size
}

// Margin is positive where c is broken, and falls towards where it holds. For an
// equality it is the difference of the sides. It is infinite where no small step
// changes the truth, as in a comparison of choices.
func (c *Condition) Margin(x []float64) float64 {
	switch c.relation {
	case all, some:
		margin, combine := math.Inf(-1), math.Max
		if c.relation == some {
			margin, combine = math.Inf(1), math.Min
		}
		for _, part := range c.parts {
			m := part.Margin(x)
			if part.IsEquality() && !math.IsInf(m, 0) {
				m = math.Abs(m)
			}
			margin = combine(margin, m)
		}
		return margin
	case equal, atMost, above:
		value, size := c.difference.at(x)
		if c.relation == above {
			value = -value
		}
		if size != absent && !math.IsNaN(value) && !math.IsInf(value, 0) {
			return value
		}
	}
	if c.Holds(x, Tolerance) {
		return math.Inf(-1)
	}
	return math.Inf(1)
}

// Linear returns the weights of n variables, followed by a constant, whose sum an
// equality sets to 0. It is nil for any other condition.
func (c *Condition) Linear(n int) []float64 {
	weights := make([]float64, n+1)
	if !c.IsEquality() || !c.difference.addTo(weights, 1) {
		return nil
	}
	return weights
}

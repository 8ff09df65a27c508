package study

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// The default tolerance of an equality is a share of its value. The value 0 has no
// size, so the typical miss of the first results stands in for it. That miss also caps
// the tolerance, lest a large offset make every result feasible, unless it is mere
// rounding.
const (
	toleranceShare = 1e-5
	capShare       = 1e-3
	roundingShare  = 1e-12
	sampledMisses  = 5
)

// Limit is a constraint as it is applied: equal limits have become Equals, and an
// equality has its Tolerance.
type Limit struct {
	Constraint
	adapts bool      // the tolerance is the default one
	misses []float64 // the first distinct ones, so that a penalty counts once
}

// target is the value of an equality, and nil for other constraints.
func (c Constraint) target() *float64 {
	if c.Min != nil && c.Max != nil && *c.Min == *c.Max {
		return c.Min
	}
	return c.Equals
}

func newLimit(c Constraint) Limit {
	target := c.target()
	if target == nil {
		return Limit{Constraint: c}
	}
	l := Limit{Constraint: Constraint{Name: c.Name, Equals: target, Tolerance: c.Tolerance}, adapts: c.Tolerance == 0}
	if l.adapts {
		l.Tolerance = toleranceShare * math.Abs(*target)
	}
	return l
}

// observe learns the output's scale from a value, and reports whether that moved the
// tolerance.
func (l *Limit) observe(value float64) bool {
	if !l.adapts || len(l.misses) == sampledMisses {
		return false
	}
	miss, before := math.Abs(excess(value, *l.Equals)), l.Tolerance
	if miss == 0 || slices.Contains(l.misses, miss) {
		return false
	}
	l.misses = append(l.misses, miss)
	if typical := lowerMedian(l.misses); *l.Equals == 0 {
		l.Tolerance = toleranceShare * typical
	} else if len(l.misses) == sampledMisses {
		l.Tolerance = min(l.Tolerance, max(capShare*typical, roundingShare*math.Abs(*l.Equals)))
	}
	return l.Tolerance != before
}

// appendExcesses appends by how much value exceeds each side that the limit has.
func (l Limit) appendExcesses(excesses []float64, value float64) []float64 {
	if l.Equals != nil {
		// The slack lets 0.8 meet 0.7 ± 0.1, whatever binary rounding does to them.
		const slack = 0x1p-51
		tolerance := l.Tolerance + slack*max(math.Abs(*l.Equals), l.Tolerance)
		return append(excesses, excess(excess(*l.Equals, value), tolerance), excess(excess(value, *l.Equals), tolerance))
	}
	if l.Min != nil {
		excesses = append(excesses, excess(*l.Min, value))
	}
	if l.Max != nil {
		excesses = append(excesses, excess(value, *l.Max))
	}
	return excesses
}

// excess is a − b, kept finite.
func excess(a, b float64) float64 { return min(max(a-b, -math.MaxFloat64), math.MaxFloat64) }

// broken returns the limit that value misses.
func (l Limit) broken(value float64) float64 {
	if l.Min != nil && value < *l.Min {
		return *l.Min
	}
	return *cmp.Or(l.Max, l.Equals)
}

// String gives the allowed values in words, as in "at most 250".
func (l Limit) String() string {
	switch {
	case l.Equals != nil:
		return fmt.Sprintf("%v ± %.3g", *l.Equals, l.Tolerance)
	case l.Min == nil:
		return fmt.Sprint("at most ", *l.Max)
	case l.Max == nil:
		return fmt.Sprint("at least ", *l.Min)
	}
	return fmt.Sprintf("from %v to %v", *l.Min, *l.Max)
}

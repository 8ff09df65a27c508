package dominance

import (
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/internal/option"
)

// Certified evaluates until the relation itself proves the selection. Of n
// members with μ places, one is in if it is better than n−μ others, and out if
// μ others are better than it. While some member is neither, Certified
// evaluates the most uncertain of those, or else of their rivals. If the
// relation is right about every pair, the result is the true selection.
//
// With several objectives such a proof is rare, since fronts and contributions
// depend on every value. Failing it, all members are evaluated except those
// that are worse than a measured member of the last surviving front.
//
// A Certified keeps scratch memory, so each run needs its own.
type Certified struct {
	// Relation orders the pairs. Nil means Separated.
	Relation Relation

	fronts                  Fronts
	wins, losses, undecided []int
	measured                []int
	spread                  []float64
	evaluate                [1]int
}

// Select implements Selection. It asks for one evaluation at a time.
func (c *Certified) Select(pool *Pool, survivors int, tieBreak Criterion) Decision {
	relation := c.Relation
	if relation == nil {
		relation = Separated{}
	}
	if next := c.next(pool, relation, survivors); next >= 0 {
		c.evaluate[0] = next
		return Decision{Evaluate: c.evaluate[:]}
	}
	c.fronts.Chain = append(c.fronts.Chain[:0], relation)
	return c.fronts.Select(pool, survivors, tieBreak)
}

// Validate reports a relation with bad options.
func (c *Certified) Validate() error { return option.Validate(c.Relation) }

// next returns the member to evaluate, or −1.
func (c *Certified) next(pool *Pool, relation Relation, survivors int) int {
	if !slices.ContainsFunc(pool.Members, func(m Member) bool { return !m.Measured }) {
		return -1
	}
	if c.findUndecided(pool, relation, survivors); len(c.undecided) == 0 {
		return -1
	}
	c.measureSpread(pool)
	if pool.Objectives() > 1 {
		tail := c.measuredTail(pool, survivors)
		return c.widest(pool, func(i int) bool {
			return !slices.ContainsFunc(tail, func(j int) bool { return pool.Precedes(relation, j, i) })
		})
	}
	if i := c.widest(pool, func(i int) bool { return slices.Contains(c.undecided, i) }); i >= 0 {
		return i
	}
	return c.widest(pool, func(i int) bool {
		return slices.ContainsFunc(c.undecided, func(j int) bool {
			return !pool.Precedes(relation, i, j) && !pool.Precedes(relation, j, i)
		})
	})
}

// measuredTail ranks the measured members alone, and returns them from the
// front that fills the last place on. Whatever they beat cannot survive.
func (c *Certified) measuredTail(pool *Pool, survivors int) []int {
	c.measured = slices.DeleteFunc(identity(c.measured, len(pool.Members)), func(i int) bool { return !pool.measured(i) })
	start := 0
	for _, end := range c.fronts.sorter.split(pool, Exact{}, c.measured) {
		if end >= survivors {
			return c.measured[start:]
		}
		start = end
	}
	return nil
}

func (c *Certified) findUndecided(pool *Pool, relation Relation, survivors int) {
	n := len(pool.Members)
	c.wins, c.losses = resize(c.wins, n), resize(c.losses, n)
	clear(c.wins)
	clear(c.losses)
	for i := range n {
		for j := range n {
			if i != j && pool.Precedes(relation, i, j) {
				c.wins[i]++
				c.losses[j]++
			}
		}
	}
	c.undecided = c.undecided[:0]
	for i := range n {
		if c.wins[i] < n-survivors && c.losses[i] < survivors {
			c.undecided = append(c.undecided, i)
		}
	}
}

// measureSpread finds the largest deviation per objective, the unit in which
// the widths of different objectives are added.
func (c *Certified) measureSpread(pool *Pool) {
	c.spread = resize(c.spread, pool.Objectives())
	for k := range c.spread {
		c.spread[k] = math.SmallestNonzeroFloat64
		for _, m := range pool.Members {
			if !m.Measured {
				c.spread[k] = max(c.spread[k], m.SD[k])
			}
		}
	}
}

// widest returns the most uncertain unmeasured member that is eligible, or −1.
func (c *Certified) widest(pool *Pool, eligible func(int) bool) int {
	best, bestWidth := -1, 0.0
	for i, m := range pool.Members {
		if m.Measured || !eligible(i) {
			continue
		}
		width := 0.0
		for k, sd := range m.SD {
			width += sd / c.spread[k]
		}
		if best < 0 || width > bestWidth {
			best, bestWidth = i, width
		}
	}
	return best
}

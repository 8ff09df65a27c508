package dominance

import (
	"cmp"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/internal/option"
	"github.com/sapeo-go/sapeo/internal/list"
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

	fronts Fronts
}

// Select implements Selection. It asks for one evaluation at a time.
func (c *Certified) Select(pool *Pool, survivors int, tieBreak Criterion) Decision {
	relation := c.Relations()[0]
	if next := c.next(pool, relation, survivors); next >= 0 {
		return Decision{Evaluate: []int{next}}
	}
	c.fronts.Chain = append(c.fronts.Chain[:0], relation)
	return c.fronts.Select(pool, survivors, tieBreak)
}

// Relations implements Relational.
func (c *Certified) Relations() []Relation {
	return []Relation{cmp.Or[Relation](c.Relation, Separated{})}
}

// Validate reports a relation with bad options.
func (c *Certified) Validate() error { return option.Validate(c.Relation) }

// next returns the member to evaluate, or −1.
func (c *Certified) next(pool *Pool, relation Relation, survivors int) int {
	if pool.countMeasured() == len(pool.Members) {
		return -1
	}
	relations := c.Relations()
	open := list.Filter(identity(nil, len(pool.Members)), func(i int) bool { return !pool.proves(relations, i, survivors) })
	if len(open) == 0 {
		return -1
	}
	if pool.Objectives() > 1 {
		tail := c.measuredTail(pool, survivors)
		return widest(pool, func(i int) bool {
			return !slices.ContainsFunc(tail, func(j int) bool { return pool.Precedes(relation, j, i) })
		})
	}
	if i := widest(pool, func(i int) bool { return slices.Contains(open, i) }); i >= 0 {
		return i
	}
	return widest(pool, func(i int) bool {
		return slices.ContainsFunc(open, func(j int) bool {
			return !pool.Precedes(relation, i, j) && !pool.Precedes(relation, j, i)
		})
	})
}

// measuredTail ranks the measured members alone, and returns them from the
// front that fills the last place on. Whatever they beat cannot survive.
func (c *Certified) measuredTail(pool *Pool, survivors int) []int {
	tail := list.Filter(identity(nil, len(pool.Members)), pool.measured)
	for _, front := range c.fronts.sorter.split(pool, Exact{}, tail) {
		if len(front) >= survivors {
			break
		}
		tail, survivors = tail[len(front):], survivors-len(front)
	}
	return tail
}

// widest returns the most uncertain unmeasured member that is eligible, or −1.
// The deviations of each objective are added in units of their largest.
func widest(pool *Pool, eligible func(int) bool) int {
	predicted := slices.DeleteFunc(identity(nil, len(pool.Members)), pool.measured)
	widths := make([]float64, len(pool.Members))
	for k := range pool.Objectives() {
		largest := math.SmallestNonzeroFloat64
		for _, i := range predicted {
			largest = max(largest, pool.Members[i].SD[k])
		}
		for _, i := range predicted {
			widths[i] += pool.Members[i].SD[k] / largest
		}
	}
	best := -1
	for _, i := range predicted {
		if (best < 0 || widths[i] > widths[best]) && eligible(i) {
			best = i
		}
	}
	return best
}

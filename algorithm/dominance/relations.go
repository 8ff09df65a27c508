package dominance

import (
	"cmp"
	"fmt"
	"math"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/archive"
)

// Exact is the relation f: Pareto dominance between measured values. It leaves
// predictions unrelated, so a selection that reaches it in a chain evaluates.
// Under noise it compares the best estimates of the measured members.
type Exact struct{}

// Better reports whether both members are measured and i dominates j.
func (Exact) Better(pool *Pool, i, j int) bool {
	x, y := &pool.Members[i], &pool.Members[j]
	return x.Measured && y.Measured && archive.Dominates(x.Value, y.Value)
}

// Promise returns 0: exact measurements do not err.
func (Exact) Promise(*Pool) float64 { return 0 }

// Separated is the relation u: the better member's interval lies wholly below
// the other's, in every objective.
type Separated struct{}

// Better reports whether up(i) < lo(j) in every objective.
func (Separated) Better(pool *Pool, i, j int) bool {
	if pool.bothCertain(i, j) {
		return Exact{}.Better(pool, i, j)
	}
	for k := range pool.Members[i].Mean {
		if !(pool.Upper(i, k) < pool.Lower(j, k)) {
			return false
		}
	}
	return true
}

// Promise returns α/2 for each objective, whatever the correlation.
func (Separated) Promise(pool *Pool) float64 {
	return min(1, float64(pool.Objectives())*bounds.NormalCDF(-pool.Z))
}

// Bounds is the relation c: Pareto dominance between both ends of the
// intervals, which may overlap.
type Bounds struct{}

// Better reports whether the vector (lo, up) of i dominates that of j.
func (Bounds) Better(pool *Pool, i, j int) bool { return pool.dominatesAt(i, j, -pool.Z, pool.Z) }

// dominatesAt compares the points that lie so many deviations above the means.
func (p *Pool) dominatesAt(i, j int, deviations ...float64) bool {
	if p.bothCertain(i, j) {
		return Exact{}.Better(p, i, j)
	}
	x, y, strict := &p.Members[i], &p.Members[j], false
	for k := range x.Mean {
		for _, z := range deviations {
			gap := (y.Mean[k] + z*y.SD[k]) - (x.Mean[k] + z*x.SD[k])
			if !(gap >= 0) {
				return false
			}
			strict = strict || gap > 0
		}
	}
	return strict
}

// Promise returns that of Means, which Bounds implies.
func (Bounds) Promise(pool *Pool) float64 { return Means{}.Promise(pool) }

// Means is the relation p: Pareto dominance between predicted means.
type Means struct{}

// Better reports whether the mean of i dominates that of j.
func (Means) Better(pool *Pool, i, j int) bool {
	if pool.bothCertain(i, j) {
		return Exact{}.Better(pool, i, j)
	}
	return archive.Dominates(pool.Members[i].Mean, pool.Members[j].Mean)
}

// Promise returns 1 − 2⁻ᵐ: each of the m independent objectives is in the
// right order with probability 1/2 at least.
func (Means) Promise(pool *Pool) float64 { return 1 - math.Ldexp(1, -pool.Objectives()) }

// Optimistic is the relation o: Pareto dominance between the lower ends of the
// intervals. It rewards uncertainty, and promises nothing.
type Optimistic struct{}

// Better reports whether lo(i) dominates lo(j).
func (Optimistic) Better(pool *Pool, i, j int) bool { return pool.dominatesAt(i, j, -pool.Z) }

// DefaultRisk is the level of a zero Risk: what Separated promises for one
// objective with 95 % intervals.
const DefaultRisk = 0.025

// Risk is the relation τ: a member is better when the probability that it is
// not stays within a set level. Volz's 2017 report asks for such a relation
// without defining one.
//
// It reads the joint covariance, so neighbours whose errors move together are
// ordered long before their intervals part. Where the pool has none, errors
// count as independent.
type Risk struct {
	// Level is the largest error probability of a pair, below 1/2. Zero means
	// DefaultRisk.
	Level float64
	// Joint spends the level on all objectives together, taking their models
	// as independent, instead of Level/m on each. That relates more pairs, and
	// is acyclic but not transitive.
	Joint bool
}

// Better reports whether the mean of i dominates that of j by a safe margin.
func (r Risk) Better(pool *Pool, i, j int) bool {
	if !(Means{}).Better(pool, i, j) {
		return false
	}
	if pool.bothCertain(i, j) {
		return true
	}
	level := r.Promise(pool)
	if r.Joint {
		return pool.ErrorProbability(i, j) <= level
	}
	m := pool.Objectives()
	for k := range m {
		if !(pool.rankingError(i, j, k) <= level/float64(m)) {
			return false
		}
	}
	return true
}

// Promise returns the level.
func (r Risk) Promise(*Pool) float64 { return cmp.Or(r.Level, DefaultRisk) }

// Validate reports a level that is out of range.
func (r Risk) Validate() error {
	if !(r.Level >= 0 && r.Level < 0.5) {
		return fmt.Errorf("the risk level τ must lie between 0 and 0.5, not %g", r.Level)
	}
	return nil
}

// builtIn reports whether relation is known to be acyclic, and to equal Exact among
// measured members. Relations from elsewhere need not be.
func builtIn(relation Relation) bool {
	switch relation.(type) {
	case Exact, Separated, Bounds, Means, Optimistic, Risk:
		return true
	}
	return false
}

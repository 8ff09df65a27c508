// Package dominance compares individuals whose values may only be predicted,
// and decides which of them survive and which must be measured first.
package dominance

import "gonum.org/v1/gonum/mat"

// Member is what is known about one individual. Each slice has one entry per
// objective.
type Member struct {
	// Mean and SD describe the prediction on the model's scale, a rising
	// function of the objective that all members share. Relations read them.
	Mean, SD []float64
	// Value is Mean in the objective's own units. Criteria read it.
	Value []float64
	// Violation is the measured or predicted excess over the constraints. It
	// is +Inf for a failed trial, whose values are +Inf too. Selections rank by
	// violation first, and consult relations only where it is equal.
	Violation float64
	// Measured says that evaluating the member can add nothing: SD is zero. A
	// trial under way counts as measured at its predicted mean.
	Measured bool
}

// Pool holds the candidates of one selection.
type Pool struct {
	Members []Member
	// Cov is the joint posterior covariance per objective, zero in the rows of
	// measured members. It is empty if the model has none.
	Cov []*mat.SymDense
	// Z = Φ⁻¹(1 − α/2) turns a deviation into the half-width of an interval.
	Z float64
}

// Relation is an acyclic order on the members of a pool, usually partial.
type Relation interface {
	// Better reports whether member i counts as better than member j.
	Better(pool *Pool, i, j int) bool
}

// Criterion decides among members that the relations leave tied.
type Criterion interface {
	// Keep reorders tied, a list of members, so that the n to keep come first.
	Keep(pool *Pool, tied []int, n int)
}

// Selection chooses the survivors of a pool.
type Selection interface {
	// Select ranks the pool or asks for evaluations, after which it is called
	// again. The host's criterion tieBreak may be nil, for the default.
	Select(pool *Pool, survivors int, tieBreak Criterion) Decision
}

// Decision is the answer of a Selection. Its slices may be reused by the next
// call.
type Decision struct {
	// Evaluate lists unmeasured members that must be measured first.
	Evaluate []int
	// Order, once Evaluate is empty, lists all members from best to worst.
	Order []int
}

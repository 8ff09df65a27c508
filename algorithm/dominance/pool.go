// Package dominance compares individuals whose values may only be predicted,
// and decides which of them survive and which must be measured first.
//
// A Relation orders pairs, a Criterion breaks the ties that relations leave,
// and a Selection puts both to use. The relations go by letters:
//
//	f    Exact       measured values
//	u    Separated   intervals that do not overlap
//	c    Bounds      both ends of the intervals
//	p    Means       predicted means
//	o    Optimistic  lower ends of the intervals
//	τ    Risk        a bounded probability of error
//
// Each equals Pareto dominance between measured members. u implies c, o and τ
// at level m·α/2 for m objectives; c and τ imply p. All objectives are minimised.
package dominance

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
)

// Member is what is known about one individual. Each slice has one entry per
// objective.
type Member struct {
	// Mean and SD describe the prediction on the model's scale, a rising
	// function of the objective that all members share. Relations read them.
	Mean, SD []float64
	// Value is Mean in the objective's own units. Criteria read it, and so do
	// relations between two measured members.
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
	// Cyclic is set by a selection that finds a cycle in its relation.
	Cyclic bool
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

// Promiser is a Relation whose errors theory bounds.
type Promiser interface {
	// Promise returns the largest probability, under a calibrated model, that
	// a member called better is in truth worse in some objective.
	Promise(pool *Pool) float64
}

// Measurement returns a feasible member whose values are known.
func Measurement(values ...float64) Member {
	return Member{Mean: values, Value: values, SD: make([]float64, len(values)), Measured: true}
}

// Prediction returns a feasible member predicted in the objectives' own units.
func Prediction(mean, sd []float64) Member { return Member{Mean: mean, Value: mean, SD: sd} }

// Objectives returns the number of objectives, or 0 for an empty pool.
func (p *Pool) Objectives() int {
	if len(p.Members) == 0 {
		return 0
	}
	return len(p.Members[0].Value)
}

// Lower returns the lower end of member i's interval in objective k, on the
// model's scale.
func (p *Pool) Lower(i, k int) float64 { return p.Members[i].Mean[k] - p.Z*p.Members[i].SD[k] }

// Upper returns the upper end.
func (p *Pool) Upper(i, k int) float64 { return p.Members[i].Mean[k] + p.Z*p.Members[i].SD[k] }

// Precedes reports whether a selection puts member i before member j: by a
// smaller violation, or at equal violations by the relation.
func (p *Pool) Precedes(relation Relation, i, j int) bool {
	x, y := p.Members[i].Violation, p.Members[j].Violation
	return x < y || x == y && relation.Better(p, i, j)
}

// ErrorProbability returns the model's probability that member i is worse than
// member j in some objective. The objectives count as independent, and so do
// the members if the pool has no covariance.
func (p *Pool) ErrorProbability(i, j int) float64 {
	wrong := 0.0
	for k := range p.Objectives() {
		wrong += (1 - wrong) * p.rankingError(i, j, k)
	}
	return wrong
}

func (p *Pool) rankingError(i, j, k int) float64 {
	x, y := &p.Members[i], &p.Members[j]
	varX, varY, covariance := x.SD[k]*x.SD[k], y.SD[k]*y.SD[k], 0.0
	if !number.Finite(varX + varY) {
		return 0.5 // The model knows nothing of one of them.
	}
	if len(p.Cov) > 0 && !x.Measured && !y.Measured {
		// Rounding in a posterior can push a correlation past ±1.
		limit := x.SD[k] * y.SD[k]
		covariance = max(-limit, min(limit, p.Cov[k].At(i, j)))
	}
	return bounds.RankingError(y.Mean[k]-x.Mean[k], bounds.DifferenceDeviation(varX, varY, covariance))
}

func (p *Pool) measured(i int) bool { return p.Members[i].Measured }

func (p *Pool) bothMeasured(i, j int) bool { return p.measured(i) && p.measured(j) }

func (p *Pool) allMeasured(members []int) bool {
	return !slices.ContainsFunc(members, func(i int) bool { return !p.measured(i) })
}

// allFinite is false for failed trials, which no criterion can tell apart.
func (p *Pool) allFinite(members []int) bool {
	return !slices.ContainsFunc(members, func(i int) bool { return !number.AllFinite(p.Members[i].Value) })
}

func (p *Pool) values(members []int) [][]float64 {
	return list.Map(members, func(i int) []float64 { return p.Members[i].Value })
}

// intervals returns the points (lo, up) of objective k.
func (p *Pool) intervals(members []int, k int) [][]float64 {
	return list.Map(members, func(i int) []float64 { return []float64{p.Lower(i, k), p.Upper(i, k)} })
}

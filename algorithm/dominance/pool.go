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
//
// u and τ promise a largest share of wrong pairs. A Calibration makes that hold
// when the model is wrong.
package dominance

import (
	"slices"

	"gonum.org/v1/gonum/floats"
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
	// Spread is how far one deviation reaches below Value. Nil means SD.
	Spread []float64
	// Violation is the measured or predicted excess over the constraints. It
	// is +Inf for a failed trial, whose values are +Inf too. Selections rank by
	// violation first: see [Pool.Precedes].
	Violation float64
	// Constraints, unless empty, are the predictions that Violation sums up, in their own
	// units and feasible up to zero. Without them Violation is taken as certain.
	Constraints []Estimate
	// Measured says that the member has had its trial, and so SD is zero unless
	// there is Noise. A trial under way is Pending, and counts as measured at its predicted mean.
	Measured, Pending bool
	// Noise is set if the member is measured but still in doubt. It is the deviation
	// of one more measurement, on the model's scale.
	Noise []float64
}

// Estimate is a prediction with its standard deviation.
type Estimate struct{ Mean, SD float64 }

// Pool holds the candidates of one selection.
type Pool struct {
	Members []Member
	// Cov is the joint posterior covariance per objective, zero in the rows of
	// certain members. It is empty if the model has none.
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
	// Evaluate lists members that must be measured first: unmeasured ones, or
	// ones with Noise, which are measured again.
	Evaluate []int
	// SpotCheck says that they are to test a decision, not to reach one.
	SpotCheck bool
	// Order, once Evaluate is empty, lists all members from best to worst.
	Order []int
}

// Measurement returns a feasible member whose values are known.
func Measurement(values ...float64) Member {
	return Member{Mean: values, Value: values, SD: make([]float64, len(values)), Measured: true}
}

// Prediction returns a feasible member predicted in the objectives' own units.
func Prediction(mean, sd []float64) Member { return Member{Mean: mean, Value: mean, SD: sd} }

// Certain reports whether the member's values are beyond doubt.
func (m *Member) Certain() bool { return m.Measured && m.Noise == nil }

func (m *Member) spread() []float64 {
	if m.Spread == nil {
		return m.SD
	}
	return m.Spread
}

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

// Clone returns a copy that shares no memory with p.
func (p *Pool) Clone() *Pool { return p.Widened(1) }

// Widened returns a copy of the pool with every deviation multiplied by factor.
func (p *Pool) Widened(factor float64) *Pool {
	wide := &Pool{Members: slices.Clone(p.Members), Z: p.Z}
	for i, m := range p.Members {
		c := &wide.Members[i]
		c.Mean, c.SD, c.Value = slices.Clone(m.Mean), slices.Clone(m.SD), slices.Clone(m.Value)
		c.Spread, c.Noise, c.Constraints = slices.Clone(m.Spread), slices.Clone(m.Noise), slices.Clone(m.Constraints)
	}
	for _, cov := range p.Cov {
		copied := mat.NewSymDense(len(p.Members), nil)
		copied.CopySym(cov)
		wide.Cov = append(wide.Cov, copied)
	}
	wide.widen(factor)
	return wide
}

func (p *Pool) widen(factor float64) {
	for _, m := range p.Members {
		floats.Scale(factor, m.SD)
		floats.Scale(factor, m.Spread)
		floats.Scale(factor, m.Noise)
		for k := range m.Constraints {
			m.Constraints[k].SD *= factor
		}
	}
	for _, cov := range p.Cov {
		cov.ScaleSym(factor*factor, cov)
	}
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
	if len(p.Cov) > 0 && !x.Certain() && !y.Certain() {
		// Rounding in a posterior can push a correlation past ±1.
		limit := x.SD[k] * y.SD[k]
		covariance = max(-limit, min(limit, p.Cov[k].At(i, j)))
	}
	return bounds.RankingError(y.Mean[k]-x.Mean[k], bounds.DifferenceDeviation(varX, varY, covariance))
}

func (p *Pool) measured(i int) bool { return p.Members[i].Measured }

func (p *Pool) bothCertain(i, j int) bool { return p.Members[i].Certain() && p.Members[j].Certain() }

func (p *Pool) allCertain(members []int) bool {
	return !slices.ContainsFunc(members, func(i int) bool { return !p.Members[i].Certain() })
}

func (p *Pool) countMeasured() (count int) {
	for _, m := range p.Members {
		if m.Measured {
			count++
		}
	}
	return count
}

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

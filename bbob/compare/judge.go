package compare

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
)

// draws is the number of posterior samples behind one generation's bound. The
// estimate is unbiased, and a run averages it over its generations.
const draws = 16

// judge counts selection errors, against the truth or a draw from the model.
type judge struct {
	rand  *rand.Rand
	exact dominance.Fronts
	pool  dominance.Pool
}

// errors counts the survivors that the host would not select if it knew the
// members' values. A survivor may stand in for another of equal values.
func (j *judge) errors(t sapeo.Trace, survivors []int, members []dominance.Member) int {
	j.pool.Members = members
	best := slices.Clone(j.exact.Select(&j.pool, len(survivors), t.TieBreak).Order[:len(survivors)])
	for _, own := range survivors {
		if at := slices.IndexFunc(best, func(i int) bool { return slices.Equal(members[own].Value, members[i].Value) }); at >= 0 {
			best = slices.Delete(best, at, at+1)
		}
	}
	return len(best)
}

// bound applies appendix A.4 with two ranks, survivors and dropped. That is its
// tightest form, and the only one whose cut always falls between ranks. The
// probability that the ranks are right is sampled, which also serves several
// objectives, where the report's normal orthant does not apply.
func (j *judge) bound(t sapeo.Trace) float64 {
	members := t.Final.Members
	var open []int
	drawn := make([]dominance.Member, len(members))
	for i, m := range members {
		drawn[i] = dominance.Measurement(slices.Clone(m.Value)...)
		drawn[i].Violation = m.Violation
		if !m.Measured {
			open = append(open, i)
		}
	}
	if len(open) == 0 {
		return 0
	}
	noise := make([]*mat.Dense, t.Final.Objectives())
	for k := range noise {
		noise[k] = j.sampleErrors(t.Final, open, k)
	}
	right := 0.0
	for draw := range draws {
		for at, i := range open {
			for k, scale := range t.FinalScales {
				drawn[i].Value[k] = scale.Invert(members[i].Mean[k] + noise[k].At(at, draw))
			}
		}
		if j.errors(t, t.Order[:t.Survivors], drawn) == 0 {
			right++
		}
	}
	return bounds.SelectionErrors(t.Survivors, len(members), right/draws)
}

// sampleErrors draws the errors of the open members in objective k, one draw
// to a column. Eigenvectors serve where a Cholesky factor fails: neighbours
// make the covariance singular.
func (j *judge) sampleErrors(pool *dominance.Pool, open []int, k int) *mat.Dense {
	n := len(open)
	cov := mat.NewSymDense(n, nil)
	if len(pool.Cov) > 0 {
		cov.SubsetSym(pool.Cov[k], open)
	}
	var eigen mat.EigenSym
	joint := len(pool.Cov) > 0 && n > 1 && eigen.Factorize(cov, true)
	noise := mat.NewDense(n, draws, nil)
	for at, i := range open {
		deviation := pool.Members[i].SD[k]
		if joint {
			deviation = math.Sqrt(max(eigen.RawValues()[at], 0))
		}
		for draw := range draws {
			noise.Set(at, draw, deviation*j.rand.NormFloat64())
		}
	}
	if joint {
		noise.Mul(eigen.RawQ(), noise)
	}
	return noise
}

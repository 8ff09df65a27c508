package dominance

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sapeo-go/sapeo/internal/list"
)

// Tolerant selects by predicted means, and evaluates only while that is too
// likely to err. It applies the relation τ to the selection as a whole: the
// probability of a ranking error, averaged over all pairs of a survivor and a
// dropped member, must be at most Risk.
//
// An evolution strategy averages over its survivors, so it bears a few errors
// well. Tolerant evaluates the most promising member, not the most contested,
// since that one may also be a new best.
//
// A host enlarges its population where the objective is rugged, and there errors
// cost more: the risk then falls as the square of the growth.
//
// With several objectives most pairs are incomparable, and the risk is one to the
// hypervolume. Tolerant then evaluates the prediction that is expected to add most to
// all measurements so far, if that stake is among the largest of late. About one
// offspring in 25·Risk is evaluated.
//
// A Tolerant keeps state, so each run needs its own.
type Tolerant struct {
	// Risk lies between 0 and 1/2. Zero means [DefaultMeanRisk].
	Risk float64
	// Secondary decides among equal means, as in [Fronts].
	Secondary Criterion

	byMeans Fronts
	stakes  stakes
	first   int // the survivors of the first selection
}

// DefaultMeanRisk is the mean error probability that an evolution strategy bears well.
const DefaultMeanRisk = 0.2

// Validate reports a risk that is out of range.
func (t *Tolerant) Validate() error {
	if !(t.Risk >= 0 && t.Risk <= 0.5) {
		return fmt.Errorf("the risk must lie between 0 and 0.5, not %v", t.Risk)
	}
	return nil
}

// Relations implements Relational.
func (*Tolerant) Relations() []Relation { return []Relation{Means{}} }

// Select implements Selection. With one objective it has at least one member measured,
// so that the model keeps up with the search, and at most half of them.
func (t *Tolerant) Select(pool *Pool, survivors int, tieBreak Criterion) Decision {
	if t.byMeans.Chain == nil {
		t.byMeans = Fronts{Chain: []Relation{Means{}}, Secondary: t.Secondary}
	}
	decision := t.byMeans.Select(pool, survivors, tieBreak)
	if pool.Objectives() > 1 {
		const offspringPerRisk = 25
		if i := t.stakes.next(pool, decision.Order, survivors, offspringPerRisk*cmp.Or(t.Risk, DefaultMeanRisk)); i >= 0 {
			return Decision{Evaluate: []int{i}}
		}
		return decision
	}
	open := list.Filter(decision.Order, func(i int) bool { return !pool.measured(i) })
	measured := len(pool.Members) - len(open)
	t.first = cmp.Or(t.first, survivors)
	growth := max(float64(survivors)/float64(t.first), 1)
	risk := cmp.Or(t.Risk, DefaultMeanRisk) / (growth * growth)
	if measured > 0 && (2*measured >= len(pool.Members) || bearable(pool, decision.Order, survivors, risk)) {
		return decision
	}
	hope := func(m *Member) float64 { return m.Mean[0] - 2*m.SD[0] }
	slices.SortStableFunc(open, func(i, j int) int {
		a, b := &pool.Members[i], &pool.Members[j]
		return cmp.Or(cmp.Compare(a.Violation, b.Violation), cmp.Compare(hope(a), hope(b)))
	})
	// In a large pool one result changes little, and ranking again is costly.
	return Decision{Evaluate: open[:min(1+len(pool.Members)/32, len(open))]}
}

// bearable reports whether the mean probability that a survivor is worse than a dropped
// member is at most risk, over the pairs that their violations do not decide.
func bearable(pool *Pool, order []int, survivors int, risk float64) bool {
	mostPairs := float64(survivors * (len(order) - survivors))
	var sum, pairs float64
	// The last survivors are the most contested, and often settle the answer.
	for _, i := range slices.Backward(order[:survivors]) {
		for _, j := range order[survivors:] {
			if pool.Members[i].Violation == pool.Members[j].Violation {
				sum += pool.ErrorProbability(i, j)
				pairs++
			}
		}
		if sum/mostPairs > risk {
			return false
		}
	}
	return sum/max(pairs, 1) <= risk
}

package dominance_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
)

// constrained is a sure value with one predicted constraint.
func constrained(value, constraint, deviation float64) dominance.Member {
	m := dominance.Prediction([]float64{value}, []float64{1e-6})
	m.Violation, m.Constraints = max(constraint, 0), []dominance.Estimate{{Mean: constraint, SD: deviation}}
	return m
}

func chainOf(relation dominance.Relation) *dominance.Fronts {
	return &dominance.Fronts{Chain: []dominance.Relation{relation, dominance.Exact{}}}
}

func TestDoubtAboutFeasibilityLeavesAPairUndecided(t *testing.T) {
	for name, c := range map[string]struct {
		child     dominance.Member
		evaluated bool
	}{
		"better, and barely infeasible": {constrained(0, 1e-9, 0.1), true},
		"better, and barely feasible":   {constrained(0, -1e-9, 0.1), true},
		"better, and surely infeasible": {constrained(0, 1, 0.1), false},
		"better, and surely feasible":   {constrained(0, -1, 0.1), false},
		"worse, whether feasible or no": {constrained(2, 1e-9, 0.1), false},
	} {
		for _, selection := range []dominance.Selection{chainOf(dominance.Separated{}), chainOf(dominance.Risk{}), new(dominance.Certified)} {
			pool := &dominance.Pool{Z: bounds.Z(0.05), Members: []dominance.Member{dominance.Measurement(1), c.child}}
			require.Equal(t, c.evaluated, slices.Equal([]int{1}, selection.Select(pool, 1, nil).Evaluate), "%s, %T", name, selection)
		}
	}
}

func TestAChainWithoutFEndsOnThePredictedViolation(t *testing.T) {
	pool := &dominance.Pool{Z: 2, Members: []dominance.Member{constrained(0, 0.01, 1), constrained(1, -0.01, 1)}}
	selection := dominance.Fronts{Chain: []dominance.Relation{dominance.Separated{}}}
	require.Equal(t, []int{1, 0}, selection.Select(pool, 1, nil).Order)
}

func TestPrecedenceInDoubtIsAStrictPartialOrder(t *testing.T) {
	rng, chains := rand.New(rand.NewPCG(1, 2)), 0
	for range 300 {
		pool := &dominance.Pool{Z: 2}
		for range 6 {
			pool.Members = append(pool.Members, constrained(rng.NormFloat64(), rng.NormFloat64(), float64(rng.IntN(3))/4))
		}
		for _, r := range []dominance.Relation{dominance.Separated{}, dominance.Risk{Level: 0.2}, dominance.Means{}} {
			forPairs(pool, func(i, j int) {
				for k := range pool.Members {
					if pool.Precedes(r, i, j) && pool.Precedes(r, j, k) {
						require.True(t, i != k && pool.Precedes(r, i, k))
						chains++
					}
				}
			})
		}
	}
	require.Positive(t, chains)
}

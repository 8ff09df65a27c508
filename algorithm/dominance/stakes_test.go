package dominance_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm/dominance"
)

func TestTolerantPaysForTheLargestStake(t *testing.T) {
	sure := []float64{1e-3, 1e-3}
	poolWith := func(children ...dominance.Member) *dominance.Pool {
		pool := measured([]float64{0, 1}, []float64{0.5, 0.5}, []float64{1, 0})
		pool.Members = append(pool.Members, children...)
		return pool
	}
	dominated, modest := dominance.Prediction([]float64{0.8, 0.8}, sure), dominance.Prediction([]float64{0.25, 0.75}, sure)
	bold := dominance.Prediction([]float64{0.2, 0.2}, sure)
	infeasible := bold
	infeasible.Violation, infeasible.Constraints = 1, []dominance.Estimate{{Mean: 1, SD: 0.01}}
	asked := func(s *dominance.Tolerant, pool *dominance.Pool) []int { return s.Select(pool, 3, nil).Evaluate }

	require.Empty(t, asked(new(dominance.Tolerant), poolWith(dominated)))
	require.Equal(t, []int{5}, asked(new(dominance.Tolerant), poolWith(dominated, modest, bold)))
	require.Equal(t, []int{4}, asked(new(dominance.Tolerant), poolWith(infeasible, modest)))

	// A measurement counts after it has left the pool, but a pending trial does not.
	for _, pending := range []bool{false, true} {
		selection, earlier := new(dominance.Tolerant), dominance.Measurement(0.1, 0.1)
		earlier.Pending = pending
		require.Empty(t, asked(selection, poolWith(earlier, bold)))
		require.Equal(t, pending, len(asked(selection, poolWith(bold))) > 0)
	}
}

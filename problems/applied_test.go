package problems

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestApplicationsAreLeastAtTheirSolution(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for a := range Application(Applications) {
		for _, n := range []int{2, 3, 5, 10} {
			c, err := a.New(n, 7)
			require.NoError(t, err)
			_, solution, _ := a.draw(n, 7)
			require.NoError(t, c.space.Check(solution), a)
			require.InDelta(t, 0, c.Values(nil, solution)[0], 1e-12, a)
			for range 20 {
				u := make([]float64, n)
				for i := range u {
					u[i] = rng.Float64()
				}
				require.Positive(t, c.Values(nil, c.space.Domain().Decode(u))[0], a)
			}
		}
	}
	_, err := DecayFit.New(1, 1)
	require.ErrorContains(t, err, "decay fit in 1 dimensions")
}

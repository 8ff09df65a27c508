package bounds_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
)

func identity(n int) *mat.SymDense {
	m := mat.NewSymDense(n, nil)
	for i := range n {
		m.SetSym(i, i, 1)
	}
	return m
}

func TestExchangeableRanksFollowTheCountingFormula(t *testing.T) {
	for _, sizes := range [][]int{{1, 1}, {2, 2}, {1, 3, 1}, {2, 2, 2}, {3, 5}, {1, 1, 1, 1, 1}, {10, 10}} {
		var ranks [][]int
		n, want := 0, 1.0
		for _, size := range sizes {
			var rank []int
			for k := 1; k <= size; k++ {
				rank = append(rank, n)
				n++
				want *= float64(k) / float64(n)
			}
			ranks = append(ranks, rank)
		}
		p, err := bounds.RankingProbability(make([]float64, n), identity(n), ranks, 0)
		require.NoError(t, err)
		assert.InDelta(t, want, p.Value, p.Error, "%v", sizes)
		assert.LessOrEqual(t, p.Error, 1e-4)
	}
}

func TestRankingProbabilityMatchesSamplingAtLowRank(t *testing.T) {
	const members, draws = 5, 40_000
	random := rand.New(rand.NewPCG(5, 6))
	for factors := 1; factors <= members; factors++ {
		loading := mat.NewDense(members, factors, nil)
		loading.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, loading)
		var covariance mat.SymDense
		covariance.SymOuterK(1, loading)
		mean := []float64{0, 0.5, 2, 2.5, 4}
		p, err := bounds.RankingProbability(mean, &covariance, [][]int{{0, 1}, {2, 3}, {4}}, 1e-3)
		require.NoError(t, err)

		right := 0.0
		for range draws {
			x := [members]float64(mean)
			for k := range factors {
				xi := random.NormFloat64()
				for i := range x {
					x[i] += xi * loading.At(i, k)
				}
			}
			if max(x[0], x[1]) <= min(x[2], x[3]) && max(x[2], x[3]) <= x[4] {
				right++
			}
		}
		assert.InDelta(t, right/draws, p.Value, p.Error+2/math.Sqrt(draws), "%d factors", factors)
	}
}

func TestCertainOrdersAreExact(t *testing.T) {
	together := mat.NewSymDense(2, []float64{3, 3, 3, 3})
	for gap, want := range map[float64]float64{1e-9: 1, 0: 1, -1e-9: 0} {
		for _, covariance := range []mat.Symmetric{together, mat.NewSymDense(2, nil)} {
			p, err := bounds.RankingProbability([]float64{0, gap}, covariance, [][]int{{0}, {1}}, 0)
			require.NoError(t, err)
			assert.Equal(t, bounds.Estimate{Value: want}, p)
		}
		assert.InDelta(t, 1-want, bounds.RankingError(gap, bounds.DifferenceDeviation(3, 3, 3)), 0)
	}
}

func TestOrthantIgnoresUnits(t *testing.T) {
	p, err := bounds.Orthant([]float64{0, 0}, mat.NewSymDense(2, []float64{1e-40, 0.5, 0.5, 1e40}), 1e-5)
	require.NoError(t, err)
	assert.InDelta(t, 1.0/3, p.Value, p.Error)
}

func TestBadRankingsAreErrors(t *testing.T) {
	pair, order := []float64{0, 1}, [][]int{{0}, {1}}
	for _, c := range []struct {
		mean       []float64
		covariance mat.Symmetric
		ranks      [][]int
		message    string
	}{
		{nil, identity(2), order, "0 components"},
		{pair, nil, order, "2×2"},
		{pair, identity(3), order, "2×2"},
		{[]float64{0, math.NaN()}, identity(2), order, "not finite"},
		{pair, mat.NewSymDense(2, []float64{1, 2, 2, 1}), order, "semidefinite"},
		{pair, mat.NewSymDense(2, []float64{-1, 0, 0, 1}), order, "semidefinite"},
		{pair, identity(2), [][]int{{0}, {2}}, "member 2"},
		{pair, identity(2), [][]int{{0}, {0}}, "twice"},
		{pair, identity(2), [][]int{{1}, {}, {0}}, "empty"},
	} {
		_, err := bounds.RankingProbability(c.mean, c.covariance, c.ranks, 0)
		assert.ErrorContains(t, err, c.message)
	}
}

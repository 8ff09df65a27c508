package dominance_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/archive"
)

var uf = []dominance.Relation{dominance.Separated{}, dominance.Exact{}}

// peelByDefinition removes the unbeaten members again and again.
func peelByDefinition(pool *dominance.Pool, r dominance.Relation) (fronts [][]int) {
	var rest []int
	for i := range pool.Members {
		rest = append(rest, i)
	}
	for len(rest) > 0 {
		var front, beaten []int
		for _, j := range rest {
			if slices.ContainsFunc(rest, func(i int) bool { return pool.Precedes(r, i, j) }) {
				beaten = append(beaten, j)
			} else {
				front = append(front, j)
			}
		}
		slices.SortStableFunc(front, func(i, j int) int { return slices.Compare(pool.Members[i].Value, pool.Members[j].Value) })
		fronts, rest = append(fronts, front), beaten
	}
	return fronts
}

func TestSorterMatchesDefinition(t *testing.T) {
	var sorter dominance.Sorter
	rng := rand.New(rand.NewPCG(3, 4))
	for trial := range 900 {
		pool := randomPool(rng, 1+rng.IntN(25), 1+trial%4, float64(1+rng.IntN(2))/2, rng.IntN(2) == 0)
		for i := range pool.Members {
			if trial%5 == 0 {
				pool.Members[i].Violation = float64(rng.IntN(3))
			}
		}
		for name, r := range transitive {
			require.Equal(t, peelByDefinition(pool, r), sorter.Sort(pool, r), name)
		}
		joint := dominance.Risk{Level: 0.3, Joint: true}
		require.Equal(t, peelByDefinition(pool, joint), sorter.Sort(pool, joint))
	}
	require.Empty(t, sorter.Sort(&dominance.Pool{}, dominance.Exact{}))
}

type cyclic struct{}

func (cyclic) Better(_ *dominance.Pool, i, j int) bool { return i == 3 || j == (i+1)%3 }

func TestSorterSurvivesACycleAndHonoursOutsideRelations(t *testing.T) {
	require.Equal(t, [][]int{{3}, {0, 1, 2}}, new(dominance.Sorter).Sort(measured([]float64{0}, []float64{1}, []float64{2}, []float64{3}), cyclic{}))
}

func TestAnOverflowIsNoFaultOfABuiltInRelation(t *testing.T) {
	pool := measured([]float64{1}, []float64{2}, []float64{3})
	pool.Members[0].Mean, pool.Members[2].Measured = []float64{math.Inf(1)}, false
	require.Equal(t, [][]int{{0, 1, 2}}, new(dominance.Sorter).Sort(pool, dominance.Means{}))
	require.False(t, pool.Cyclic)
}

func measured(values ...[]float64) *dominance.Pool {
	pool := &dominance.Pool{Z: z95}
	for _, v := range values {
		pool.Members = append(pool.Members, dominance.Measurement(v...))
	}
	return pool
}

func intervals(ends ...float64) *dominance.Pool {
	pool := &dominance.Pool{Z: 2}
	for pair := range slices.Chunk(ends, 2) {
		pool.Members = append(pool.Members, dominance.Prediction([]float64{(pair[0] + pair[1]) / 2}, []float64{(pair[1] - pair[0]) / 4}))
	}
	return pool
}

// settle answers a selection's requests from the truth.
func settle(s dominance.Selection, pool *dominance.Pool, truth [][]float64, survivors int) (chosen []int, evaluations int) {
	for {
		decision := s.Select(pool, survivors, nil)
		if len(decision.Evaluate) == 0 {
			return slices.Sorted(slices.Values(decision.Order[:survivors])), evaluations
		}
		for _, i := range decision.Evaluate {
			pool.Members[i] = dominance.Measurement(truth[i]...)
			evaluations++
		}
	}
}

func TestFrontsWalksTheChain(t *testing.T) {
	pool := intervals(0, 1, 2, 5, 3, 6, 3.5, 4.5, 9, 10)
	require.Equal(t, []int{0, 1, 2, 3, 4}, new(dominance.Fronts).Select(pool, 2, nil).Evaluate)
	require.Equal(t, []int{1, 3, 2}, (&dominance.Fronts{Chain: uf}).Select(pool, 2, nil).Evaluate)
	require.Equal(t, dominance.Decision{Order: []int{0, 1, 3, 2, 4}}, (&dominance.Fronts{Chain: uf}).Select(pool, 4, nil))

	pool = intervals(0, 1, 2, 9, 3, 6, 9.5, 10)
	for second, want := range map[dominance.Relation]int{dominance.Means{}: 2, dominance.Optimistic{}: 1} {
		fronts := dominance.Fronts{Chain: []dominance.Relation{dominance.Separated{}, second}}
		require.Equal(t, want, fronts.Select(pool, 2, nil).Order[1])
	}
	keepParent := dominance.Fronts{Chain: uf[:1], Secondary: dominance.Oldest{}}
	require.Equal(t, []int{0, 1}, keepParent.Select(intervals(2, 9, 3, 6), 1, nil).Order)
	require.Equal(t, []int{1, 0}, keepParent.Select(measured([]float64{1}, []float64{1}), 1, dominance.Newest{}).Order)
}

// In 60,000 such pools an independent simulation found that fronts decide 39 %
// without an evaluation, a third of them wrongly, and the certified rule 9 %,
// 0.3 % of them wrongly.
func TestSelectionRisksOnCalibratedPools(t *testing.T) {
	const pools = 12000
	for _, c := range []struct {
		selection             dominance.Selection
		free, wrong, accuracy float64
	}{{&dominance.Fronts{Chain: uf}, 0.39, 0.33, 0.03}, {&dominance.Certified{}, 0.09, 0.003, 0.008}} {
		rng := rand.New(rand.NewPCG(5, 6))
		var free, wrong float64
		for range pools {
			pool, truth := &dominance.Pool{Z: z95}, make([][]float64, 8)
			for i := range truth {
				mean, sd := rng.NormFloat64(), math.Exp(rng.NormFloat64()-2)
				pool.Members = append(pool.Members, dominance.Prediction([]float64{mean}, []float64{sd}))
				truth[i] = []float64{mean + sd*rng.NormFloat64()}
			}
			if chosen, evaluations := settle(c.selection, pool, truth, 3); evaluations == 0 {
				free++
				if best, _ := settle(new(dominance.Fronts), measured(truth...), truth, 3); !slices.Equal(best, chosen) {
					wrong++
				}
			}
		}
		require.InDelta(t, c.free, free/pools, 0.02)
		require.InDelta(t, c.wrong, wrong/free, c.accuracy)
	}
}

func TestCertifiedIsTrueWhenIntervalsHold(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	saved := 0
	for trial := range 3000 {
		n := 2 + rng.IntN(9)
		pool, truth := randomPool(rng, n, 1+trial%3, 0.3, trial%2 == 0), make([][]float64, n)
		for i, m := range pool.Members {
			for k := range m.Mean {
				truth[i] = append(truth[i], m.Mean[k]+z95*m.SD[k]*(2*rng.Float64()-1))
			}
		}
		survivors := 1 + rng.IntN(n-1)
		want, _ := settle(new(dominance.Fronts), measured(truth...), truth, survivors)
		got, _ := settle(new(dominance.Certified), pool, truth, survivors)
		require.Equal(t, want, got, "%v", truth)
		if slices.ContainsFunc(pool.Members, func(m dominance.Member) bool { return !m.Measured }) {
			saved++
		}
	}
	require.Greater(t, saved, 500)
}

func TestCertifiedSparesADominatedChild(t *testing.T) {
	pool := measured([]float64{0, 9}, []float64{4, 4}, []float64{9, 0})
	pool.Members = append(pool.Members, dominance.Prediction([]float64{6, 6}, []float64{0.5, 0.5}))
	require.Equal(t, dominance.Decision{Order: []int{0, 1, 2, 3}}, new(dominance.Certified).Select(pool, 3, nil))
	pool.Members[2] = dominance.Measurement(1, 10) // Now the child competes in the second front.
	require.Equal(t, []int{3}, new(dominance.Certified).Select(pool, 3, nil).Evaluate)
}

func TestHypervolumeDropsTheLeastContributorEachTime(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	for trial := range 300 {
		m := 2 + trial%2
		pool := randomPool(rng, 30, m, 1, false)
		tied := new(dominance.Sorter).Sort(pool, dominance.Exact{})[0]
		if len(tied) < 3 {
			continue
		}
		var points [][]float64
		for _, i := range tied {
			points = append(points, pool.Members[i].Value)
		}
		reference := make([]float64, m)
		for k := range reference {
			by := func(a, b []float64) int { return slices.Compare(a[k:], b[k:]) }
			reference[k] = 1.1*slices.MaxFunc(points, by)[k] - 0.1*slices.MinFunc(points, by)[k]
		}
		if trial%4 == 0 {
			slices.Reverse(tied)
		}
		dominance.Hypervolume{}.Keep(pool, tied, 1)
		for last := len(tied) - 1; last > 0; last-- {
			points = points[:0]
			for _, i := range tied[:last+1] {
				points = append(points, pool.Members[i].Value)
			}
			left := archive.Hypervolume(points[:last], reference)
			for at := range last {
				require.LessOrEqual(t, archive.Hypervolume(slices.Delete(slices.Clone(points), at, at+1), reference), left+1e-12)
			}
		}
	}
}

func TestCriteria(t *testing.T) {
	keep := func(c dominance.Criterion, pool *dominance.Pool, n int) []int {
		tied := []int{0, 1, 2, 3}
		c.Keep(pool, tied, n)
		return tied[:n]
	}
	front := measured([]float64{0, 10}, []float64{1, 9}, []float64{2, 2}, []float64{10, 0})
	require.Equal(t, []float64{math.Inf(1), 1, 1.8, math.Inf(1)}, dominance.CrowdingDistances(front, []int{0, 1, 2, 3}))
	require.Equal(t, []int{0, 3, 2}, keep(dominance.Crowding{}, front, 3))
	require.Equal(t, keep(dominance.Hypervolume{}, front, 2), keep(dominance.IntervalHypervolume{}, front, 2))

	// Nested intervals: the first has the lowest mean, and adds least.
	nested := intervals(0, 9, 0.1, 8.95, 4, 6, 5, 5.2)
	require.NotContains(t, keep(dominance.IntervalHypervolume{}, nested, 3), 0)
	require.Equal(t, []int{0, 1, 2}, keep(dominance.Hypervolume{}, nested, 3))

	inf := []float64{math.Inf(1), math.Inf(1)}
	for _, c := range []dominance.Criterion{dominance.Hypervolume{}, dominance.IntervalHypervolume{}, dominance.Crowding{}} {
		require.Equal(t, []int{0, 1}, keep(c, measured(inf, inf, inf, inf), 2))
	}
}

// BenchmarkSteadyState is one generation of a plain (100+1) host.
func BenchmarkSteadyState(b *testing.B) {
	for _, m := range []int{1, 2, 3} {
		b.Run(fmt.Sprintf("m=%d", m), func(b *testing.B) {
			rng := rand.New(rand.NewPCG(1, 1))
			draw := func() dominance.Member {
				v := make([]float64, m)
				for k := 1; k < m; k++ {
					v[k] = rng.Float64()
					v[0] -= v[k]
				}
				v[0] += 0.001 * rng.Float64()
				return dominance.Measurement(v...)
			}
			var fronts dominance.Fronts
			pool, next := &dominance.Pool{}, make([]dominance.Member, 101)
			for range 101 {
				pool.Members = append(pool.Members, draw())
			}
			for b.Loop() {
				for at, i := range fronts.Select(pool, 100, nil).Order {
					next[at] = pool.Members[i]
				}
				next[100] = draw()
				pool.Members, next = next, pool.Members
			}
		})
	}
}

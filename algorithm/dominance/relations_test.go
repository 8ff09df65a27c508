package dominance_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/archive"
)

var z95 = bounds.Z(0.05)

var transitive = map[string]dominance.Relation{
	"f": dominance.Exact{}, "u": dominance.Separated{}, "c": dominance.Bounds{}, "p": dominance.Means{},
	"o": dominance.Optimistic{}, "tau": dominance.Risk{}, "tau 0.3": dominance.Risk{Level: 0.3},
}

// randomPool has correlations of both signs, and many ties if on a grid.
func randomPool(rng *rand.Rand, n, m int, measuredShare float64, grid bool) *dominance.Pool {
	pool := &dominance.Pool{Z: z95, Members: make([]dominance.Member, n)}
	for i := range n {
		mean := make([]float64, m)
		for k := range mean {
			if mean[k] = rng.NormFloat64(); grid {
				mean[k] = math.Round(mean[k])
			}
		}
		pool.Members[i] = dominance.Measurement(mean...)
		pool.Members[i].Measured = rng.Float64() < measuredShare
	}
	for k := range m {
		factor := mat.NewDense(n, 3, nil)
		for i, member := range pool.Members {
			if scale := math.Exp(rng.NormFloat64() - 2.5); !member.Measured {
				factor.SetRow(i, []float64{scale * rng.NormFloat64(), scale * rng.NormFloat64(), scale * rng.NormFloat64()})
			}
		}
		cov := mat.NewSymDense(n, nil)
		cov.SymOuterK(1, factor)
		pool.Cov = append(pool.Cov, cov)
		for i, member := range pool.Members {
			member.SD[k] = math.Sqrt(cov.At(i, i))
		}
	}
	return pool
}

func forPools(count int, check func(pool *dominance.Pool)) {
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range count {
		check(randomPool(rng, 1+rng.IntN(10), 1+trial%3, []float64{0, 0.4, 1}[rng.IntN(3)], rng.IntN(2) == 0))
	}
}

func forPairs(pool *dominance.Pool, check func(i, j int)) {
	for i := range pool.Members {
		for j := range pool.Members {
			check(i, j)
		}
	}
}

func TestRelationsAreStrictPartialOrders(t *testing.T) {
	for name, r := range transitive {
		chains := 0
		forPools(600, func(pool *dominance.Pool) {
			forPairs(pool, func(i, j int) {
				if !r.Better(pool, i, j) {
					return
				}
				require.False(t, r.Better(pool, j, i), "%s is not asymmetric", name)
				for k := range pool.Members {
					if r.Better(pool, j, k) {
						chains++
						require.True(t, r.Better(pool, i, k), "%s is not transitive", name)
					}
				}
			})
		})
		require.Greater(t, chains, 1000, name)
	}
}

func TestRelationsReduceToParetoDominance(t *testing.T) {
	forPools(300, func(pool *dominance.Pool) {
		forPairs(pool, func(i, j int) {
			x, y := pool.Members[i], pool.Members[j]
			if !x.Measured || !y.Measured {
				require.False(t, dominance.Exact{}.Better(pool, i, j))
				return
			}
			want := archive.Dominates(x.Value, y.Value)
			require.Equal(t, want, dominance.Risk{Joint: true}.Better(pool, i, j))
			for name, r := range transitive {
				require.Equal(t, want, r.Better(pool, i, j), name)
			}
		})
	})
}

func TestRelationsImplyEachOtherStrictly(t *testing.T) {
	weaker := map[int]int{}
	forPools(900, func(pool *dominance.Pool) {
		u, level := dominance.Separated{}, dominance.Separated{}.Promise(pool)
		split, joint := dominance.Risk{Level: level}, dominance.Risk{Level: level, Joint: true}
		for n, pair := range [][2]dominance.Relation{
			{u, dominance.Bounds{}}, {dominance.Bounds{}, dominance.Means{}}, {u, dominance.Optimistic{}},
			{u, split}, {split, joint}, {joint, dominance.Means{}},
		} {
			forPairs(pool, func(i, j int) {
				strong, weak := pair[0].Better(pool, i, j), pair[1].Better(pool, i, j)
				require.True(t, weak || !strong, "%#v", pair)
				if weak && !strong {
					weaker[n]++
				}
			})
		}
	})
	require.Len(t, weaker, 6)
}

func TestJointRiskIsNotTransitive(t *testing.T) {
	pool := &dominance.Pool{Members: []dominance.Member{
		dominance.Prediction([]float64{-1.3, -0.01}, []float64{1, 0}),
		dominance.Measurement(0, 0),
		dominance.Prediction([]float64{0.01, 1.3}, []float64{0, 1}),
	}}
	joint := dominance.Risk{Level: 0.1, Joint: true}
	require.InDelta(t, 1-0.9032, pool.ErrorProbability(0, 1), 1e-4)
	require.InDelta(t, 1-0.8188, pool.ErrorProbability(0, 2), 1e-4)
	require.True(t, joint.Better(pool, 0, 1) && joint.Better(pool, 1, 2))
	require.False(t, joint.Better(pool, 0, 2))
	require.Equal(t, [][]int{{0}, {1}, {2}}, new(dominance.Sorter).Sort(pool, joint))
}

// With equal deviations τ needs √((1−ρ)/2) times the gap that u needs.
func TestRiskUsesCorrelation(t *testing.T) {
	for _, rho := range []float64{-1, 0, 0.9} {
		for _, factor := range []float64{0.999, 1.001} {
			gap := factor * 2 * z95 * math.Sqrt((1-rho)/2)
			pool := &dominance.Pool{
				Members: []dominance.Member{
					dominance.Prediction([]float64{0}, []float64{1}), dominance.Prediction([]float64{gap}, []float64{1}),
				},
				Cov: []*mat.SymDense{mat.NewSymDense(2, []float64{1, rho, rho, 1})},
			}
			require.Equal(t, factor > 1, dominance.Risk{}.Better(pool, 0, 1), "ρ = %g", rho)
		}
	}
}

func TestAnInfiniteDeviationIsACoinToss(t *testing.T) {
	pool := &dominance.Pool{Z: z95, Members: []dominance.Member{
		dominance.Prediction([]float64{0}, []float64{math.Inf(1)}), dominance.Measurement(1),
	}}
	require.Equal(t, 0.5, pool.ErrorProbability(0, 1))
	require.False(t, dominance.Risk{Level: 0.49}.Better(pool, 0, 1))
}

func TestBadRelationsAreErrors(t *testing.T) {
	for _, level := range []float64{-0.1, 0.5, math.NaN()} {
		require.Error(t, (&dominance.Fronts{Chain: []dominance.Relation{dominance.Risk{Level: level}}}).Validate())
		require.Error(t, (&dominance.Certified{Relation: dominance.Risk{Level: level}}).Validate())
	}
	require.Error(t, (&dominance.Fronts{Chain: []dominance.Relation{nil}}).Validate())
	require.NoError(t, new(dominance.Certified).Validate())
}

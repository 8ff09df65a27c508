package threshold_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/threshold"
)

func poolOf(values ...float64) *dominance.Pool {
	pool := &dominance.Pool{}
	for _, v := range values {
		pool.Members = append(pool.Members, dominance.Measurement(v))
	}
	return pool
}

// The quantile rule never rises again; the proportional one follows the pool.
func Example() {
	quantile, proportional := &threshold.Quantile{}, threshold.Proportional{Factor: 0.5}
	for _, pool := range []*dominance.Pool{poolOf(0, 4, 8), poolOf(0, 1, 2), poolOf(0, 6, 12)} {
		fmt.Println(quantile.Next(pool), proportional.Next(pool))
	}
	// Output:
	// [4] [2]
	// [1] [0.5]
	// [1] [3]
}

func TestQuantileMatchesDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		schedule, want := threshold.Quantile{Level: rng.Float64()}, math.Inf(1)
		for range 10 {
			var values, distances []float64
			for range 1 + rng.IntN(12) {
				v := math.Round(20 * rng.NormFloat64())
				for _, w := range values {
					if v != w {
						distances = append(distances, math.Abs(v-w))
					}
				}
				values = append(values, v)
			}
			if slices.Sort(distances); len(distances) > 0 {
				want = min(want, distances[int(math.Ceil(schedule.Level*float64(len(distances))))-1])
			}
			require.Equal(t, []float64{want}, schedule.Next(poolOf(append(values, math.Inf(1))...)))
		}
	}
}

func TestGeometricStartsAtTheFirstSpread(t *testing.T) {
	schedule := threshold.Geometric{Rate: 0.5}
	require.Equal(t, []float64{0}, schedule.Next(poolOf(3, 3)))
	require.Equal(t, []float64{4}, schedule.Next(poolOf(0, 4, 8)))
	require.Equal(t, []float64{2}, schedule.Next(poolOf(0, 40, 80)))
	require.Equal(t, []float64{7}, (&threshold.Geometric{Start: 7}).Next(poolOf(0, 1)))
}

func TestPoolsWithoutSpread(t *testing.T) {
	for _, pool := range []*dominance.Pool{poolOf(1), poolOf(1, 1), poolOf(math.Inf(1), math.Inf(1))} {
		require.Equal(t, []float64{0}, threshold.Proportional{}.Next(pool))
		require.Equal(t, []float64{math.Inf(1)}, threshold.Off{}.Next(pool))
		require.Equal(t, []float64{math.Inf(1)}, new(threshold.Quantile).Next(pool))
	}
}

func TestBadOptionsAreErrors(t *testing.T) {
	for _, schedule := range []interface{ Validate() error }{
		threshold.Constant{Epsilon: -1}, threshold.Constant{Epsilon: math.NaN()},
		&threshold.Geometric{Rate: 1.1}, &threshold.Geometric{Start: -1},
		&threshold.Quantile{Level: 2}, threshold.Proportional{Factor: math.Inf(1)},
	} {
		require.Error(t, schedule.Validate(), "%+v", schedule)
	}
}

package archive_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/archive"
)

// inclusionExclusion is the hypervolume by its definition, in O(2^n).
func inclusionExclusion(points [][]float64, reference []float64) float64 {
	var sum float64
	for subset := 1; subset < 1<<len(points); subset++ {
		term, corner := -1.0, slices.Repeat([]float64{math.Inf(-1)}, len(reference))
		for i, p := range points {
			if subset>>i&1 == 1 {
				term = -term
				for j := range corner {
					corner[j] = max(corner[j], p[j])
				}
			}
		}
		for j, r := range reference {
			term *= max(r-corner[j], 0)
		}
		sum += term
	}
	return sum
}

// randomPoints lie in [−3, 3); on a grid they have many ties and duplicates.
func randomPoints(rng *rand.Rand, n, m int, grid bool) [][]float64 {
	points := make([][]float64, n)
	for i := range points {
		for range m {
			v := 6*rng.Float64() - 3
			if grid {
				v = math.Floor(v)
			}
			points[i] = append(points[i], v)
		}
	}
	return points
}

// spherePoints are mutually non-dominated.
func spherePoints(rng *rand.Rand, n, m int) [][]float64 {
	points := randomPoints(rng, n, m, false)
	for _, p := range points {
		floats.AddConst(3, p)
		floats.Scale(1/floats.Norm(p, 2), p)
	}
	return points
}

func without(points [][]float64, i int) [][]float64 {
	return slices.Delete(slices.Clone(points), i, i+1)
}

func TestHypervolumeMatchesDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for trial := range 1800 {
		m := 1 + trial%6
		points := randomPoints(rng, rng.IntN(9), m, rng.IntN(2) == 0)
		before := slices.Clone(points)
		reference := slices.Repeat([]float64{2}, m)
		want := inclusionExclusion(points, reference)
		require.InDelta(t, want, archive.Hypervolume(points, reference), 1e-9, "%v", points)
		for i, got := range archive.Contributions(points, reference) {
			rest := without(points, i)
			loss := want - inclusionExclusion(rest, reference)
			require.InDelta(t, loss, got, 1e-9, "point %d of %v", i, points)
			require.InDelta(t, loss, archive.Gain(points[i], rest, reference), 1e-9)
			require.GreaterOrEqual(t, got, 0.0)
		}
		require.Equal(t, before, points)
	}
}

// A constant extra objective sends the same points through another algorithm.
func TestSweepsMatchRecursionOnLargeFronts(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 1))
	for m := 2; m <= 3; m++ {
		points := spherePoints(rng, 5000, m)
		reference := slices.Repeat([]float64{1.1}, m)
		shares := archive.Contributions(points, reference)
		for i := range 20 {
			require.InDelta(t, archive.Gain(points[i], without(points, i), reference), shares[i], 1e-13)
		}
		var lifted [][]float64
		for _, p := range points[:300] {
			lifted = append(lifted, slices.Concat([]float64{0, 0}, p))
		}
		require.InDelta(t, archive.Hypervolume(lifted, slices.Concat([]float64{1, 1}, reference)),
			archive.Hypervolume(points[:300], reference), 1e-12)
	}
}

func TestHypervolumeIgnoresNaN(t *testing.T) {
	points := [][]float64{{0, 0}, {math.NaN(), -1}, {-1, math.Inf(1)}}
	require.Equal(t, []float64{1, 0, 0}, archive.Contributions(points, []float64{1, 1}))
}

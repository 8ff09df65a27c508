package improvement

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/sapeo-go/sapeo/archive"
)

// gridPoints have ties, duplicates and dominated members, and some lie beyond 1.
func gridPoints(rng *rand.Rand, n, m int) [][]float64 {
	points := make([][]float64, n)
	for i := range points {
		for range m {
			points[i] = append(points[i], float64(rng.IntN(12))/10)
		}
	}
	return points
}

func TestCertainGainIsThatOfTheArchive(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var space Space
	for trial := range 500 {
		m := 1 + trial%5
		front, reference := gridPoints(rng, rng.IntN(20), m), slices.Repeat([]float64{1}, m)
		space.Reset(front, reference)
		for _, point := range gridPoints(rng, 5, m) {
			require.InDelta(t, archive.Gain(point, front, reference), space.MeanGain(point, make([]float64, m)), 1e-12)
		}
	}
}

func TestExpectedGainMatchesSimulation(t *testing.T) {
	errors := distuv.StudentsT{Sigma: 1, Nu: 4, Src: rand.NewPCG(2, 1)}
	front, reference := [][]float64{{0, 0.6, 0.5}, {0.5, 0.2, 0.7}, {0.7, 0.7, 0}}, []float64{1, 1, 1}
	center, scale := []float64{0.5, 0.4, 0.5}, []float64{0.1, 0.2, 0.05}
	gains, point := make([]float64, 20_000), make([]float64, 3)
	for i := range gains {
		for k := range point {
			point[k] = center[k] + scale[k]*errors.Rand()
		}
		gains[i] = archive.Gain(point, front, reference)
	}
	var space Space
	space.Reset(front, reference)
	mean, deviation := stat.MeanStdDev(gains, nil)
	require.InDelta(t, mean, space.MeanGain(center, scale), 4*deviation/math.Sqrt(float64(len(gains))))
}

func TestDoubtDiscountsGainsBelowZero(t *testing.T) {
	space := Space{Doubt: []float64{0.75, 0}}
	space.Reset([][]float64{{0.5, 0.5}}, []float64{1, 1})
	require.InDelta(t, 0.5*(0.5+0.25*2), space.MeanGain([]float64{-2, 0.5}, []float64{0, 0}), 1e-12)
}

func TestProbabilityIsStudents(t *testing.T) {
	law := distuv.StudentsT{Sigma: 2, Nu: 4}
	for _, gap := range []float64{-30, -3, -0.1, 0, 1, 50} {
		require.InEpsilon(t, law.CDF(gap), Probability(gap, 2), 1e-9)
	}
	require.InEpsilon(t, 3e-40, Probability(-1e10, 1), 1e-9, "the tail is 3/t⁴")
	require.Equal(t, 1.0, Probability(0, 0))
	require.Equal(t, 0.0, Probability(-1, 0))
}

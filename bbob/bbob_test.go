package bbob

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/archive"
)

func uniformIn(random *rand.Rand, dimension int, lower, upper float64) []float64 {
	x := make([]float64, dimension)
	for k := range x {
		x[k] = lower + (upper-lower)*random.Float64()
	}
	return x
}

func TestOptimumIsLowest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for function := 1; function <= 24; function++ {
		for _, dimension := range []int{2, 7, 81} {
			f, err := NewFunction(function, 1+random.IntN(math.MaxInt32), dimension)
			require.NoError(t, err)
			require.InDelta(t, f.OptimalValue(), f.Value(f.Optimum()), 1e-9, f.Name())
			for range 20 {
				require.Greater(t, f.Value(uniformIn(random, dimension, -Bound, Bound)), f.OptimalValue(), f.Name())
			}
		}
	}
}

func TestPointsThatAreNotFinite(t *testing.T) {
	f := newFunction(21, 1, 2)
	assert.True(t, math.IsInf(f.Value([]float64{math.NaN(), math.Inf(-1)}), 1))
	assert.True(t, math.IsNaN(f.Value([]float64{math.NaN(), 0})))
}

func TestUnknownProblemsSayWhatIsValid(t *testing.T) {
	for id, message := range map[ID]string{
		{"cec", 1, 1, 2}:                "bbob-biobj-ext classic",
		{Single, 25, 1, 2}:              "1-24",
		{Biobjective, 56, 1, 2}:         "1-55",
		{BiobjectiveExtended, 93, 1, 2}: "1-92",
		{Biobjective, 1, 16, 2}:         "1-15",
		{Single, 1, 0, 2}:               "instance 0",
		{Noisy, 1, 1, 2}:                "101-130",
		{MixedInteger, 1, 1, 7}:         "multiples of 5",
		{Constrained, 1, 1, 41}:         "2-40",
		{Classic, 1, 1, 1}:              "2-4096",
	} {
		_, err := New(id)
		assert.ErrorContains(t, err, message)
	}
}

func TestTargets(t *testing.T) {
	single, pair := Targets(1), Targets(2)
	require.Len(t, single, 51)
	require.Len(t, pair, 58)
	assert.InEpsilonSlice(t, []float64{100, 1e-8}, []float64{single[0], single[50]}, 1e-15)
	assert.InDeltaSlice(t, []float64{1, 1e-5, 0, -1e-5, -1e-4}, []float64{pair[0], pair[50], pair[51], pair[52], pair[57]}, 1e-19)
}

func TestScorerFollowsTheHypervolume(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, function := range []int{3, 9} { // Both have the unit box between ideal and nadir.
		p, err := New(ID{Classic, function, 1, 4})
		require.NoError(t, err)
		scorer, m := p.NewScorer(), p.ID.Objectives()
		scorer.Observe(append(make([]float64, m-2), 4, 5)...)
		assert.InDelta(t, p.Reference+5, scorer.Delta(), 1e-9)

		var points [][]float64
		for range 300 {
			point := uniformIn(random, m, 0.1, 1.2)
			point[0] = math.Round(20*point[0]) / 20 // for ties
			scorer.Observe(point...)
			points = append(points, point)
			if volume := archive.Hypervolume(points, p.Nadir); volume > 0 {
				require.InDelta(t, p.Reference-volume, scorer.Delta(), 1e-10)
			}
		}
	}
}

func TestPlaceholderIsNeverScored(t *testing.T) {
	for _, id := range []ID{{Biobjective, 1, 11, 2}, {Biobjective, 1, 1, 4}, {BiobjectiveExtended, 56, 1, 2}} {
		p, err := New(id)
		require.NoError(t, err)
		scorer := p.NewScorer()
		scorer.Observe(p.Ideal...)
		assert.Nil(t, scorer.Hits())
		assert.False(t, scorer.Done())
	}
}

func BenchmarkValue(b *testing.B) {
	x := slices.Repeat([]float64{1.3}, 10)
	for function := 1; function <= 24; function++ {
		f := newFunction(function, 1, len(x))
		b.Run(fmt.Sprint("f", function), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				f.Value(x)
			}
		})
	}
}

package stats

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"
)

var tied = rapid.SliceOfN(rapid.SampledFrom([]float64{-3, -2, -1, 1, 2, 2.5, 4, math.Inf(1)}), 1, 5)

func sign(a, b float64) float64 {
	if a == b {
		return 0
	}
	return math.Copysign(1, a-b)
}

// The tests below need no ranks: they count pairs, over every relabelling.

func TestRankSumMatchesEnumeration(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := tied.Draw(t, "a"), tied.Draw(t, "b")
		all := slices.Concat(a, b)
		excess := func(inFirst uint) (sum float64) {
			for i, x := range all {
				for j, y := range all {
					if inFirst>>i&1 > inFirst>>j&1 {
						sum += sign(x, y)
					}
				}
			}
			return sum
		}
		observed := excess(1<<len(a) - 1)
		var extreme, total float64
		for set := range uint(1) << len(all) {
			if bits.OnesCount(set) == len(a) {
				if total++; math.Abs(excess(set)) >= math.Abs(observed) {
					extreme++
				}
			}
		}
		assert.InDelta(t, extreme/total, RankSum(a, b).P, 1e-12)
		assert.InDelta(t, observed/float64(len(a)*len(b)), RankSum(a, b).Effect, 1e-12)
	})
}

func TestSignedRankMatchesEnumeration(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := slices.Concat(tied.Draw(t, "some"), tied.Draw(t, "more"))
		excess := func(flipped uint) (sum float64) {
			signed := func(i int) float64 { return d[i] * (1 - 2*float64(flipped>>i&1)) }
			for i := range d {
				for j := range i + 1 {
					sum += sign(signed(i), -signed(j))
				}
			}
			return math.Abs(sum)
		}
		var extreme float64
		for flipped := range uint(1) << len(d) {
			if excess(flipped) >= excess(0) {
				extreme++
			}
		}
		assert.InDelta(t, extreme/float64(int(1)<<len(d)), SignedRank(append(d, 0)).P, 1e-12)
	})
}

func TestLargeSamplesHoldTheirLevel(t *testing.T) {
	const trials = 2000
	random := rand.New(rand.NewPCG(1, 1))
	sample := func(n int) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = math.Round(3 * random.NormFloat64())
		}
		return values
	}
	var rankSum, signedRank float64
	for range trials {
		if RankSum(sample(30), sample(45)).P < 0.05 {
			rankSum++
		}
		if SignedRank(sample(70)).P < 0.05 {
			signedRank++
		}
	}
	assert.InDelta(t, 0.05, rankSum/trials, 0.015)
	assert.InDelta(t, 0.05, signedRank/trials, 0.015)
	assert.Equal(t, Result{P: 1}, RankSum(make([]float64, 50), make([]float64, 50)))
}

func TestHolm(t *testing.T) {
	assert.InDeltaSlice(t, []float64{0.09, 0.04, 0.09, 0.6}, Holm([]float64{0.04, 0.01, 0.03, 0.6}), 1e-12)
}

func TestBootstrapOfAMeanMatchesNormalTheory(t *testing.T) {
	values := make([]float64, 200)
	for i := range values {
		values[i] = float64(i)
	}
	mean, deviation := stat.MeanStdDev(values, nil)
	half := 1.96 * deviation / math.Sqrt(200)
	low, high := Bootstrap(values, func(v []float64) float64 { return stat.Mean(v, nil) })
	assert.InDelta(t, mean-half, low, half/10)
	assert.InDelta(t, mean+half, high, half/10)
}

func TestQuantile(t *testing.T) {
	assert.InDelta(t, 2.5, Quantile([]float64{4, 1, 3, 2}, 0.5), 0)
	assert.InDelta(t, 4, Quantile([]float64{4, 1, 3, 2}, 1), 0)
	assert.True(t, math.IsInf(Quantile([]float64{1, math.Inf(1), math.Inf(1), math.Inf(1)}, 0.5), 1))
}

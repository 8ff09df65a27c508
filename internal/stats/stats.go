// Package stats holds the distribution-free tests and intervals that reports
// use to compare optimisers. Samples may hold infinities but no NaN.
package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/sapeo-go/sapeo/internal/list"
)

// Result is the outcome of a two-sided test.
type Result struct {
	P float64
	// Effect is the rank-biserial correlation, from -1 to 1. It is negative when
	// the first sample, or the differences, tend to be low.
	Effect float64
}

// exactLimit is the largest number of values whose p-value is counted exactly,
// ties included. Larger samples use the normal approximation.
const exactLimit = 40

// RankSum is the Wilcoxon–Mann–Whitney test that two independent samples come
// from one distribution.
func RankSum(a, b []float64) Result {
	if len(a) == 0 || len(b) == 0 {
		return Result{P: 1}
	}
	ranks := midranks(slices.Concat(a, b))
	m, n := float64(len(a)), float64(len(b))
	mean := m * (m + n + 1) / 2
	shift := floats.Sum(ranks[:len(a)]) - mean
	result := Result{Effect: 2 * shift / (m * n)}
	if len(ranks) <= exactLimit {
		result.P = tails(subsetSums(ranks, len(a))[len(a)], mean, shift)
	} else {
		floats.AddConst(-(m+n+1)/2, ranks)
		result.P = normalTails(shift, m*n/((m+n)*(m+n-1))*floats.Dot(ranks, ranks))
	}
	return result
}

// SignedRank is Wilcoxon's test that paired differences are symmetric about
// zero. Differences of zero are left out.
func SignedRank(differences []float64) Result {
	differences = list.Filter(differences, func(d float64) bool { return d != 0 })
	if len(differences) == 0 {
		return Result{P: 1}
	}
	ranks := midranks(list.Map(differences, math.Abs))
	mean := floats.Sum(ranks) / 2
	var shift float64
	for i, d := range differences {
		shift += math.Copysign(ranks[i], d) / 2
	}
	if len(ranks) > exactLimit {
		return Result{P: normalTails(shift, floats.Dot(ranks, ranks)/4), Effect: shift / mean}
	}
	bySize := subsetSums(ranks, len(ranks))
	for _, counts := range bySize[1:] {
		floats.Add(bySize[0], counts)
	}
	return Result{P: tails(bySize[0], mean, shift), Effect: shift / mean}
}

// midranks ranks values from 1; ties share the mean of their ranks.
func midranks(values []float64) []float64 {
	sorted := slices.Sorted(slices.Values(values))
	return list.Map(values, func(v float64) float64 {
		below := sort.SearchFloat64s(sorted, v)
		upTo := sort.Search(len(sorted), func(i int) bool { return sorted[i] > v })
		return float64(below+upTo+1) / 2
	})
}

// subsetSums counts at [k][s] the subsets of k ranks whose sum is s/2, for k up to size.
func subsetSums(ranks []float64, size int) [][]float64 {
	counts := make([][]float64, size+1)
	for k := range counts {
		counts[k] = make([]float64, len(ranks)*(len(ranks)+1)+1)
	}
	counts[0][0] = 1
	for _, rank := range ranks {
		step := int(2 * rank)
		for k := size; k > 0; k-- {
			floats.Add(counts[k][step:], counts[k-1][:len(counts[k])-step])
		}
	}
	return counts
}

// tails returns the share of subsets whose sum is at least |shift| from the mean.
func tails(counts []float64, mean, shift float64) float64 {
	var extreme float64
	for s, count := range counts {
		if math.Abs(float64(s)/2-mean) >= math.Abs(shift) {
			extreme += count
		}
	}
	return extreme / floats.Sum(counts)
}

// normalTails approximates tails, with a correction for continuity.
func normalTails(shift, variance float64) float64 {
	if math.Abs(shift) <= 0.5 {
		return 1
	}
	return 2 * distuv.UnitNormal.CDF((0.5-math.Abs(shift))/math.Sqrt(variance))
}

// Holm adjusts p-values so that rejecting those below α wrongly rejects any
// with probability at most α (Holm 1979).
func Holm(p []float64) []float64 {
	adjusted, order := make([]float64, len(p)), make([]int, len(p))
	floats.ArgsortStable(slices.Clone(p), order)
	var floor float64
	for rank, i := range order {
		floor = max(floor, min(float64(len(p)-rank)*p[i], 1))
		adjusted[i] = floor
	}
	return adjusted
}

// Bootstrap returns a 95% percentile interval for a statistic of independent
// units, from 1000 resamples. The statistic may reorder its argument but not
// keep it. The same input gives the same interval; no units give NaN.
func Bootstrap[Unit any](units []Unit, statistic func([]Unit) float64) (low, high float64) {
	const resamples = 1000
	if len(units) == 0 {
		return math.NaN(), math.NaN()
	}
	random := rand.New(rand.NewPCG(1, 2))
	resample := make([]Unit, len(units))
	values := make([]float64, resamples)
	for i := range values {
		for j := range resample {
			resample[j] = units[random.IntN(len(units))]
		}
		values[i] = statistic(resample)
	}
	return Quantile(values, 0.025), Quantile(values, 0.975)
}

// Quantile interpolates linearly between the sorted values, so that 0.5 gives
// the usual median. It leaves values unchanged, and gives NaN for none.
func Quantile(values []float64, p float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(values))
	index, fraction := math.Modf(p * float64(len(sorted)-1))
	below := sorted[int(index)]
	if fraction == 0 || math.IsInf(below, 0) {
		return below
	}
	return below + fraction*(sorted[int(index)+1]-below)
}

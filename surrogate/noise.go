package surrogate

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/internal/stats"
)

// DetectNoise looks for noise in outputs that a search has measured, in this order,
// at points of the unit cube. It returns a rough deviation for each output, or 0
// where nothing shows noise, which does not prove that there is none.
//
// Noise shows where one point has two values, or where the search has stalled among
// points of which the closest differ as much as any. A function, however rugged,
// differs less as points come closer, and one with steps has equal values.
func DetectNoise(points [][]float64, outputs ...[]float64) []float64 {
	const medianGap = 0.954 // between two standard normal values
	repeats, near := repeatedPairs(points), closestPairs(points)
	far := crossPairs(points, near)
	return list.Map(outputs, func(values []float64) float64 {
		gap := gapOf(repeats, values, 0.5)
		if gap == 0 && far != nil && looksWhite(near, far, values) {
			gap = gapOf(near, values, 0.5)
		}
		return gap / medianGap
	})
}

// pair holds the indices of two points, and their largest difference in a coordinate.
type pair struct {
	a, b     int
	distance float64
}

func newPair(points [][]float64, a, b int) pair {
	return pair{a, b, floats.Distance(points[a], points[b], math.Inf(1))}
}

// early is the number of first values that give an output its scale.
const early = 10

// looksWhite reports whether the near pairs differ as the far ones do. Its constants
// come from exact runs on BBOB, of which very few pass.
func looksWhite(near, far []pair, values []float64) bool {
	const (
		alike, nearestAlike, unequal = 0.6, 0.5, 0.1 // of the far pairs' median gap
		nearest, equal               = 10, 0.002     // pairs, none of which may differ by as little as this
		// A gap that is not small against the early values may be ruggedness, unless the pairs are very close.
		small, veryClose = 0.1, 0.002
	)
	gap, farGap, first := gapOf(near, values, 0.5), gapOf(far, values, 0.5), values[:early]
	return gap > alike*farGap &&
		gapOf(near[:nearest], values, 0.5) > nearestAlike*farGap &&
		gapOf(near, values, 0.25) > unequal*farGap &&
		gapOf(near[:nearest], values, 0) > equal*farGap &&
		(gap < small*(slices.Max(first)-slices.Min(first)) || near[len(near)/2].distance < veryClose) &&
		!drifts(near, values)
}

// drifts reports whether the later values among the pairs differ from the earlier
// ones, as they do while a search makes progress.
func drifts(pairs []pair, values []float64) bool {
	const significant = 0.02
	var indices []int
	for _, p := range pairs {
		indices = append(indices, p.a, p.b)
	}
	slices.Sort(indices)
	series := list.Map(indices, func(i int) float64 { return values[i] })
	return stats.RankSum(series[:len(series)/2], series[len(series)/2:]).P < significant
}

// gapOf returns a quantile of the differences within the pairs, or 0 without any.
// What is mere rounding, against a value or the early ones, counts as 0.
func gapOf(pairs []pair, values []float64, level float64) float64 {
	const rounding = 1e-9
	if len(pairs) == 0 {
		return 0
	}
	size := stats.Quantile(list.Map(values[:min(len(values), early)], math.Abs), 0.25)
	return stats.Quantile(list.Map(pairs, func(p pair) float64 {
		if gap := math.Abs(values[p.a] - values[p.b]); gap > rounding*max(size, math.Abs(values[p.a])) {
			return gap
		}
		return 0
	}), level)
}

func repeatedPairs(points [][]float64) (pairs []pair) {
	latest := map[uint64]int{}
	for i, point := range points {
		hash := number.Hash(0, point...)
		if before, seen := latest[hash]; seen {
			pairs = append(pairs, pair{a: before, b: i})
		}
		latest[hash] = i
	}
	return pairs
}

// closestPairs pairs the latest points, the closest first and no point twice. It
// returns nil unless enough of them are close.
func closestPairs(points [][]float64) (near []pair) {
	const latest, fewest, most, closeBy = 500, 20, 32, 0.02
	var pairs []pair
	for first, a := max(len(points)-latest, 0), len(points)-1; a > first; a-- {
		for b := first; b < a; b++ {
			if p := newPair(points, a, b); p.distance > 0 && p.distance < closeBy {
				pairs = append(pairs, p)
			}
		}
	}
	slices.SortFunc(pairs, func(p, q pair) int { return cmp.Compare(p.distance, q.distance) })
	used := make([]bool, len(points))
	for _, p := range pairs {
		if len(near) < most && !used[p.a] && !used[p.b] {
			near, used[p.a], used[p.b] = append(near, p), true, true
		}
	}
	if len(near) < fewest {
		return nil
	}
	return near
}

// crossPairs pairs points of different pairs that lie well apart, or returns nil if few do.
func crossPairs(points [][]float64, near []pair) (far []pair) {
	const farther, fewest = 3, 40
	for i, p := range near {
		for _, q := range near[:i] {
			for _, cross := range []pair{newPair(points, p.a, q.a), newPair(points, p.b, q.b)} {
				if cross.distance > farther*p.distance {
					far = append(far, cross)
				}
			}
		}
	}
	if len(far) < fewest {
		return nil
	}
	return far
}

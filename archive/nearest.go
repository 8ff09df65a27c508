package archive

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

type neighbour struct {
	squared float64
	index   int
}

func (n neighbour) compare(o neighbour) int {
	return cmp.Or(cmp.Compare(n.squared, o.squared), n.index-o.index)
}

// Nearest returns the indices of the k entries nearest to center, failed ones
// included: nearest first, ties by index. It overwrites dst, and allocates
// only to grow. The distance is |metric·(x − center)|, or Euclidean when metric is nil.
//
// It scans the whole archive, which beats a tree when the metric changes
// every few queries.
func (a *Archive) Nearest(dst []int, center []float64, k int, metric *mat.Dense) []int {
	dst = dst[:0]
	if k <= 0 {
		return dst
	}
	a.offset = append(a.offset[:0], center...)
	found, limit := a.found[:0], math.Inf(1)
	// A search moves on, so the latest entries tighten the limit soonest.
	for i := len(a.entries) - 1; i >= 0; i-- {
		floats.SubTo(a.offset, a.entries[i].X, center)
		squared := squaredLength(a.offset, metric, limit)
		if squared > limit {
			continue
		}
		found = append(found, neighbour{squared, i})
		if len(found)/2 >= k {
			slices.SortFunc(found, neighbour.compare)
			found, limit = found[:k], found[k-1].squared
		}
	}
	slices.SortFunc(found, neighbour.compare)
	for _, n := range found[:min(k, len(found))] {
		dst = append(dst, n.index)
	}
	a.found = found
	return dst
}

// squaredLength returns |metric·v|², or any value above limit if it exceeds that.
func squaredLength(v []float64, metric *mat.Dense, limit float64) float64 {
	if metric == nil {
		return floats.Dot(v, v)
	}
	var sum float64
	rows, _ := metric.Dims()
	for r := 0; r < rows && sum <= limit; r++ {
		component := floats.Dot(metric.RawRowView(r), v)
		sum += component * component
	}
	return sum
}

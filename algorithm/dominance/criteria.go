package dominance

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/list"
)

// Hypervolume is the criterion ho, and that of SMS-EMOA: drop the member that
// contributes least hypervolume, by measured or predicted value, and repeat.
// The reference point lies a tenth of the range beyond the worst of the tied
// values. With one objective the lowest values are kept.
type Hypervolume struct{}

// Keep implements Criterion.
func (Hypervolume) Keep(pool *Pool, tied []int, n int) {
	if pool.Objectives() == 1 {
		slices.SortStableFunc(tied, func(i, j int) int {
			return cmp.Compare(pool.Members[i].Value[0], pool.Members[j].Value[0])
		})
		return
	}
	if n >= len(tied) || !pool.allFinite(tied) {
		return
	}
	reference := referencePoint(pool.values(tied), tieMargin)
	for ; len(tied) > n; tied = tied[:len(tied)-1] {
		least, ok := leastStep(pool, tied, reference)
		if !ok {
			least = leastContributor(pool.values(tied), reference, func(int) bool { return true })
		}
		moveToEnd(tied, least)
	}
}

// leastStep is leastContributor in O(n) time, for the usual case of a sorted
// front of two objectives. It fails on any other.
func leastStep(pool *Pool, tied []int, reference []float64) (least int, ok bool) {
	if len(reference) != 2 {
		return 0, false
	}
	above, smallest := reference[1], math.Inf(1)
	for at, i := range tied {
		value, right := pool.Members[i].Value, reference[0]
		if at+1 < len(tied) {
			right = pool.Members[tied[at+1]].Value[0]
		}
		if right <= value[0] || above <= value[1] {
			return 0, false
		}
		if area := (right - value[0]) * (above - value[1]); area <= smallest {
			least, smallest = at, area
		}
		above = value[1]
	}
	return least, true
}

// leastContributor returns the eligible point that adds least hypervolume. Of
// equals it takes a dominated one if it can, and otherwise the last.
func leastContributor(points [][]float64, reference []float64, eligible func(int) bool) int {
	shares := archive.Contributions(points, reference)
	least := -1
	for at, share := range shares {
		if eligible(at) && (least < 0 || share < shares[least] ||
			share == shares[least] && !archive.Dominates(points[at], points[least])) {
			least = at
		}
	}
	return least
}

// IntervalHypervolume is the criterion hc, which favours intervals that are
// low and tight. Per objective it takes each member's hypervolume contribution
// among the points (lo, up), and drops the member with the least product.
// Equal products, zero above all, are decided as by Hypervolume.
type IntervalHypervolume struct{}

// Keep implements Criterion.
func (IntervalHypervolume) Keep(pool *Pool, tied []int, n int) {
	if n >= len(tied) || !pool.allFinite(tied) {
		return
	}
	reference := referencePoint(pool.values(tied), tieMargin)
	corners := make([][]float64, pool.Objectives())
	for k := range corners {
		corners[k] = referencePoint(pool.intervals(tied, k), tieMargin)
	}
	for ; len(tied) > n; tied = tied[:len(tied)-1] {
		products := slices.Repeat([]float64{1}, len(tied))
		for k, corner := range corners {
			floats.Mul(products, archive.Contributions(pool.intervals(tied, k), corner))
		}
		smallest := floats.Min(products)
		moveToEnd(tied, leastContributor(pool.values(tied), reference, func(at int) bool {
			return !(products[at] > smallest)
		}))
	}
}

// Crowding is the criterion of NSGA-II: keep the members with the largest
// crowding distance.
type Crowding struct{}

// Keep implements Criterion.
func (Crowding) Keep(pool *Pool, tied []int, _ int) {
	distance := make([]float64, len(pool.Members))
	for at, d := range CrowdingDistances(pool, tied) {
		distance[tied[at]] = d
	}
	slices.SortStableFunc(tied, func(i, j int) int { return cmp.Compare(distance[j], distance[i]) })
}

// CrowdingDistances returns for each member of front the gaps between its two
// neighbours, summed over the objectives in units of their ranges. The
// extremes get +Inf (Deb, Pratap, Agarwal and Meyarivan 2002).
func CrowdingDistances(pool *Pool, front []int) []float64 {
	n := len(front)
	distances, order := make([]float64, n), identity(nil, n)
	if n == 0 || !pool.allFinite(front) {
		return distances
	}
	for k := range pool.Objectives() {
		column := list.Map(front, func(i int) float64 { return pool.Members[i].Value[k] })
		slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(column[a], column[b]), a-b) })
		distances[order[0]], distances[order[n-1]] = math.Inf(1), math.Inf(1)
		span := column[order[n-1]] - column[order[0]]
		for at := 1; at < n-1 && span > 0; at++ {
			distances[order[at]] += (column[order[at+1]] - column[order[at-1]]) / span
		}
	}
	return distances
}

// Oldest keeps the members that come first in the pool: parents before offspring.
type Oldest struct{}

// Keep implements Criterion.
func (Oldest) Keep(_ *Pool, tied []int, _ int) { slices.Sort(tied) }

// Newest is Hypervolume, except that with one objective offspring beat parents
// of equal value. That lets an elitist search drift across a plateau.
type Newest struct{}

// Keep implements Criterion.
func (Newest) Keep(pool *Pool, tied []int, n int) {
	if pool.Objectives() == 1 {
		slices.SortFunc(tied, func(i, j int) int { return j - i })
	}
	Hypervolume{}.Keep(pool, tied, n)
}

// tieMargin is that of the criteria's reference point.
const tieMargin = 0.1

// referencePoint lies a share of the range beyond the worst value of each
// coordinate. Where all values are equal, any margin ranks alike.
func referencePoint(points [][]float64, margin float64) []float64 {
	reference := make([]float64, len(points[0]))
	for k := range reference {
		low, high := points[0][k], points[0][k]
		for _, p := range points {
			low, high = min(low, p[k]), max(high, p[k])
		}
		reference[k] = high + margin*(high-low)
		if reference[k] == high {
			reference[k] += max(1, math.Abs(high))
		}
	}
	return reference
}

func moveToEnd(members []int, at int) {
	moved := members[at]
	copy(members[at:], members[at+1:])
	members[len(members)-1] = moved
}

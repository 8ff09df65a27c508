package archive

import (
	"cmp"
	"slices"
)

// Hypervolume returns the volume that the points dominate and the reference
// bounds. Points may be dominated, repeated or beyond the reference; those with
// a NaN count for nothing. It is exact, and takes O(n log n) time up to three objectives.
func Hypervolume(points [][]float64, reference []float64) float64 {
	inner, _ := inside(points, reference)
	return volume(inner, reference)
}

// Gain returns the hypervolume that point would add to that of points.
func Gain(point []float64, points [][]float64, reference []float64) float64 {
	if !below(point, reference) {
		return 0
	}
	inner, _ := inside(points, reference)
	return exclusive(point, inner, reference)
}

// Contributions returns for each point the hypervolume that would be lost
// without it: 0 for one that is dominated, repeated or beyond the reference.
// It is exact, and takes O(n log n) time up to three objectives.
func Contributions(points [][]float64, reference []float64) []float64 {
	result := make([]float64, len(points))
	inner, origin := inside(points, reference)
	if m := len(reference); m == 2 || m == 3 {
		for i, share := range sweepContributions(inner, reference) {
			result[origin[i]] = share
		}
		return result
	}
	for i := range inner {
		// inner[1:] holds all the others once point i is at the head.
		inner[0], inner[i] = inner[i], inner[0]
		result[origin[i]] = exclusive(inner[0], inner[1:], reference)
	}
	return result
}

// inside returns the points strictly below the reference, and their indices.
func inside(points [][]float64, reference []float64) (inner [][]float64, origin []int) {
	inner, origin = make([][]float64, 0, len(points)), make([]int, 0, len(points))
	for i, p := range points {
		if below(p, reference) {
			inner, origin = append(inner, p), append(origin, i)
		}
	}
	return inner, origin
}

func below(point, reference []float64) bool {
	for j, r := range reference {
		if !(point[j] < r) {
			return false
		}
	}
	return true
}

// volume is Hypervolume in the first len(reference) objectives of points below
// the reference, which it reorders. From four objectives on it is the WFG
// algorithm with slicing (While, Bradstreet and Barone 2012).
func volume(points [][]float64, reference []float64) float64 {
	last := len(reference) - 1
	switch {
	case len(points) == 0 || last < 0:
		return 0
	case len(points) == 1:
		return box(points[0], reference)
	case last == 1 || last == 2:
		return sweepVolume(points, reference)
	}
	slices.SortFunc(points, func(p, q []float64) int { return cmp.Compare(p[last], q[last]) })
	if last == 0 {
		return box(points[0], reference)
	}
	var sum float64
	for i, p := range points {
		sum += (reference[last] - p[last]) * exclusive(p, points[:i], reference[:last])
	}
	return sum
}

// exclusive returns the volume of point's box less what the others cover of it.
func exclusive(point []float64, others [][]float64, reference []float64) float64 {
	m := len(reference)
	limit := slices.Clone(reference)
	if !tighten(limit, point, others) {
		return 0
	}
	const batch = 8 // corners are allocated together
	var store []float64
	overlaps := make([][]float64, 0, batch) // Mutually non-dominated corners of the shared boxes.
	for _, other := range others {
		if !covers(other[:m], limit) {
			continue
		}
		if len(store) == 0 {
			store = make([]float64, m*min(batch, len(others)))
		}
		corner := store[:m:m]
		for j := range corner {
			corner[j] = max(point[j], other[j])
		}
		if slices.ContainsFunc(overlaps, func(o []float64) bool { return covers(o, corner) }) {
			continue
		}
		overlaps = append(slices.DeleteFunc(overlaps, func(o []float64) bool { return covers(corner, o) }), corner)
		store = store[m:]
	}
	return max(box(point, reference)-volume(overlaps, reference), 0)
}

// tighten lowers limit to the box that holds all that point alone covers: one
// of the others that is worse in a single objective covers everything beyond
// that value. It fails if one is worse in none.
func tighten(limit, point []float64, others [][]float64) bool {
	for _, other := range others {
		worse, last := 0, 0
		for j := range limit {
			if other[j] > point[j] {
				worse, last = worse+1, j
			}
		}
		if worse == 0 {
			return false
		}
		if worse == 1 {
			limit[last] = min(limit[last], other[last])
		}
	}
	return true
}

func box(point, reference []float64) float64 {
	product := 1.0
	for j, r := range reference {
		product *= r - point[j]
	}
	return product
}

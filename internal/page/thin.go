package page

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

// maxShapes limits the markers or boxes that one series puts on a page.
const maxShapes = 2500

// thinLine returns a new line that looks the same. Of the consecutive points in
// each narrow column it keeps the first, lowest, highest and last (Jugel et al.
// 2014), so no spike is lost.
func thinLine(points []vg.Point) []vg.Point {
	const columnWidth = 0.5
	column := func(i int) float64 { return math.Floor(float64(points[i].X / columnWidth)) }
	var kept []vg.Point
	for first := 0; first < len(points); {
		lowest, highest, next := first, first, first+1
		for ; next < len(points) && column(next) == column(first); next++ {
			if points[next].Y < points[lowest].Y {
				lowest = next
			} else if points[next].Y > points[highest].Y {
				highest = next
			}
		}
		for _, i := range slices.Compact([]int{first, min(lowest, highest), max(lowest, highest), next - 1}) {
			kept = append(kept, points[i])
		}
		first = next
	}
	return kept
}

// visible returns the indices of the points to mark: those inside the area, and
// only one per cell of a grid just coarse enough to leave maxShapes. Unlike a
// sample, this keeps every outlier.
func (a area) visible(points []vg.Point) []int {
	var indices []int
	inside := a.bleed()
	for i, p := range points {
		if inside.Contains(p) {
			indices = append(indices, i)
		}
	}
	for size := vg.Length(1); len(indices) > maxShapes; size *= 1.5 {
		taken := map[[2]int32]bool{}
		indices = slices.DeleteFunc(indices, func(i int) bool {
			cell := [2]int32{int32(points[i].X / size), int32(points[i].Y / size)}
			repeated := taken[cell]
			taken[cell] = true
			return repeated
		})
	}
	return indices
}

// spreadOut picks the points of a line to mark: all of a few, else some at even
// distances, staggered by colour so that the markers of different lines miss
// each other.
func spreadOut(points []vg.Point, width vg.Length, color Color) []vg.Point {
	const few, markers = 30, 5
	points = slices.DeleteFunc(slices.Clone(points), isGap)
	if len(points) <= few {
		return points
	}
	var picked []vg.Point
	distance := width / markers
	_, stagger := math.Modf(math.Abs(float64(color)) * math.Phi)
	next := points[0].X + vg.Length(stagger)*distance
	for _, p := range points {
		if p.X >= next {
			picked, next = append(picked, p), p.X+distance
		}
	}
	return picked
}

package pal

import (
	"math"
	"slices"
)

const (
	// maxBoxes bounds the work per row when there are many objectives.
	maxBoxes = 2000
	// worst is the reference point of the hypervolume, a little beyond the measured range.
	worst = 1.1
	// exact is the scale of a value that was measured.
	exact = 1e-13
)

// A forecast holds, for each modelled objective, the centre and the scale of a
// row's warped value.
type forecast struct{ center, scale []float64 }

// A region is the set of values that a front does not cover: those that beat
// each of its points by more than ε in some objective. It is cut into disjoint
// boxes, so the chance of landing in it is a sum of products.
type region struct {
	models []*model
	// levels[j] lists the corners' coordinates in rising order, between −∞ and +∞.
	levels, warped [][]float64
	corners        [][]int // the front less ε, as indices of levels
	boxes          [][]int // lower and upper index for each objective; nil if there are too many
	below          [][]float64
}

// newRegion takes the front and ε in shares of the ranges.
func newRegion(models []*model, front [][]float64, epsilon []float64) *region {
	r := &region{models: models}
	for j, m := range models {
		levels := []float64{math.Inf(-1), math.Inf(1)}
		for _, point := range front {
			levels = append(levels, point[j]-epsilon[j])
		}
		slices.Sort(levels)
		levels = slices.Compact(levels)
		warped := make([]float64, len(levels))
		for k, level := range levels {
			warped[k] = m.warp.apply(level - 0x1p-22) // a tie, up to rounding, is covered
		}
		r.levels, r.warped, r.below = append(r.levels, levels), append(r.warped, warped), append(r.below, make([]float64, len(levels)))
	}
	for _, point := range front {
		corner := make([]int, len(models))
		for j := range corner {
			corner[j], _ = slices.BinarySearch(r.levels[j], point[j]-epsilon[j])
		}
		r.corners = append(r.corners, corner)
	}
	slices.SortFunc(r.corners, slices.Compare)
	r.boxes = r.cut()
	return r
}

// cut removes from the whole space, corner by corner, all that lies above it.
func (r *region) cut() [][]int {
	var whole []int
	for _, levels := range r.levels {
		whole = append(whole, 0, len(levels)-1)
	}
	boxes := [][]int{whole}
	for _, corner := range r.corners {
		var next [][]int
		for _, box := range boxes {
			next = appendOutside(next, box, corner)
		}
		if boxes = next; len(boxes) > maxBoxes {
			return nil
		}
	}
	return boxes
}

// appendOutside appends the parts of a box that are not above the corner.
func appendOutside(boxes [][]int, box, corner []int) [][]int {
	for j, level := range corner {
		if box[2*j+1] <= level {
			return append(boxes, box)
		}
	}
	for j, level := range corner {
		if box[2*j] < level {
			part := slices.Clone(box)
			part[2*j+1], box[2*j] = level, level
			boxes = append(boxes, part)
		}
	}
	return boxes
}

// margin returns by how many scales, in every objective, the forecast lies above
// the corner that covers it best.
func (r *region) margin(f forecast) float64 {
	margin := math.Inf(-1)
corners:
	for _, corner := range r.corners {
		least := math.Inf(1)
		for j, level := range corner {
			gap := f.center[j] - r.warped[j][level]
			if gap <= margin*f.scale[j] {
				continue corners
			}
			if gap < least*f.scale[j] {
				least = gap / f.scale[j]
			}
		}
		margin = least
	}
	return margin
}

// chance returns the probability that a row lies in the region. Where a bound
// from a single corner is below negligible, it returns that bound instead.
func (r *region) chance(f forecast, negligible float64) float64 {
	margin, bound := r.margin(f), 0.0
	for _, m := range r.models {
		bound += m.tail.cdf(-margin)
	}
	if bound <= negligible {
		return max(bound, 0)
	}
	for j, m := range r.models {
		below, inverse := r.below[j], 1/f.scale[j]
		below[0], below[len(below)-1] = 0, 1
		for k := 1; k < len(below)-1; k++ {
			below[k] = m.tail.cdf((r.warped[j][k] - f.center[j]) * inverse)
		}
	}
	if r.boxes != nil {
		return r.sum()
	}
	covered := 0.0
	for _, corner := range r.corners {
		above := 1.0
		for j, level := range corner {
			above *= 1 - r.below[j][level]
		}
		covered = max(covered, above)
	}
	return 1 - covered
}

// gain returns the volume of the region that a row is expected to dominate. It
// treats each warp as straight between the forecast and a level.
func (r *region) gain(f forecast) float64 {
	if r.boxes == nil {
		return r.chance(f, 0)
	}
	for j, m := range r.models {
		below, median := r.below[j], m.warp.invert(f.center[j])
		below[0] = 0
		for k := 1; k < len(below); k++ {
			level, warped := r.levels[j][k], r.warped[j][k]
			if k == len(below)-1 {
				level, warped = worst, m.warp.apply(worst)
			}
			slope := m.warp.slope(level)
			if level > median+1e-3 {
				slope = (warped - f.center[j]) / (level - median)
			}
			below[k] = max(below[k-1], f.scale[j]*m.tail.shortfall((warped-f.center[j])/f.scale[j])/slope)
		}
	}
	return r.sum()
}

// sum adds up the boxes under the measure whose running totals are in below.
func (r *region) sum() (sum float64) {
	for _, box := range r.boxes {
		product := 1.0
		for j, below := range r.below {
			product *= below[box[2*j+1]] - below[box[2*j]]
		}
		sum += product
	}
	return max(sum, 0)
}

package pal

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm/internal/improvement"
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
// row's warped value, and the chance that the row meets the limits on other outputs.
type forecast struct {
	center, scale []float64
	feasible      float64
}

// A region is the set of values that a front does not cover: those that beat
// each of its points by more than ε in some objective.
type region struct {
	models []*model
	// corners holds the front less ε, and warped the same on the models' scales.
	corners, warped [][]float64
	// space is the region in disjoint boxes, unless there are too many.
	space  improvement.Space
	boxed  bool
	totals []float64
}

// newRegion takes the front and ε in shares of the ranges.
func newRegion(models []*model, front [][]float64, epsilon []float64) *region {
	const tie = 0x1p-22 // up to rounding, which is covered
	r := &region{models: models, space: improvement.Space{MostBoxes: maxBoxes}}
	for _, point := range front {
		corner, warped := floats.SubTo(make([]float64, len(models)), point, epsilon), make([]float64, len(models))
		for j, m := range models {
			warped[j] = m.warp.apply(corner[j] - tie)
		}
		r.corners, r.warped = append(r.corners, corner), append(r.warped, warped)
	}
	r.boxed = r.space.Reset(r.corners, slices.Repeat([]float64{worst}, len(models)))
	return r
}

// margin returns by how many scales, in every objective, the forecast lies above
// the corner that covers it best.
func (r *region) margin(f forecast) float64 {
	margin := math.Inf(-1)
corners:
	for _, corner := range r.warped {
		least := math.Inf(1)
		for j, level := range corner {
			gap := f.center[j] - level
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

// chance returns the probability that a row is feasible and lies in the region. Where a bound
// from a single corner is below negligible, it returns that bound instead.
func (r *region) chance(f forecast, negligible float64) float64 {
	margin, bound := r.margin(f), 0.0
	for _, m := range r.models {
		bound += m.tail.cdf(-margin)
	}
	if bound = f.feasible * min(max(bound, 0), 1); bound <= negligible {
		return bound
	}
	r.totals = r.totals[:0]
	for j, m := range r.models {
		inverse := 1 / f.scale[j]
		low, high := m.ends(f.center[j], f.scale[j])
		for _, corner := range r.warped {
			r.totals = append(r.totals, min(max(m.tail.cdf((corner[j]-f.center[j])*inverse), low), high))
		}
		r.totals = append(r.totals, high, low)
	}
	if r.boxed {
		return f.feasible * max(r.space.Measure(r.totals), 0)
	}
	stride, allowed, covered := len(r.corners)+2, 1.0, 0.0
	for j := range r.models {
		allowed *= r.totals[(j+1)*stride-2] - r.totals[(j+1)*stride-1]
	}
	for i := range r.corners {
		above := 1.0
		for j := range r.models {
			above *= r.totals[(j+1)*stride-2] - r.totals[j*stride+i]
		}
		covered = max(covered, above)
	}
	return f.feasible * (allowed - covered)
}

// gain returns the volume of the region that a row is expected to dominate. It
// treats each warp as straight between the forecast and a level.
func (r *region) gain(f forecast) float64 {
	if !r.boxed {
		return r.chance(f, 0)
	}
	r.totals = r.totals[:0]
	for j, m := range r.models {
		low, high := m.ends(f.center[j], f.scale[j])
		f.feasible *= high - low
		median := m.warp.invert(f.center[j])
		shortfall := func(level, warped float64) float64 {
			slope := m.warp.slope(level)
			if level > median+1e-3 {
				slope = (warped - f.center[j]) / (level - median)
			}
			return f.scale[j] * m.tail.shortfall((warped-f.center[j])/f.scale[j]) / slope
		}
		for i, corner := range r.corners {
			r.totals = append(r.totals, shortfall(corner[j], r.warped[i][j]))
		}
		r.totals = append(r.totals, shortfall(worst, m.warp.apply(worst)), 0)
	}
	return f.feasible * max(r.space.Measure(r.totals), 0)
}

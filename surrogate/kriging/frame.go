package kriging

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/internal/linalg"
	"github.com/sapeo-go/sapeo/internal/number"
)

// frame holds the two coordinate systems of a fit, both centred on the points:
// the trend's, in which they are of order one, and the kernel's, in which a
// correlation length is 1.
type frame struct {
	center, trendScale []float64     // of the ordered inputs
	metric             linalg.Matrix // Process.Metric, or empty
	// kernelScale is 1/length for each ordered input, and choiceScale for each choice.
	kernelScale, choiceScale []float64
}

// placement is a set of points, one in each column, in the systems of a frame.
type placement struct {
	offset, choices linalg.Matrix // the ordered inputs less the centre, and the others
	trend, kernel   linalg.Matrix
	terms           linalg.Matrix
}

func (f *frame) inputs() int { return len(f.center) + len(f.choiceScale) }

func (f *frame) enclose(x [][]float64, choices int) {
	ordered := len(x[0]) - choices
	f.center, f.trendScale = linalg.Zeros(f.center, ordered), linalg.Zeros(f.trendScale, ordered)
	f.kernelScale, f.choiceScale = linalg.Zeros(f.kernelScale, ordered), linalg.Zeros(f.choiceScale, choices)
	for a, low := range x[0][:ordered] {
		high := low
		for _, point := range x {
			if point[a] < low {
				low = point[a]
			} else if point[a] > high {
				high = point[a]
			}
		}
		f.center[a] = low/2 + high/2
		if scale := 2 / (high - low); number.Finite(scale) {
			f.trendScale[a] = scale
		}
	}
}

// leaves reports whether x differs from the enclosed points in an input in which they all agree.
func (f *frame) leaves(x []float64) bool {
	for a, scale := range f.trendScale {
		if scale == 0 && x[a] != f.center[a] {
			return true
		}
	}
	return false
}

func (f *frame) measure(p *Process) {
	scale := func(input int) float64 {
		if len(p.Lengths) == 0 {
			return 1
		}
		return 1 / p.Lengths[p.lengthOf(input)]
	}
	ordered := len(f.center)
	for a := range f.kernelScale {
		f.kernelScale[a] = scale(a)
	}
	for c := range f.choiceScale {
		f.choiceScale[c] = scale(ordered + c)
	}
	f.metric.Reset(0, 0)
	if p.Metric != nil {
		f.metric.CopyDense(p.Metric)
	}
}

func (f *frame) hasMetric() bool {
	rows, _ := f.metric.Dims()
	return rows > 0
}

// turnsTrend reports whether the trend is a polynomial in the metric's
// coordinates. A full quadratic is the same in all, and best conditioned in those.
func (f *frame) turnsTrend(trend Trend) bool {
	return trend == Spherical || trend == Quadratic && f.hasMetric()
}

func (f *frame) place(dst *placement, x [][]float64, trend Trend) {
	dst.offset.Reset(len(f.center), len(x))
	dst.choices.Reset(len(f.choiceScale), len(x))
	for j, point := range x {
		if len(point) != f.inputs() {
			panic("kriging: point of the wrong dimension")
		}
		for a, center := range f.center {
			dst.offset.Set(a, j, point[a]-center)
		}
		dst.choices.SetColumn(j, point[len(f.center):])
	}
	f.project(dst, trend)
}

// project derives the rest of dst from its offsets.
func (f *frame) project(dst *placement, trend Trend) {
	if f.hasMetric() {
		dst.trend.Reset(dst.offset.Dims())
		dst.trend.AddMul(1, &f.metric, &dst.offset)
		scaleRows(&dst.kernel, &dst.trend, f.kernelScale)
	} else {
		scaleRows(&dst.kernel, &dst.offset, f.kernelScale)
	}
	if trend == Spherical && !f.hasMetric() {
		dst.trend.Copy(&dst.offset)
	}
	if !f.turnsTrend(trend) {
		scaleRows(&dst.trend, &dst.offset, f.trendScale)
	}
	trend.expand(&dst.terms, &dst.trend)
}

// addChoices adds to the squared distances from point i of from to the points
// of to, which start at column first, what their choices contribute.
func (f *frame) addChoices(squared []float64, from *placement, i int, to *placement, first int) []float64 {
	for c, scale := range f.choiceScale {
		own := from.choices.At(c, i)
		for j, other := range to.choices.Row(c)[first:] {
			if other != own {
				squared[j] += scale * scale
			}
		}
	}
	return squared
}

func scaleRows(dst, src *linalg.Matrix, scale []float64) {
	dst.Reset(src.Dims())
	for a, s := range scale {
		floats.ScaleTo(dst.Row(a), s, src.Row(a))
	}
}

// unit maps an output to values of order one: standard = (y − origin)/size.
type unit struct {
	origin, size float64
	flat         bool // every value equals the origin, and size is arbitrary
}

// unitOf puts the origin at the least value, where a minimiser needs the precision.
func unitOf(y []float64, trend Trend) unit {
	low, high := slices.Min(y), slices.Max(y)
	u := unit{origin: low, size: high - low}
	if trend == ZeroMean {
		u = unit{size: max(-low, high)}
	}
	if u.size == 0 {
		u.size, u.flat = 1, true
	}
	return u
}

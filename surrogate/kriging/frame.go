package kriging

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/internal/linalg"
	"github.com/sapeo-go/sapeo/internal/number"
)

// frame holds the two coordinate systems of a fit, both centred on the points:
// the trend's, in which they span [−1, 1], and the kernel's, in which a
// correlation length is 1.
type frame struct {
	center, trendScale []float64
	kernelScale        []float64     // 1/length
	metric             linalg.Matrix // kernelScale times Process.Metric, or empty
}

// placement is a set of points, one in each column, in the systems of a frame.
type placement struct {
	offset        linalg.Matrix // from the centre
	trend, kernel linalg.Matrix
	terms         linalg.Matrix
}

func (f *frame) enclose(x [][]float64) {
	f.center, f.trendScale = linalg.Zeros(f.center, len(x[0])), linalg.Zeros(f.trendScale, len(x[0]))
	for a, low := range x[0] {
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

func (f *frame) measure(p *Process) {
	dimension := len(f.center)
	f.kernelScale = linalg.Zeros(f.kernelScale, dimension)
	for a := range dimension {
		f.kernelScale[a] = 1
		if len(p.Lengths) > 0 {
			f.kernelScale[a] /= p.Lengths[a%len(p.Lengths)]
		}
	}
	f.metric.Reset(0, 0)
	if p.Metric != nil {
		f.metric.Reset(dimension, dimension)
		for a, scale := range f.kernelScale {
			floats.ScaleTo(f.metric.Row(a), scale, p.Metric.RawRowView(a))
		}
	}
}

func (f *frame) hasMetric() bool {
	rows, _ := f.metric.Dims()
	return rows > 0
}

func (f *frame) place(dst *placement, x [][]float64, trend Trend) {
	dst.offset.Reset(len(f.center), len(x))
	for j, point := range x {
		if len(point) != len(f.center) {
			panic("kriging: point of the wrong dimension")
		}
		for a, center := range f.center {
			dst.offset.Set(a, j, point[a]-center)
		}
	}
	f.project(dst, trend)
}

// project derives the rest of dst from its offsets.
func (f *frame) project(dst *placement, trend Trend) {
	if f.hasMetric() {
		dst.kernel.Reset(dst.offset.Dims())
		dst.kernel.AddMul(1, &f.metric, &dst.offset)
	} else {
		scaleRows(&dst.kernel, &dst.offset, f.kernelScale)
	}
	if trend < Linear {
		trend.expand(&dst.terms, &dst.offset)
		return
	}
	scaleRows(&dst.trend, &dst.offset, f.trendScale)
	trend.expand(&dst.terms, &dst.trend)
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

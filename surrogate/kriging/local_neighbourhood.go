package kriging

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/surrogate"
)

// neighbourhood is the sample of a local model, with its own coordinates
// whiten·(x − center), in which the kernel sees a radius of about 1.
type neighbourhood struct {
	entries []archive.Entry
	points  [][]float64

	center []float64
	whiten mat.Dense
	// kernelMetric is set instead of whiten while the trend should follow the axes.
	kernelMetric *mat.Dense

	indices, nearest []int
	offset           []float64
	half, full       mat.Dense
}

// maxUnion bounds the union of the samples around many points.
const maxUnion = 300

// gather finds the measurements for a region.
func (s *neighbourhood) gather(measured *archive.Archive, region surrogate.Region, size int) {
	s.center = append(s.center[:0], centerOf(region)...)
	if region.Center != nil {
		s.indices = measured.Nearest(s.indices, s.center, size, region.Metric)
	} else {
		s.unite(measured, region, size)
	}
	s.entries = s.entries[:0]
	for _, i := range s.indices {
		if entry := measured.At(i); !entry.Failed {
			s.entries = append(s.entries, entry)
		}
	}
}

// output appends to dst the sample's values of one output.
func (s *neighbourhood) output(dst []float64, k int) []float64 {
	for _, entry := range s.entries {
		if k < len(entry.Objectives) {
			dst = append(dst, entry.Objectives[k])
		} else {
			dst = append(dst, entry.Constraints[k-len(entry.Objectives)])
		}
	}
	return dst
}

// unite takes every point's nearest neighbour, then every point's second, and so on.
func (s *neighbourhood) unite(measured *archive.Archive, region surrogate.Region, size int) {
	var lists []int
	for _, point := range region.Points {
		s.nearest = measured.Nearest(s.nearest, point, size, region.Metric)
		lists = append(lists, s.nearest...)
	}
	s.indices = s.indices[:0]
	for rank := range s.nearest {
		for i := rank; i < len(lists) && len(s.indices) < max(size, maxUnion); i += len(s.nearest) {
			if !slices.Contains(s.indices, lists[i]) {
				s.indices = append(s.indices, lists[i])
			}
		}
	}
}

// place fixes the coordinates. A full quadratic is the same in all of them and
// best conditioned in whitened ones; poorer trends keep the problem's own axes.
func (s *neighbourhood) place(metric *mat.Dense, whitenTrend bool) {
	n := len(s.center)
	s.whiten.Reset()
	s.whiten.ReuseAs(n, n)
	if s.kernelMetric = nil; metric != nil {
		s.whiten.Copy(metric)
	} else {
		for i := range n {
			s.whiten.Set(i, i, 1)
		}
	}
	s.locate()
	var squares float64
	for _, point := range s.points {
		squares += floats.Dot(point, point)
	}
	if radius := math.Sqrt(squares / float64(len(s.points))); radius > 0 {
		s.whiten.Scale(1/radius, &s.whiten)
		for _, point := range s.points {
			floats.Scale(1/radius, point)
		}
	}
	if metric != nil && !whitenTrend {
		s.kernelMetric = &s.whiten
		s.locate()
	}
}

func (s *neighbourhood) locate() {
	s.points = s.points[:0]
	for _, entry := range s.entries {
		s.add(entry.X)
	}
}

// add appends the coordinates of x to the points, and returns them.
func (s *neighbourhood) add(x []float64) []float64 {
	last := len(s.points)
	s.points = slices.Grow(s.points, 1)[:last+1]
	s.points[last] = s.transform(s.points[last], x)
	return s.points[last]
}

// coordinates returns those of points in the memory of dst.
func (s *neighbourhood) coordinates(dst, points [][]float64) [][]float64 {
	dst = slices.Grow(dst[:0], len(points))[:len(points)]
	for i, x := range points {
		dst[i] = s.transform(dst[i], x)
	}
	return dst
}

func (s *neighbourhood) transform(dst, x []float64) []float64 {
	s.offset = append(s.offset[:0], x...)
	floats.Sub(s.offset, s.center)
	dst = append(dst[:0], s.offset...)
	if s.kernelMetric == nil {
		for i := range dst {
			dst[i] = floats.Dot(s.whiten.RawRowView(i), s.offset)
		}
	}
	return dst
}

// pullBack turns derivatives by the sample's coordinates into derivatives by x.
func (s *neighbourhood) pullBack(gradient []float64, hessian *mat.SymDense) {
	if s.kernelMetric != nil {
		return
	}
	s.offset = append(s.offset[:0], gradient...)
	clear(gradient)
	for i, slope := range s.offset {
		floats.AddScaled(gradient, slope, s.whiten.RawRowView(i))
	}
	if hessian == nil {
		return
	}
	s.half.Mul(hessian, &s.whiten)
	s.full.Mul(s.whiten.T(), &s.half)
	raw := hessian.RawSymmetric()
	for i := range gradient {
		copy(raw.Data[i*raw.Stride:], s.full.RawRowView(i))
	}
}

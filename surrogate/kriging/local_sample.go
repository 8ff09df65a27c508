package kriging

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/linalg"
	"github.com/sapeo-go/sapeo/surrogate"
)

// localSample is the part of an archive that a local model is fitted to.
type localSample struct {
	// Region has its own copy of the metric.
	surrogate.Region
	points [][]float64
	values [][]float64 // by output
	// So many of the inputs are ordered, and of the outputs objectives.
	ordered, objectives int

	// kept holds the first seen entries of source, thinned out when the region last widened.
	source, kept *archive.Archive
	seen         int
	width        float64 // of the latest region

	indices, nearest []int
}

// gather finds the measurements for a region.
func (s *localSample) gather(measured *archive.Archive, region surrogate.Region, size int) {
	measured = s.thin(measured, region)
	if region.Center != nil {
		s.indices = measured.Nearest(s.indices, region.Center, size, region.Metric)
	} else {
		s.unite(measured, region, size)
	}
	s.points = s.points[:0]
	for k := range s.values {
		s.values[k] = s.values[k][:0]
	}
	for _, i := range s.indices {
		if entry := measured.At(i); !entry.Failed {
			s.points, s.values = append(s.points, entry.X), entry.AppendOutputs(s.values)
			s.objectives = len(entry.Objectives)
		}
	}
	s.Region, s.ordered = region, len(region.Points[0])-measured.Choices
	if region.Metric != nil {
		s.Metric = mat.DenseCopyOf(region.Metric)
	}
}

// thin returns measured without the crowds that a finer search has left. Such a
// crowd would fill a whole sample, and tell no more than one point does.
func (s *localSample) thin(measured *archive.Archive, region surrogate.Region) *archive.Archive {
	const (
		widening    = 10       // marks a restart of the search
		crowded     = 1.0 / 30 // of the region's width
		wideSpacing = 0.02     // of the cube
		memory      = 10_000   // results that outlast a restart; with all, restarts would take ever longer
	)
	if region.Kind == surrogate.Wide || region.Kind == surrogate.Survey {
		return measured.Thinned(wideSpacing)
	}
	if region.Metric == nil || region.Kind == surrogate.Focused {
		return measured
	}
	width := math.Sqrt(float64(region.Metric.RawMatrix().Rows)) / mat.Norm(region.Metric, 2)
	if measured != s.source || width > widening*s.width {
		first := 0
		if measured == s.source {
			first = max(measured.Len()-memory, 0)
		}
		s.source, s.seen, s.kept = measured, measured.Len(), measured.ThinnedSince(first, crowded*width)
	}
	for ; s.seen < measured.Len(); s.seen++ {
		s.kept.Add(measured.At(s.seen))
	}
	s.width = width
	return s.kept
}

// unite takes every point's nearest neighbour, then every point's second, and so on.
func (s *localSample) unite(measured *archive.Archive, region surrogate.Region, size int) {
	const largestUnion = 300
	var lists []int
	for _, point := range region.Points {
		s.nearest = measured.Nearest(s.nearest, point, size, region.Metric)
		lists = append(lists, s.nearest...)
	}
	s.indices = s.indices[:0]
	for rank := range s.nearest {
		for i := rank; i < len(lists) && len(s.indices) < max(size, largestUnion); i += len(s.nearest) {
			if !slices.Contains(s.indices, lists[i]) {
				s.indices = append(s.indices, lists[i])
			}
		}
	}
}

// radius returns the root mean square distance of the points from their
// centroid, along the ordered inputs and in the metric unless that is nil.
func (s *localSample) radius(metric *mat.Dense) float64 {
	centroid := make([]float64, s.ordered)
	for _, point := range s.points {
		floats.AddScaled(centroid, 1/float64(len(s.points)), point[:s.ordered])
	}
	sum := floats.Sum(linalg.SquaredDistances(metric, centroid, s.points...))
	return cmp.Or(math.Sqrt(sum/float64(len(s.points))), 1)
}

package explain

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/internal/list"
)

const (
	// The most results that a model is fitted to, and that its lengths are tuned on.
	mostFitted, mostTuned = 400, 200
	// finest is the distance within which a further exact result tells nothing new.
	finest = 1e-3
)

// spread picks results that lie far apart, each the farthest from those before it. The
// first coarse ones end at gaps that are small beside the largest hole in the space:
// the cluster that a converged search leaves would make a model too sure of itself
// elsewhere. Under noise, close results and replicates count too, but come last.
func (m *Model) spread() (sample []result, coarse int) {
	const (
		coarseGap = 0.1 // over the hole
		always    = 20  // results, however large the hole
	)
	n := len(m.results)
	points := slices.Concat(pointsOf(m.results), m.space.probes())
	squared := slices.Repeat([]float64{math.Inf(1)}, len(points)) // distances from the sample
	for len(sample) < min(n, mostFitted) {
		farthest := floats.MaxIdx(squared[:n])
		gap, hole := math.Sqrt(squared[farthest]), math.Sqrt(slices.Max(squared[n:]))
		noisy := m.history.Definition.Noisy
		if gap < finest && !noisy {
			break
		}
		if coarse == len(sample) && (noisy || coarse < always || gap >= coarseGap*hole) {
			coarse++
		}
		sample, squared[farthest] = append(sample, m.results[farthest]), -1
		for i, point := range points {
			squared[i] = min(squared[i], m.space.squaredDistance(point, points[farthest]))
		}
	}
	return sample, coarse
}

// around picks results for a model that is sharp near center: those nearest to it,
// thinned in proportion to their distance, and the best spread of the others.
func (m *Model) around(center result) []result {
	const (
		near, far = 140, 60
		spacing   = 0.2 // over the distance from the centre
	)
	type neighbour struct {
		index   int
		squared float64
	}
	neighbours := make([]neighbour, len(m.results))
	for i, r := range m.results {
		neighbours[i] = neighbour{i, m.space.squaredDistance(r.point, center.point)}
	}
	slices.SortStableFunc(neighbours, func(a, b neighbour) int { return cmp.Compare(a.squared, b.squared) })
	sample := []result{center}
	for _, n := range neighbours {
		r, gap := m.results[n.index], max(spacing*spacing*n.squared, finest*finest)
		if m.history.Definition.Noisy {
			gap = 0
		}
		crowds := func(other result) bool {
			return other.ID == r.ID || m.space.squaredDistance(other.point, r.point) < gap
		}
		if !slices.ContainsFunc(sample, crowds) {
			sample = append(sample, r)
		}
		if len(sample) == near {
			break
		}
	}
	return append(sample, list.Filter(m.sample[:min(len(m.sample), far)], func(r result) bool {
		return !slices.ContainsFunc(sample, func(other result) bool { return other.ID == r.ID })
	})...)
}

package dominance

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm/internal/improvement"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
)

// stakes is how [Tolerant] pays with several objectives. A prediction's stake is the
// hypervolume that it is expected to add to all that has been measured: what the
// survivors claim without proof if it stays, and lose if it goes.
type stakes struct {
	// front holds the feasible measurements of all pools so far that none dominates.
	front [][]float64
	// space is what they and the pending trials leave open, within a box of this volume.
	space  improvement.Space
	volume float64
	// provisional says that the space must be cut anew.
	provisional bool
	// bar is the stake, as a share of the volume, above which a member is measured.
	bar float64
}

// next returns the member to measure, or −1 to end the generation. The bar rises with
// each evaluation and sinks with each member that is dropped, so that it settles where
// one evaluation serves so many offspring.
func (s *stakes) next(pool *Pool, order []int, survivors int, offspring float64) int {
	const firstBar, rate, widestLead = 0.02, 0.5, 50
	open := list.Filter(order, func(i int) bool { return !pool.measured(i) })
	s.takeIn(pool)
	if len(open) == 0 {
		return -1
	}
	if s.bar == 0 {
		s.bar = firstBar
	}
	stakes := list.Map(open, func(i int) float64 { return s.of(&pool.Members[i]) })
	if at := floats.MaxIdx(stakes); stakes[at] > s.bar {
		s.bar = max(s.bar*math.Exp(rate), min(stakes[at]/widestLead, firstBar))
		return open[at]
	}
	s.bar *= math.Exp(-rate * float64(len(order)-survivors) / offspring)
	return -1
}

// of returns a prediction's stake. Until a feasible point is known, that is its chance of being one.
func (s *stakes) of(m *Member) float64 {
	if m.Violation > 0 && len(m.Constraints) == 0 {
		return 0
	}
	stake := 1.0
	for _, c := range m.Constraints {
		stake *= improvement.Probability(-c.Mean, c.SD)
	}
	if s.volume == 0 {
		return stake
	}
	return stake * s.space.MeanGain(m.Value, m.spread()) / s.volume
}

// takeIn adds the pool's measurements to the front. Pending trials count only while they are pending.
func (s *stakes) takeIn(pool *Pool) {
	var awaited, all [][]float64
	changed := s.provisional
	for _, m := range pool.Members {
		if !number.AllFinite(m.Value) {
			continue
		}
		all = append(all, m.Value)
		covers := func(p []float64) bool { return slices.Equal(p, m.Value) || archive.Dominates(p, m.Value) }
		switch {
		case !m.Measured || m.Violation > 0 || slices.ContainsFunc(s.front, covers):
		case m.Pending:
			awaited = append(awaited, slices.Clone(m.Value))
		default:
			s.front = slices.DeleteFunc(s.front, func(p []float64) bool { return archive.Dominates(m.Value, p) })
			s.front, changed = append(s.front, slices.Clone(m.Value)), true
		}
	}
	s.provisional = len(awaited) > 0
	if len(s.front) > 0 && (changed || s.provisional) {
		s.cut(awaited, all)
	}
}

// cut prepares the space. A front too large for that loses its oldest points.
func (s *stakes) cut(awaited, pool [][]float64) {
	const (
		margin    = 0.5 // of the front's extent, so that widening the front counts
		fewest    = 3   // points that give the front an extent; else the pool's counts too
		mostBoxes = 1024
	)
	extent := s.front
	if len(extent) < fewest {
		extent = slices.Concat(extent, pool)
	}
	reference := referencePoint(extent, margin)
	s.volume = 1
	for k, limit := range reference {
		s.volume *= (limit - slices.MinFunc(extent, byCoordinate(k))[k]) / (1 + margin)
	}
	s.space.MostBoxes = mostBoxes
	for !s.space.Reset(slices.Concat(s.front, awaited), reference) {
		awaited = awaited[len(awaited)-len(awaited)/2:]
		s.front = s.front[(len(s.front)+3)/4:]
	}
}

func byCoordinate(k int) func(a, b []float64) int {
	return func(a, b []float64) int { return cmp.Compare(a[k], b[k]) }
}

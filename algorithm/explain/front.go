package explain

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/list"
)

// freeObjectives lists those that no requirement holds back from getting worse, or
// else all. Whoever limits the mass wants the strongest design within that limit.
func (m *Model) freeObjectives(requirements []Requirement) []int {
	var all, free []int
	for k, o := range m.history.Definition.Objectives {
		all = append(all, k)
		if !slices.ContainsFunc(requirements, func(r Requirement) bool { return r.Name == o.Name && r.AtLeast == o.Maximize }) {
			free = append(free, k)
		}
	}
	if len(free) == 0 {
		return all
	}
	return free
}

func (m *Model) costs(e study.Evaluation, objectives []int) []float64 {
	all := m.history.Trial(e).Objectives
	return list.Map(objectives, func(k int) float64 { return all[k] })
}

// choose returns the best of some results in the free objectives.
func (m *Model) choose(allowed []result, requirements []Requirement) study.Evaluation {
	front, free := list.Map(allowed, func(r result) study.Evaluation { return r.Evaluation }), m.freeObjectives(requirements)
	// The first pass settles ties in the free objectives by the others.
	for _, objectives := range [][]int{m.freeObjectives(nil), free} {
		var measured archive.Archive
		for _, e := range front {
			measured.Add(archive.Entry{Objectives: m.costs(e, objectives)})
		}
		front = list.Map(measured.SoundFront(), func(i int) study.Evaluation { return front[i] })
	}
	chosen, _ := m.compromise(front, free)
	return chosen
}

// compromise returns the knee of a front if it bulges, and else the point whose worst
// objective is best. With each objective scaled to the front's range, the knee has the
// least sum, which must be clearly less than at the front's ends.
func (m *Model) compromise(front []study.Evaluation, objectives []int) (e study.Evaluation, bulges bool) {
	const leastBulge = 0.05
	if len(front) == 0 {
		return e, false
	}
	costs := list.Map(front, func(e study.Evaluation) []float64 { return m.costs(e, objectives) })
	sums, worst := make([]float64, len(front)), make([]float64, len(front))
	var ends []int
	for k := range objectives {
		halves := list.Map(costs, func(c []float64) float64 { return c[k] / 2 }) // whose range cannot overflow
		least, most := slices.Min(halves), slices.Max(halves)
		for i, half := range halves {
			share := (half - least) / cmp.Or(most-least, 1)
			sums[i], worst[i] = sums[i]+share, math.Max(worst[i], share)
		}
		if least < most {
			ends = append(ends, floats.MaxIdx(halves))
		}
	}
	knee := floats.MinIdx(sums)
	if len(ends) > 0 && !slices.ContainsFunc(ends, func(end int) bool { return sums[end] < sums[knee]+leastBulge }) {
		return front[knee], true
	}
	return front[floats.MinIdx(worst)], false
}

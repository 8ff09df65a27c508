package proposer

import (
	"slices"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate"
)

// search returns the most promising of many variations of the best points, or
// while there is no model a point that fills the space.
func (r *Global) search(s *Search, v *View) []float64 {
	const (
		opening                       = 5  // results before a model is trusted
		mostAvoided                   = 64 // of its own pending trials
		frontOptimism                 = 2
		variations, strangers         = 130, 10
		rounds, variationsOfTheChosen = 3, 32
	)
	leaders := r.leaders(v)
	if len(leaders) == 0 || v.Measured.Len()-v.Measured.Failures() < opening {
		return spread(v)
	}
	survey := v.Refit(surrogate.Region{Points: leaders[:1], Center: leaders[0], Kind: surrogate.Survey})
	if survey == nil {
		return spread(v)
	}
	if v.Task.Objectives > 1 {
		survey.Metric = nil // Gains in hypervolume count all over the front.
		s.aim(survey, frontOptimism)
	} else {
		s.aim(survey, 1)
		s.acquisition.levelAtMeans(leaders)
	}
	// With a nugget, a trial removes too little doubt to keep the next one away.
	taken := slices.Concat(leaders[:1], r.trials[max(len(r.trials)-mostAvoided, 0):])
	few := slices.DeleteFunc(v.Domain.Discrete(), func(i int) bool { return isFine(v.Domain.Axes[i]) })
	isIdle := func(u []float64) bool {
		return r.flat.holds(v.Domain, u) || slices.ContainsFunc(taken, func(point []float64) bool { return isClose(v, u, point, few) })
	}
	consider := func(count int, draw func() []float64) { s.consider(slices.DeleteFunc(draws(count, draw), isIdle)...) }
	consider(variations, func() []float64 { return vary(v, leaders[v.Rand.IntN(1+v.Rand.IntN(len(leaders)))]) })
	consider(strangers, func() []float64 { return randomPoint(v) })
	if s.chosen == nil {
		return spread(v)
	}
	for range rounds {
		consider(variationsOfTheChosen, func() []float64 { return vary(v, s.chosen) })
	}
	return s.chosen
}

// leaders returns some of a front, or the best few points that have no flat value
// and, if any is, are feasible.
func (r *Global) leaders(v *View) [][]float64 {
	const most = 8
	indices := slices.Clone(v.Measured.Front())
	if v.Task.Objectives > 1 && len(indices) > 0 {
		v.Rand.Shuffle(len(indices), func(i, j int) { indices[i], indices[j] = indices[j], indices[i] })
	} else {
		feasible := len(indices) > 0
		indices = slices.DeleteFunc(v.Measured.Ranking(), func(i int) bool {
			entry := v.Measured.At(i)
			return feasible && entry.Violation() > 0 || r.flat.holds(v.Domain, entry.X)
		})
	}
	return list.Map(indices[:min(len(indices), most)], func(i int) []float64 { return v.Measured.At(i).X })
}

// vary changes one variable of parent, or by chance a few.
func vary(v *View, parent []float64) []float64 {
	const longestStep, furtherChance = 0.3, 0.5
	point := slices.Clone(parent)
	for further := true; further; further = v.Rand.Float64() < furtherChance {
		i := v.Rand.IntN(len(point))
		switch axis := &v.Domain.Axes[i]; {
		case axis.Kind == problems.Real:
			point[i] = number.ClampUnit(point[i] + longestStep*v.Rand.Float64()*v.Rand.NormFloat64())
		case !axis.Fixed():
			point[i] = axis.Mutate(point[i], v.Rand)
		}
	}
	return point
}

package proposer

import (
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate"
)

// Anywhere is the [Reach] of all that is not close to the best point, on a model
// of the whole cube. Its candidates change a choice or an integer and let the other
// variables adjust, which a host that has converged no longer does; or they start
// from a random place. Its points are evaluated at once, and a new best moves the host.
//
// Real variables are the host's to search. So without discrete ones it waits until
// a constraint has been violated, and it takes no long shots.
type Anywhere struct {
	// trial is the point whose result has not been judged yet, and rival the entry that it is to beat.
	trial []float64
	rival archive.Entry
	// misses counts the trials of this turn since the last win.
	misses int
	move   *host.Move
	pace   pace
	// barred says that one of the first seen entries is infeasible.
	barred bool
	seen   int
}

func (*Anywhere) check(_ Goal, task problems.Task, _ surrogate.Model) error { return fromBest(task) }

func (r *Anywhere) propose(s *Search, v *View) Proposal {
	const patience, longestRest = 3, 20
	best, found := v.Measured.Best()
	if r.trial != nil {
		r.judge(v)
	} else if !found || !r.due(v) {
		return Proposal{}
	}
	r.trial, r.rival = nil, best
	if r.misses < patience {
		r.trial = r.search(s, v)
	}
	if r.trial != nil {
		return measure(r.trial)
	}
	move := r.move
	r.pace.fail(longestRest)
	r.misses, r.move = 0, nil
	return Proposal{Move: move}
}

func (r *Anywhere) due(v *View) bool {
	for ; r.seen < v.Measured.Len(); r.seen++ {
		r.barred = r.barred || v.Measured.At(r.seen).Violation() > 0
	}
	return r.pace.due(v) && (len(v.Domain.Discrete()) > 0 || r.barred)
}

func (r *Anywhere) judge(v *View) {
	r.misses++
	result, arrived := v.result(r.trial)
	if !arrived || result.Failed || !result.Better(r.rival) {
		return
	}
	r.misses, r.pace, r.move = 0, pace{}, moveTo(v, result.X)
}

// search returns the most promising point away from the rival, or nil.
func (r *Anywhere) search(s *Search, v *View) []float64 {
	const descents, rounds, mutants = 3, 3, 32
	leader := r.rival.X
	v = v.Refit(surrogate.Region{Points: [][]float64{leader}, Center: leader, Kind: surrogate.Wide})
	if v == nil {
		return nil
	}
	s.aim(v, 1)
	discrete := v.Domain.Discrete()
	nearRival := func(point []float64) bool { return isClose(v, point, r.rival.X, discrete) }
	points := draws(descents, func() []float64 { return jump(s, v, leader, discrete) })
	for range rounds {
		points = append(points, draws(mutants, func() []float64 { return mutant(v, leader, discrete) })...)
		s.consider(slices.DeleteFunc(points, nearRival)...)
		if s.chosen == nil {
			break
		}
		leader, points = s.chosen, nil
	}
	const leastChance = 0.005
	if s.chosen == nil || len(discrete) == 0 && s.acquisition.chance(s.chosen) < leastChance {
		return nil
	}
	return s.chosen
}

// jump returns a local optimum of the goal, after a change to one discrete variable or from a random place.
func jump(s *Search, v *View, best []float64, discrete []int) []float64 {
	const discreteShare, shortRadius, longRadius = 0.75, 0.3, 0.5
	if len(discrete) == 0 || v.Rand.Float64() > discreteShare {
		start := v.Domain.Snap(v.uniform())
		return s.descend(start, s.around(start, start, nil, longRadius, true), v.Rand.Float64())
	}
	start, i := v.Domain.Neighbour(best, discrete, v.Rand)
	region := s.around(start, start, nil, shortRadius, true)
	region.Lower[i], region.Upper[i] = start[i], start[i]
	return s.descend(start, region, v.Rand.Float64())
}

// mutant moves a random share of the variables, by a step of a random order of magnitude.
func mutant(v *View, parent []float64, discrete []int) []float64 {
	const shortest, longest = 0.01, 0.3
	point := slices.Clone(parent)
	step, share := longest*math.Pow(shortest/longest, v.Rand.Float64()), v.Rand.Float64()
	for i := range v.Domain.Ordered() {
		if v.Rand.Float64() < share {
			point[i] = number.ClampUnit(point[i] + step*v.Rand.NormFloat64())
		}
	}
	for _, i := range discrete {
		if v.Rand.IntN(len(discrete)+1) == 0 {
			point[i] = v.Domain.Axes[i].Mutate(point[i], v.Rand)
		}
	}
	return point
}

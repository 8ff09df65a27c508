package proposer

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/internal/sqp"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate"
)

// Search is the [Proposer] that descends on the model towards a goal, within a
// reach. A descent keeps clear of the modelled constraints and of failing
// regions. Integers move as real numbers, and are then rounded one by one while
// the other variables adjust. Of several candidates it takes the one with the
// largest expected improvement times chance of being feasible.
type Search struct {
	// Goal is what a descent optimises. Zero is [Mean].
	Goal Goal
	// Reach says where and when to search: [Near], [Squares], [Anywhere], [Basin], [Global] or [Front]. It is required.
	Reach Reach
	// Optimism multiplies the model's deviations in an expected improvement. Zero means 1.
	Optimism float64

	view        *View
	acquisition acquisition
	descent     descent
	solver      sqp.Solver
	// chosen is the best candidate of this search, or nil, and highest its score.
	chosen  []float64
	highest float64
}

// Goal is what a [Search] optimises.
type Goal int

// The goals.
const (
	Mean        Goal = iota // the predicted value of the one objective
	Improvement             // the expected gain in the best value, or in hypervolume
)

// Reach is a rule for where a [Search] looks, and when. It keeps state.
type Reach interface {
	// check says why it could do nothing for this goal, task or model.
	check(Goal, problems.Task, surrogate.Model) error
	propose(*Search, *View) Proposal
}

// openingReach chooses the first points, as an [Opener] does.
type openingReach interface {
	open(host.Setup, problems.Domain) [][]float64
}

// modellingReach can propose without the loop's model.
type modellingReach interface{ hasOwnModel() }

// Validate reports options that are missing or out of range.
func (s *Search) Validate() error {
	switch {
	case s.Reach == nil || s.Goal < Mean || s.Goal > Improvement:
		return errors.New("a search needs a reach and a known goal")
	case !(s.Optimism >= 0 && s.Optimism <= 100):
		return fmt.Errorf("optimism must lie between 0 and 100, not %v", s.Optimism)
	}
	return nil
}

// Check implements [Checker].
func (s *Search) Check(task problems.Task, _ host.Host, model surrogate.Model) error {
	return s.Reach.check(s.Goal, task, model)
}

// fromBest is the check of a reach that searches from the one best point.
func fromBest(task problems.Task) error { return oneObjective(task, "a search from the best point") }

func oneObjective(task problems.Task, what string) error {
	if task.Objectives != 1 {
		return fmt.Errorf("%s needs one objective, not %d", what, task.Objectives)
	}
	return nil
}

// Open implements [Opener] for the reaches that choose the first points.
func (s *Search) Open(setup host.Setup, domain problems.Domain) [][]float64 {
	if reach, ok := s.Reach.(openingReach); ok {
		return reach.open(setup, domain)
	}
	return nil
}

// Start implements [Starter] for the reaches that have a model of their own.
func (s *Search) Start(v *View) []float64 {
	if _, ok := s.Reach.(modellingReach); !ok {
		return nil
	}
	if points := s.Propose(v).Points; points != nil {
		return points[0]
	}
	return nil
}

// Propose implements [Proposer].
func (s *Search) Propose(v *View) Proposal {
	return s.Reach.propose(s, v)
}

// aim begins a search on the view's posterior, with the optimism multiplied by boost.
func (s *Search) aim(v *View, boost float64) {
	s.view, s.chosen, s.highest = v, nil, math.Inf(-1)
	s.acquisition.reset(s.view, boost*cmp.Or(s.Optimism, 1))
}

// consider snaps candidates onto the domain, and keeps the best of those that are worth a trial.
func (s *Search) consider(candidates ...[]float64) {
	var points [][]float64
	for _, u := range candidates {
		if point, isNew := s.view.Snap(u); isNew {
			points = append(points, point)
		}
	}
	for i, score := range s.acquisition.scores(points) {
		if score > s.highest && !s.view.Hazards.Doomed(points[i]) {
			s.chosen, s.highest = points[i], score
		}
	}
}

// pace shares the evaluations between a reach and the rest of the search: the more
// turns fail in a row, the more generations it sits out.
type pace struct{ rest, failures, waited int }

func (p *pace) fail(longestRest int) {
	p.rest = min(p.failures, longestRest)
	p.failures++
}

// due counts a generation, and reports whether the rest is over. A turn takes time
// cubic in the variables, so with hundreds of them there is always a rest.
func (p *pace) due(v *View) bool {
	const affordable = 150 // variables
	p.rest--
	p.waited++
	if p.rest >= 0 || float64(p.waited) < math.Pow(float64(v.Domain.Ordered())/affordable, 3) {
		return false
	}
	p.rest, p.waited = 0, 0
	return true
}

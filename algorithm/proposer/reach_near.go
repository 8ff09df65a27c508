package proposer

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate"
)

// Near is the [Reach] of a trust region around the best point near the host's
// centre, in the host's metric. Its points are evaluated at once. While they pay
// it goes on, in a growing region, and then moves the host there; when they
// fail, it sits out more and more generations. While the best point is the
// model's optimum, it makes the host close in on it faster and faster.
type Near struct {
	// radius is that of the trust region, in the host's deviations.
	radius float64
	// trial is the step whose result has not been judged yet.
	trial *step
	// binding says that a constraint held back the latest step.
	binding bool
	// settled says that the latest descent did not leave its start, and settles counts such turns in a row.
	settled bool
	settles int
	run     run
	turn    turn
	pace    pace
	nearest []int
}

// run keeps Near from drawing a host that has restarted back to a finished optimum.
type run struct {
	// It began after so many restarts, with so many results.
	restarts, began int
	// best is the best point that a step has started from, and record what that was when the run began.
	best, record archive.Entry
}

// holds reports whether a step of this run may start from the entry with this index.
func (r *run) holds(v *View, index int) bool {
	return index >= r.began || v.Task.Noisy || improves(v.Measured.At(index), r.record)
}

// turn is what Near has done since the host last had its say.
type turn struct {
	// won is the last of the successes, and oversteps counts the infeasible trials since.
	won             []float64
	wins, oversteps int
	// focus is the latest trial, and scale its distance from the one before.
	focus []float64
	scale float64
	// blocked says that it has failed at a constraint.
	blocked bool
}

// The trust region follows the share of the promised gain that a step delivers,
// as in Conn, Gould and Toint, Trust-Region Methods (2000).
const (
	firstRadius, leastRadius, largestRadius = 2, 1.3, 30.0

	veryGood    = 0.45 // η₂
	shrinkage   = 0.75 // γ₂
	growth      = 1.7  // γ₃
	boundGrowth = 4    // γ₃ after a step that a constraint cut short

	shortStep     = 0.3 // adds little to the model
	winningStreak = 3   // shows that the host is far too narrow, and lifts the largest radius for the turn
	longestRun    = 30  // after which the model needs a new sample
	mostOversteps = 2   // in a row
	longestRest   = 2
)

func (*Near) check(_ Goal, task problems.Task, model surrogate.Model) error {
	if _, bounded := model.(*surrogate.Lipschitz); bounded {
		return errors.New("a trust region needs a model that can predict a new best, which lipschitz never does; name the proposers without newton")
	}
	return fromBest(task)
}

// open returns the points that give the slopes at the start, unless a warm start has paid for them.
func (*Near) open(setup host.Setup, domain problems.Domain) [][]float64 {
	if paidFor(setup) {
		return nil
	}
	origin := setup.Origin()
	return axisSteps(origin, slices.Clone(origin), setup, domain)
}

func (r *Near) propose(s *Search, v *View) Proposal {
	r.radius = cmp.Or(r.radius, firstRadius)
	if v.Restarts != r.run.restarts {
		r.run.restarts, r.run.began, r.run.record = v.Restarts, v.Measured.Len(), r.run.best
		r.radius, r.pace = firstRadius, pace{}
	}
	proceed, fresh := true, r.trial == nil
	if !fresh {
		result, arrived := v.result(r.trial.point)
		if !arrived {
			return Proposal{}
		}
		proceed = r.judge(v, result)
	} else if !r.pace.due(v) {
		return Proposal{}
	}
	r.trial = nil
	best, found := r.bestNearby(v)
	if improves(best, r.run.best) {
		r.run.best = best
	}
	if proceed && found {
		r.trial = r.choose(s, v, best)
	}
	if r.trial != nil {
		return measure(r.trial.point)
	}
	r.settles++
	if !fresh || !found || !r.settled || r.binding || v.Task.Noisy {
		r.settles = 0
	}
	var proposal Proposal
	if found {
		proposal.Move = r.advice(v, best.X)
	}
	r.turn = turn{}
	r.radius = min(r.radius, largestRadius)
	return proposal
}

// advice returns what a turn has to say to the host, or nil.
func (r *Near) advice(v *View, best []float64) *host.Move {
	const (
		atConstraint, perSettle, strongest = 0.7, 0.4, 0.05 // contractions
		longWay                            = 5              // deviations
	)
	zoom := func(center []float64, factor float64) *host.Move {
		return &host.Move{Center: center, Stretch: scaledIdentity(v.Domain.Ordered(), factor)}
	}
	switch won := r.turn.won; {
	case r.turn.blocked: // Ranking alone shortens a host's steps only slowly at a constraint.
		return zoom(best, atConstraint)
	case r.settles > 0 && atVertex(best[:v.Domain.Ordered()]):
		// The bounds stop every descent here, whether or not the model is right. The more edges there are
		// to leave by, the less a turn proves; but the optimum may also lie a hair's breadth inside.
		turns := float64(r.settles) / math.Sqrt(float64(v.Domain.Ordered()))
		return zoom(best, max(math.Pow(atConstraint, turns), strongest))
	case r.settles > 0:
		return zoom(best, max(math.Pow(perSettle, float64(r.settles)), strongest))
	case won == nil || distance(v, won, best) >= shortStep:
		return nil
	case distance(v, won, v.Center) > longWay:
		return zoom(won, math.Sqrt(distance(v, won, v.Center)/longWay))
	default:
		return &host.Move{Center: won}
	}
}

func atVertex(x []float64) bool {
	return !slices.ContainsFunc(x, func(u float64) bool { return 0 < u && u < 1 })
}

// judge adapts the region to the result of the trial, and reports whether
// another step should follow at once.
func (r *Near) judge(v *View, result archive.Entry) bool {
	t, trial := &r.turn, r.trial
	t.follow(v, trial)
	entries := v.smoothed(result, trial.rival)
	result, trial.rival = entries[0], entries[1]
	switch {
	case !result.Failed && result.Better(trial.rival):
	case !result.Failed && result.Violation() > 0 && t.oversteps < mostOversteps:
		// A step that went past a constraint has taught the model where that lies.
		t.oversteps++
		r.radius = max(shrinkage*r.radius, leastRadius)
		return true
	default:
		r.radius = max(shrinkage*min(r.radius, max(trial.length, r.radius/2)), leastRadius)
		t.blocked = r.binding
		if t.wins == 0 {
			r.pace.fail(longestRest)
		}
		return false
	}
	good := trial.gain(result) > veryGood*trial.promise
	if good {
		reach := growth * trial.length
		if r.binding {
			reach = boundGrowth * trial.length
		}
		r.radius = max(r.radius, reach)
		if t.wins < winningStreak {
			r.radius = min(r.radius, largestRadius)
		}
	}
	t.wins++
	t.won, t.oversteps, r.pace = result.X, 0, pace{}
	return good && t.wins < longestRun
}

// follow moves the focus to a trial.
func (t *turn) follow(v *View, trial *step) {
	const fastestZoom = 0.01
	moved := trial.length
	if t.focus != nil {
		moved = distance(v, trial.point, t.focus)
	}
	t.focus, t.scale = trial.point, max(moved, fastestZoom*t.scale, host.MinStep)
}

// bestNearby returns the best of the measurements around the last success, or
// around the host's centre. Without either it is the best of all.
func (r *Near) bestNearby(v *View) (best archive.Entry, found bool) {
	center := v.Center
	if r.turn.won != nil {
		center = r.turn.won
	}
	if center == nil {
		return v.Measured.Best()
	}
	r.nearest = v.Measured.Nearest(r.nearest, center, 4*(v.Domain.Ordered()+1), v.Metric)
	r.nearest = slices.DeleteFunc(r.nearest, func(i int) bool { return !r.run.holds(v, i) })
	for _, entry := range v.smoothed(list.Map(r.nearest, v.Measured.At)...) {
		if !entry.Failed && !entry.Outside && (!found || entry.Better(best)) {
			best, found = entry, true
		}
	}
	return best, found
}

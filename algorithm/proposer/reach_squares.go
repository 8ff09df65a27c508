package proposer

import (
	"errors"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate"
)

// Squares is the [Reach] of a least-squares solver, for an objective with residuals:
// a trust region on a model of each residual, [kriging.Squares]. Its points are
// evaluated at once, and it keeps its turn until the descent has converged.
//
// It then moves the host there, and descends again: from a best point that another
// part has found, from other values of the discrete variables, or from the best of
// some random places. The more of those descents fail, the longer it rests between them. Of
// several objectives it descends once on each that has residuals, to the ends of the front.
type Squares struct {
	// objective is the one being solved.
	objective int
	// solve is the descent under way, or nil.
	solve *solve
	// record is the best point from which no descent is left to make.
	record archive.Entry
	// failures counts the descents since the last that found a new best, and
	// resume is the number of results at which the next begins.
	failures, resume int
	// tried holds the hashes of the discrete values at which descents have ended.
	tried map[uint64]bool

	// best is the best of the first seen entries, by the objective alone.
	best archive.Entry
	seen int
}

func (*Squares) hasOwnModel() {}

func (*Squares) check(_ Goal, task problems.Task, _ surrogate.Model) error {
	if !task.HasResiduals() {
		return errors.New("a least-squares search needs an objective with residuals")
	}
	return nil
}

// open returns the points that give the slopes at the start, unless a warm start has paid for them.
func (r *Squares) open(setup host.Setup, domain problems.Domain) [][]float64 {
	if domain.Axes[0].Fixed() || paidFor(setup) {
		return nil
	}
	r.solve = newSolve(domain, setup.Noisy)
	r.solve.opening = r.solve.stencil(setup.Origin(), setup.Rand)
	return slices.Clone(r.solve.opening)
}

func (r *Squares) propose(s *Search, v *View) Proposal {
	for r.objective < v.Task.Objectives && v.Task.ResidualsOf(r.objective) == 0 {
		r.objective++
	}
	if r.objective == v.Task.Objectives || v.Domain.Axes[0].Fixed() {
		return Proposal{}
	}
	r.follow(v)
	if r.solve == nil {
		r.begin(v)
	}
	if r.solve == nil {
		return Proposal{}
	}
	r.solve.model.Objective = r.objective
	point, done := r.solve.advance(s, v, r.best)
	switch {
	case done:
		return r.end(s, v)
	case point == nil:
		return Proposal{}
	}
	return measure(point)
}

// follow takes in the new results.
func (r *Squares) follow(v *View) {
	for ; r.seen < v.Measured.Len(); r.seen++ {
		if e := alone(v.Measured.At(r.seen), r.objective); improves(e, r.best) {
			r.best = e
		}
	}
}

// alone returns e with one objective only.
func alone(e archive.Entry, objective int) archive.Entry {
	if !e.Failed {
		e.Objectives = e.Objectives[objective:][:1]
	}
	return e
}

// improves reports whether e is a result within the bounds that beats rival, which may be the zero value.
func improves(e, rival archive.Entry) bool {
	return e.X != nil && !e.Failed && !e.Outside && (rival.X == nil || e.Better(rival))
}

// clearlyImproves is improves by more than the rest of one basin would give.
func clearlyImproves(e, rival archive.Entry) bool {
	const margin = 1e-3
	return improves(e, rival) && (rival.X == nil || rival.Violation() > 0 && e.Violation() == 0 || merit(e) < (1-margin)*merit(rival))
}

// merit is what a descent lowers: the violation if there is one, and else the value.
func merit(e archive.Entry) float64 {
	if violation := e.Violation(); violation > 0 {
		return violation
	}
	return e.Objectives[0]
}

// begin starts a descent if one is due. Every other one from a new place takes the
// residuals for rough, as those of a program that rounds them are.
func (r *Squares) begin(v *View) {
	if v.Measured.Len() < r.resume {
		return
	}
	d := newSolve(v.Domain, v.Task.Noisy)
	d.began, d.leads = v.Measured.Len(), clearlyImproves(r.best, r.record)
	r.solve, r.record = d, r.best
	if d.leads {
		return
	}
	d.scouting = true
	if point, axis := r.neighbour(v); point != nil {
		d.queue, d.held = [][]float64{point}, axis
		return
	}
	const scoutsPerAxis, mostScouts = 2, 30
	d.queue = draws(min(scoutsPerAxis*(len(v.Domain.Axes)+1), mostScouts), func() []float64 { return randomPoint(v) })
	d.rough = d.rough || r.failures%2 == 1
}

// neighbour returns the best point with a new value on one discrete axis. It is nil if
// there seems to be none, or if it is the turn of a random place.
func (r *Squares) neighbour(v *View) (point []float64, axis int) {
	const surely, laterShare, tries = 2, 0.75, 10 // failures, up to which it is always tried
	discrete := v.Domain.Discrete()
	if len(discrete) == 0 || r.best.X == nil || r.failures >= surely && v.Rand.Float64() > laterShare {
		return nil, 0
	}
	for range tries {
		point, axis = v.Domain.Neighbour(r.best.X, discrete, v.Rand)
		if !r.tried[discreteHash(v.Domain, point)] {
			return point, axis
		}
	}
	return nil, 0
}

func discreteHash(domain problems.Domain, point []float64) (hash uint64) {
	for _, i := range domain.Discrete() {
		hash = number.Hash(hash, point[i])
	}
	return hash
}

// end closes a descent, and says what follows it.
func (r *Squares) end(s *Search, v *View) Proposal {
	ended := r.solve
	if v.Task.Objectives > 1 {
		*r = Squares{objective: r.objective + 1}
		return r.propose(s, v)
	}
	if r.tried == nil {
		r.tried = map[uint64]bool{}
	}
	if ended.center.X != nil {
		r.tried[discreteHash(v.Domain, ended.center.X)] = true
	}
	won := clearlyImproves(r.best, r.record)
	r.failures++
	if won || r.best.X == nil {
		r.failures = 0
	}
	if v.Task.Noisy || !ended.tired() && !ended.rough {
		r.record = r.best
	}
	cost := max(v.Measured.Len()-ended.began, 1)
	r.resume = v.Measured.Len() + int(r.rest(v)*float64(cost))
	r.solve = nil
	var proposal Proposal
	if r.resume == v.Measured.Len() && v.Measured.Len() > ended.began {
		proposal = r.propose(s, v)
	}
	if won {
		proposal.Move = &host.Move{Center: r.best.X}
	}
	return proposal
}

// rest returns the evaluations that the other parts get, for each that the descent took.
func (r *Squares) rest(v *View) float64 {
	const perFailure, longest, underNoise = 0.5, 3, 4
	rest := min(perFailure*float64(r.failures), longest)
	switch {
	case v.Task.Noisy:
		return underNoise * float64(1+r.failures)
	case r.solve.tired():
		return max(rest, 1)
	}
	return rest
}

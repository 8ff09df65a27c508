package proposer

import (
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/problems"
)

// Global is the [Reach] of the whole space, on a model for few and rough
// data. Its points are evaluated at once, and a new best moves the host.
//
// In a coarse space, where slopes say little, it opens the run and leads while it
// finds new bests. In any space it returns when the best point has stood for long, and
// it takes half of what a large batch holds beyond the needs of a local search.
type Global struct {
	begun bool
	// allowance counts the trials that are left of this turn, and length those made.
	allowance, length int
	// trials holds its points that are under way.
	trials [][]float64
	// won is the best point if this turn found it, and failures counts the turns since the last win.
	won      []float64
	failures int
	// since is the number of results when the best point changed or a turn went on.
	since, seen int
	flat        flatValues
}

// coarse reports whether a space has no fine variable, or far more values of choices than ordered variables.
func coarse(d problems.Domain) bool {
	const mostCoarseSteps = 20
	fine, alternatives := false, 0
	for _, a := range d.Axes {
		if a.Kind == problems.Categorical {
			alternatives += len(a.Values) - 1
		} else {
			fine = fine || a.Kind == problems.Real || a.Max-a.Min > mostCoarseSteps
		}
	}
	return !fine || alternatives > d.Ordered()+2
}

// patience is the number of trials without a new best that ends a turn.
func patience(d problems.Domain) int {
	const inCoarse, inFine = 20, 3
	if coarse(d) {
		return inCoarse
	}
	return inFine
}

func (r *Global) propose(s *Search, v *View) Proposal {
	if !r.begun && coarse(v.Domain) {
		r.allowance = patience(v.Domain)
	}
	r.begun = true
	r.judge(v)
	if r.allowance == 0 && r.stalled(v) {
		r.allowance, r.length = patience(v.Domain), 0
		r.failures++
	}
	if r.allowance > 0 || r.owed(v) {
		if point := r.search(s, v); point != nil {
			if r.allowance > 0 {
				r.allowance, r.length, r.since = r.allowance-1, r.length+1, v.Measured.Len()
			}
			r.trials = append(r.trials, point)
			return measure(point)
		}
	}
	r.allowance = 0
	if r.won == nil || v.Posterior == nil {
		return Proposal{}
	}
	move := moveTo(v, r.won)
	r.won = nil
	return Proposal{Move: move}
}

// judge takes in the new results.
func (r *Global) judge(v *View) {
	const longestTurn = 100 // after which the local search gets its chance
	for ; r.seen < v.Measured.Len(); r.seen++ {
		entry := v.Measured.At(r.seen)
		r.flat.takeIn(v.Domain, entry)
		if !leads(v.Measured, r.seen) {
			continue
		}
		r.since, r.won = r.seen, nil
		answers := func(trial []float64) bool {
			index, found := v.Measured.Find(trial)
			return found && index == r.seen
		}
		if slices.ContainsFunc(r.trials, answers) {
			r.won, r.failures = entry.X, 0
			if r.allowance > 0 && r.length < longestTurn {
				r.allowance = patience(v.Domain)
			}
		}
	}
	r.trials = slices.DeleteFunc(r.trials, func(point []float64) bool { return v.Measured.PendingAt(point) == 0 })
}

// leads reports whether an entry is on the front or, while there is none, the nearest to feasible.
func leads(measured *archive.Log, index int) bool {
	entry := measured.At(index)
	if entry.Failed || entry.Outside {
		return false
	}
	best, _ := measured.Best()
	return measured.OnFront(index) || best.Violation() > 0 && !best.Better(entry)
}

// stalled reports whether the best point has stood for long. The wait doubles with each vain turn.
func (r *Global) stalled(v *View) bool {
	const inFine, inCoarse, onFlatValue = 20.0, 2, 0.5 // results for each variable
	wait := inFine
	if coarse(v.Domain) {
		wait = inCoarse
	}
	if best, found := v.Measured.Best(); found && r.flat.holds(v.Domain, best.X) {
		wait = onFlatValue
	}
	return float64(v.Measured.Len()-r.since) > math.Ldexp(wait*float64(len(v.Domain.Axes)), r.failures)
}

// owed reports whether a batch has room for a point that the local search cannot use.
func (r *Global) owed(v *View) bool {
	pending, axes := len(v.Measured.Pending()), len(v.Domain.Axes)
	if v.Posterior == nil {
		return pending > axes || coarse(v.Domain)
	}
	return 2*len(r.trials) < pending-2*(axes+2)
}

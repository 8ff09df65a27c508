package proposer

import (
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate"
)

// Global is the [Reach] of the whole space, on a model for few and rough
// data. Its points are evaluated at once, and a new best moves the host.
//
// In a space of choices or of integers with few values, where slopes say little, it
// opens the run and leads while it finds new bests. In any space it returns when the
// best point has stood for long, and it takes half of what a large batch holds
// beyond the needs of a local search.
type Global struct {
	begun bool
	grain grain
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

// grain is how much slopes say about a space.
type grain int

const (
	fine   grain = iota
	mixed        // choices matter as much as the fine variables
	coarse       // only choices, and integers with few values
)

var turns = [...]struct {
	// patience is the number of trials without a new best that ends a turn.
	patience int
	// wait is the number of results without a new best, for each variable, that begins one.
	wait float64
}{fine: {3, 20}, mixed: {10, 4}, coarse: {30, 1}}

func isFine(a problems.Axis) bool {
	const mostCoarseSteps = 20
	return a.Kind == problems.Real || a.Kind == problems.Integer && a.Max-a.Min > mostCoarseSteps
}

func grainOf(d problems.Domain) grain {
	const mostAxesPerChoice, spareValues = 4, 2
	const mostAxes = 24 // beyond which steps along them teach more than a few scattered points
	if len(d.Axes) > mostAxes {
		return fine
	}
	if !slices.ContainsFunc(d.Axes, isFine) {
		return coarse
	}
	alternatives := 0
	for _, choice := range d.Axes[d.Ordered():] {
		alternatives += len(choice.Values) - 1
	}
	if alternatives > d.Ordered()+spareValues || d.Choices > 1 && len(d.Axes) <= mostAxesPerChoice*d.Choices {
		return mixed
	}
	return fine
}

func (*Global) hasOwnModel() {}

func (*Global) check(Goal, problems.Task, surrogate.Model) error { return nil }

func (*Global) open(_ host.Setup, domain problems.Domain) [][]float64 {
	if grainOf(domain) == fine {
		return nil
	}
	return [][]float64{} // Start gives the points, as many as are asked for.
}

func (r *Global) propose(s *Search, v *View) Proposal {
	if !r.begun {
		r.begun, r.grain = true, grainOf(v.Domain)
		if r.grain != fine {
			r.allowance = r.patience(v)
		}
	}
	r.judge(v)
	if r.allowance == 0 && r.stalled(v) {
		r.allowance, r.length = r.patience(v), 0
		r.failures++
	}
	if r.allowance > 0 || r.owed(v) {
		if point := r.search(s, v); point != nil {
			if r.allowance > 0 {
				r.allowance, r.length, r.since = r.allowance-1, r.length+1, v.Measured.Len()
			}
			trial, _ := v.Snap(point) // as the loop will
			r.trials = append(r.trials, trial)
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
		entry, underWay := v.Measured.At(r.seen), len(r.trials)
		r.flat.takeIn(v.Domain, entry)
		r.trials = slices.DeleteFunc(r.trials, func(trial []float64) bool {
			index, found := v.Measured.Find(trial)
			return found && index == r.seen
		})
		if !leads(v.Measured, r.seen) {
			continue
		}
		r.since, r.won = r.seen, nil
		if len(r.trials) < underWay {
			r.won, r.failures = entry.X, 0
			if r.allowance > 0 && r.length < longestTurn {
				r.allowance = r.patience(v)
			}
		}
	}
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
	wait := turns[r.grainNow(v)].wait * float64(len(v.Domain.Axes))
	return float64(v.Measured.Len()-r.since) > math.Ldexp(wait, r.failures)
}

func (r *Global) patience(v *View) int { return turns[r.grainNow(v)].patience }

// grainNow is coarse while the best point has a flat value, from which no slope leads away.
func (r *Global) grainNow(v *View) grain {
	if best, found := v.Measured.Best(); found && r.flat.holds(v.Domain, best.X) {
		return coarse
	}
	return r.grain
}

// owed reports whether a batch has room for a point that the local search cannot use.
func (r *Global) owed(v *View) bool {
	pending, axes := len(v.Measured.Pending()), len(v.Domain.Axes)
	if v.Posterior == nil {
		return pending > axes || r.grain != fine
	}
	return 2*len(r.trials) < pending-2*(axes+2)
}

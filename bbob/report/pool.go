package report

import (
	"cmp"
	"slices"

	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/bbob/cocolog"
	"github.com/sapeo-go/sapeo/internal/list"
)

// pooled joins the entrants that are one algorithm in several benchmarks. Each
// takes the place of its last part, so that a baseline stays last.
func pooled(entrants []*entrant) []*entrant {
	var pools [][]*entrant
	for _, e := range entrants {
		var pool []*entrant
		fits := func(pool []*entrant) bool { return !slices.ContainsFunc(pool, e.differsFrom) }
		if i := slices.IndexFunc(pools, fits); i >= 0 {
			pool = pools[i]
			pools = slices.Delete(pools, i, i+1)
		}
		pools = append(pools, append(pool, e))
	}
	return list.Map(pools, join)
}

// differsFrom reports whether the names or settings differ, or a run that both made.
func (e *entrant) differsFrom(other *entrant) bool {
	a, b := e.settings, other.settings
	if a == nil || b == nil || e.name != other.name || a.Suite != b.Suite || a.Budget != b.Budget || a.Bound != b.Bound {
		return true
	}
	theirs := map[runKey]cocolog.Run{}
	for i, key := range other.runKeys() {
		theirs[key] = other.runs[i]
	}
	for i, key := range e.runKeys() {
		if twin, made := theirs[key]; made && !slices.Equal(twin.Trace, e.runs[i].Trace) {
			return true
		}
	}
	return false
}

// runKey is all that decides a run of one algorithm, within equal budgets and bounds.
type runKey struct {
	bbob.ID
	seed   uint64
	repeat int
}

func (e *entrant) runKeys() []runKey {
	repeats := map[bbob.ID]int{}
	return list.Map(e.runs, func(run cocolog.Run) runKey {
		repeats[run.ID]++
		return runKey{run.ID, e.settings.Seed, repeats[run.ID]}
	})
}

// join counts a run that several parts hold once.
func join(parts []*entrant) *entrant {
	if len(parts) == 1 {
		return parts[0]
	}
	slices.SortStableFunc(parts, func(a, b *entrant) int { return cmp.Compare(a.settings.Seed, b.settings.Seed) })
	whole := &entrant{name: parts[0].name, dir: parts[0].dir, settings: parts[0].settings, pool: parts}
	seen := map[runKey]bool{}
	for _, part := range parts {
		for i, key := range part.runKeys() {
			if !seen[key] {
				seen[key], whole.runs = true, append(whole.runs, part.runs[i])
			}
		}
	}
	slices.SortStableFunc(whole.runs, func(a, b cocolog.Run) int {
		return cmp.Or(a.Dimension-b.Dimension, a.Function-b.Function, a.Instance-b.Instance)
	})
	return whole
}

// parts returns the entrant as it is in each of its folders.
func (e *entrant) parts() []*entrant {
	if e.pool != nil {
		return e.pool
	}
	return []*entrant{e}
}

// measureFromBest gives the problems without a known optimum the best value of any run for one.
func measureFromBest(entrants []*entrant) {
	var runs []*cocolog.Run
	for _, e := range entrants {
		for i, run := range e.runs {
			if run.Unsolved() && run.Trace[len(run.Trace)-1].Finite() {
				runs = append(runs, &e.runs[i])
			}
		}
	}
	problem := func(run *cocolog.Run) bbob.ID {
		id := run.ID
		if len(id.Suite.UsualDimensions(id.Function)) == 1 { // It is no family, so its instances are one problem.
			id.Instance = 1
		}
		return id
	}
	for _, same := range list.Groups(runs, problem) {
		best := slices.Min(list.Map(same, func(run *cocolog.Run) float64 { return run.Trace[len(run.Trace)-1].Delta }))
		for _, run := range same {
			run.Reference -= best
			for i, point := range run.Trace {
				if point.Finite() {
					run.Trace[i].Delta -= best
				}
			}
		}
	}
}

// hasTargets reports whether the run's Δ is a distance from the optimum or the best value found.
func hasTargets(run cocolog.Run) bool { return run.Scored() || run.Unsolved() }

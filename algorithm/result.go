package algorithm

import (
	"slices"

	"github.com/sapeo-go/sapeo/archive"
)

// Result is the record of a run.
type Result struct {
	// Trials holds every evaluation, in the order in which they finished.
	Trials []Trial
	Stop   Reason
}

// Best returns the best feasible trial, or with several objectives the Pareto
// set in lexicographic order. It is empty if no trial was feasible.
func (r Result) Best() []Trial {
	var measured archive.Archive
	for _, t := range r.Trials {
		measured.Add(archive.Entry{X: t.X, Objectives: t.Objectives, Constraints: t.Constraints, Failed: t.Failed()})
	}
	var best []Trial
	for _, i := range measured.SoundFront() {
		best = append(best, r.Trials[i])
	}
	slices.SortStableFunc(best, func(a, b Trial) int { return slices.Compare(a.Objectives, b.Objectives) })
	if len(best) > 1 && len(best[0].Objectives) == 1 {
		return best[:1]
	}
	return best
}

package study

import (
	"slices"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
)

// The reasons to stop that a study adds to those of package algorithm.
const (
	// Stalled means that Definition.Stall evaluations in a row brought no gain.
	Stalled algorithm.Reason = "stall"
	// OutOfTime means that a run has lasted for Definition.MaxTime.
	OutOfTime algorithm.Reason = "time"
)

func (d *Definition) validateStopping() error {
	switch {
	case d.Stall < 0:
		return d.fault("stall", "stall cannot be %d; give at least 1", d.Stall)
	case d.MaxTime < 0:
		return d.fault("max_time", "max_time cannot be %v; give a positive time", d.MaxTime)
	}
	for i, o := range d.Objectives {
		path := keyPath(keyPath("objective", i), "target")
		switch {
		case o.Target == nil:
		case !number.Finite(*o.Target):
			return d.fault(path, "target cannot be %v; give a finite number", *o.Target)
		case o.Residuals > 0 && *o.Target < 0:
			return d.fault(path, "a sum of squares cannot reach the target %v; give one of at least 0", *o.Target)
		}
	}
	return nil
}

// requireAnEnd refuses a run that nothing limits. A target does not count, since it may be out of reach.
func (d *Definition) requireAnEnd() error {
	if d.Budget > 0 || d.Stall > 0 || d.MaxTime > 0 {
		return nil
	}
	cause := "the study has no budget"
	if hasTarget(d.Objectives) {
		cause += ", and its target may be out of reach"
	}
	return d.fault("", `%s; add one of budget = 200, stall = 60 or max_time = "8h" at the top`, cause)
}

func hasTarget(objectives []Objective) bool {
	return slices.ContainsFunc(objectives, func(o Objective) bool { return o.Target != nil })
}

// ended says why the results so far call for no more, or is empty. It looks at nothing
// but them, so an edit, a retraction or a late gain lets the study go on.
func (h *History) ended() algorithm.Reason {
	switch stall := h.Definition.Stall; {
	case h.onTarget():
		return algorithm.TargetReached
	case h.remaining() <= 0:
		return algorithm.BudgetSpent
	case stall > 0 && h.SinceGain() >= stall:
		return Stalled
	}
	return ""
}

// onTarget reports whether one feasible point meets every target, if there is any.
func (h *History) onTarget() bool {
	if !hasTarget(h.objectives) {
		return false
	}
	return slices.ContainsFunc(h.measured.SoundFront(), func(i int) bool {
		for k, o := range h.objectives {
			if value := h.Evaluations[i].Outputs[k]; o.Target != nil && (o.Maximize && value < *o.Target || !o.Maximize && value > *o.Target) {
				return false
			}
		}
		return true
	})
}

// SinceGain counts the evaluations that the search has asked for since the last gain: a
// better point, a new one on the front, or while none is feasible, a nearer one. Points of
// the user's own can gain but do not count, so a warm start never stalls a study.
func (h *History) SinceGain() int {
	last := h.lastGain()
	if last < 0 {
		return 0
	}
	return len(list.Filter(h.Evaluations[last+1:], func(e Evaluation) bool { return e.requested && !e.Retried }))
}

// lastGain is an index in Evaluations, or −1 if none has values. What beats a gain is
// a later gain, so the last one is still among the best.
func (h *History) lastGain() int {
	if front := h.measured.SoundFront(); len(front) > 0 {
		return slices.Max(front)
	}
	nearest, _, _ := h.Nearest()
	return slices.IndexFunc(h.Evaluations, hasID(nearest.ID))
}

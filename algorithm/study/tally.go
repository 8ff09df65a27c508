package study

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems"
)

// tally judges a history's evaluations by the goals and limits of its definition.
type tally struct {
	objectives  []Objective
	limits      []Limit
	failed      int
	lastFailure Evaluation
	// measured and outcomes are parallel to the evaluations. outcomes keeps each as
	// it was first judged, so that a replay tells the optimiser the same again.
	measured archive.Archive
	outcomes []problems.Outcome
}

func newTally(d *Definition) tally {
	return tally{objectives: d.Objectives, limits: list.Map(d.Constraints, newLimit)}
}

// count adds the next of the evaluations to the tally.
func (h *History) count(e Evaluation) {
	moved := false
	if e.Failed() {
		h.failed, h.lastFailure = h.failed+1, e
	} else {
		for i := range h.limits {
			moved = h.limits[i].observe(e.Outputs[len(h.objectives)+i]) || moved
		}
	}
	h.outcomes = append(h.outcomes, h.Trial(e).Outcome)
	if moved {
		h.measured = archive.Archive{}
	}
	for _, e := range h.Evaluations[h.measured.Len():len(h.outcomes)] {
		trial := h.Trial(e)
		h.measured.Add(archive.Entry{Objectives: trial.Objectives, Constraints: trial.Constraints, Failed: e.Failed() || e.X == nil})
	}
}

// outcome turns outputs into costs to minimise and one excess for each limit.
func (t *tally) outcome(outputs []float64) problems.Outcome {
	outcome := problems.Outcome{Objectives: slices.Clone(outputs[:len(t.objectives)])}
	for i, o := range t.objectives {
		if o.Maximize {
			outcome.Objectives[i] = -outputs[i]
		}
	}
	for i, l := range t.limits {
		outcome.Constraints = l.appendExcesses(outcome.Constraints, outputs[len(t.objectives)+i])
	}
	return outcome
}

// countLimits is the number of constraints that an optimiser sees.
func (d *Definition) countLimits() (count int) {
	for _, c := range d.Constraints {
		count += len(newLimit(c).appendExcesses(nil, 0))
	}
	return count
}

// Limits returns the constraints as they are applied. The caller must not change them.
func (h *History) Limits() []Limit { return h.limits }

// Miss is a limit that an evaluation does not meet.
type Miss struct {
	Limit
	// Value is the measured output, and By its distance from the values allowed.
	Value float64 `json:"value"`
	By    float64 `json:"by"`
}

// Nearest returns the evaluation that comes nearest to being feasible, and the limits
// that it misses. Each miss counts as a share of its limit, or for a limit of 0 of the
// median miss, so that units do not matter. ok is false if there is a feasible
// evaluation, or none with values.
func (h *History) Nearest() (nearest Evaluation, missed []Miss, ok bool) {
	candidates := list.Filter(h.Evaluations, func(e Evaluation) bool { return !e.Failed() && e.X != nil })
	if h.BestCount() > 0 || len(candidates) == 0 {
		return nearest, nil, false
	}
	misses, shares := make([][]Miss, len(candidates)), make([]float64, len(candidates))
	for k, l := range h.limits {
		var missing []int
		var amounts []float64
		for i, e := range candidates {
			value := e.Outputs[len(h.objectives)+k]
			if by := slices.Max(l.appendExcesses(nil, value)); by > 0 {
				misses[i] = append(misses[i], Miss{l, value, by})
				missing, amounts = append(missing, i), append(amounts, by)
			}
		}
		typical := lowerMedian(amounts)
		for j, i := range missing {
			shares[i] += amounts[j] / cmp.Or(math.Abs(l.broken(candidates[i].Outputs[len(h.objectives)+k])), typical)
		}
	}
	i := floats.MinIdx(shares)
	return candidates[i], misses[i], true
}

// lowerMedian is 0 for no values.
func lowerMedian(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[(len(values)-1)/2]
}

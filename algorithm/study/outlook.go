package study

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/stats"
)

// Prospect says whether more evaluations will pay.
type Prospect string

// The prospects of a study.
const (
	Likely   Prospect = "likely"
	Unlikely Prospect = "unlikely"
	Unclear  Prospect = "unclear"
)

// Outlook is a guess from the recent progress. It knows nothing of better regions
// that the search has not found.
type Outlook struct {
	Prospect Prospect `json:"prospect"`
	// Reason gives the measured facts, in words.
	Reason string `json:"reason"`
}

func (o Outlook) String() string {
	if o.Prospect == Unclear {
		return fmt.Sprintf("It is unclear whether more evaluations will pay: %s.", o.Reason)
	}
	return fmt.Sprintf("More evaluations are %s to pay: %s.", o.Prospect, o.Reason)
}

const (
	// The last of so many parts of a history is its recent one.
	outlookParts = 3
	// An outlook needs leastResults, and "unlikely" resultsPerAxis as well.
	leastResults, resultsPerAxis = 10, 15
	// A gain counts from this share of the best value, or of the whole gain if that is
	// less, and from frontShare of a front's extent.
	valueShare, frontShare = 1e-3, 1e-2
	// Below negligibleShare of the whole gain, a value is only closing in on 0.
	negligibleShare = 1e-9
)

// Outlook judges by the last third of the evaluations. It is the zero value below ten
// results, if nothing is left to find, and for a table, which has PAL's verdict instead.
func (h *History) Outlook() Outlook {
	count := len(h.Evaluations)
	recent := count / outlookParts
	stop, _ := h.Stop()
	if count-h.failed < leastResults || h.Definition.Table.Path != "" || stop == algorithm.Exhausted || stop == algorithm.TargetReached {
		return Outlook{}
	}
	gained, reason := h.recentGain(recent)
	switch asked := list.Filter(h.Evaluations[count-recent:], func(e Evaluation) bool { return e.requested }); {
	case 2*len(asked) < recent:
		return Outlook{Unclear, "the search did not choose the recent points"}
	case gained:
		return Outlook{Likely, reason}
	case h.Definition.Noisy:
		return Outlook{Unclear, reason + ", but noise can hide a gain"}
	case count-h.failed < resultsPerAxis*len(h.cube.Axes):
		return Outlook{Unclear, reason + ", but the results are few for so many variables"}
	}
	return Outlook{Unlikely, reason}
}

// recentGain reports whether the last evaluations gained enough to count, and what they did.
func (h *History) recentGain(recent int) (gained bool, reason string) {
	count, last := len(h.Evaluations), fmt.Sprintf("the last %d ", recent)
	before := h.costs(0, count-recent)
	switch gainedAtAll := h.lastGain() >= count-recent; {
	case h.BestCount() == 0 && gainedAtAll:
		return true, last + "came nearer to a feasible point"
	case h.BestCount() == 0:
		return false, last + "came no nearer to a feasible point"
	case len(before) == 0:
		return true, last + "found the first feasible point"
	case h.Definition.Noisy && h.measureBetter(h.costs(count-recent, count), h.costs(count-2*recent, count-recent)):
		return true, last + "were better than those before them, beyond chance"
	case h.Definition.Noisy:
		return false, last + "were not clearly better than those before them"
	case !gainedAtAll:
		return false, last + "brought no gain"
	}
	front := list.Map(h.measured.SoundFront(), func(i int) []float64 { return h.measured.At(i).Objectives })
	if len(h.objectives) > 1 {
		share := advance(front, before)
		return share > frontShare, last + fmt.Sprintf("moved the front by up to %.2g %% of its extent", 100*share)
	}
	best, values := front[0][0], objectiveOf(before, 0)
	// The first results stand for what is had without a search.
	gain, whole := slices.Min(values)-best, lowerMedian(values[:min(len(values), leastResults)])-best
	enough := max(valueShare*min(math.Abs(best), whole), negligibleShare*whole)
	return gain > enough, last + fmt.Sprintf("improved %s by %.2g", h.objectives[0].Name, gain)
}

// costs returns the objectives, all to be minimised, of the feasible evaluations in a range.
func (h *History) costs(from, to int) (costs [][]float64) {
	for i := from; i < to; i++ {
		if e := h.measured.At(i); !e.Failed && e.Violation() == 0 && !h.measured.Penalised(e) {
			costs = append(costs, e.Objectives)
		}
	}
	return costs
}

func objectiveOf(rows [][]float64, k int) []float64 {
	return list.Map(rows, func(row []float64) float64 { return row[k] })
}

// measureBetter reports whether some objective is significantly lower in late than in early.
func (h *History) measureBetter(late, early [][]float64) bool {
	const level = 0.05
	for k := range h.objectives {
		now, then := objectiveOf(late, k), objectiveOf(early, k)
		if min(len(now), len(then)) > 0 && lowerMedian(now) < lowerMedian(then) && stats.RankSum(now, then).P*float64(len(h.objectives)) < level {
			return true
		}
	}
	return false
}

// advance is the additive ε indicator: how far the earlier points must move to cover the
// front, as a share of its extent and at most 1. A large front is sampled.
func advance(front, earlier [][]float64) (share float64) {
	const sampled = 200
	extents := make([]float64, len(front[0]))
	for k := range extents {
		values := objectiveOf(front, k)
		extents[k] = max(floats.Max(values)-floats.Min(values), math.SmallestNonzeroFloat64)
	}
	for i := 0; i < len(front); i += 1 + len(front)/sampled {
		least := 1.0
		for _, other := range earlier {
			behind := 0.0
			for k, extent := range extents {
				behind = max(behind, (other[k]-front[i][k])/extent)
			}
			least = min(least, behind)
		}
		share = max(share, least)
	}
	return share
}

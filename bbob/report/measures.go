package report

import (
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/sapeo-go/sapeo/bbob/cocolog"
)

// distribution is the empirical distribution of runtimes over functions,
// instances and targets. Every function has the same weight.
type distribution struct {
	runtimes []int     // ascending
	reached  []float64 // the fraction of targets reached within each
}

func (s *sample) distribution(functions []int) distribution {
	weights := map[int]float64{}
	for _, function := range functions {
		runs := s.scored[function]
		for _, run := range runs {
			for _, hit := range run.hits {
				if hit > 0 {
					weights[hit] += 1 / float64(len(functions)*len(runs)*len(run.hits))
				}
			}
		}
	}
	d := distribution{runtimes: slices.Sorted(maps.Keys(weights))}
	var sum float64
	for _, runtime := range d.runtimes {
		sum += weights[runtime]
		d.reached = append(d.reached, min(sum, 1))
	}
	return d
}

// rounding is the error that adding up the weights may leave in a fraction.
const rounding = 1e-10

// fraction returns the fraction of targets reached within so many evaluations.
func (d distribution) fraction(evaluations int) float64 {
	if i, _ := slices.BinarySearch(d.runtimes, evaluations+1); i > 0 {
		return d.reached[i-1]
	}
	return 0
}

// needed returns the evaluations that it took to reach a fraction of the
// targets, or 0 if the runs ended first.
func (d distribution) needed(fraction float64) int {
	if i, _ := slices.BinarySearch(d.reached, fraction-rounding); i < len(d.runtimes) {
		return d.runtimes[i]
	}
	return 0
}

// covers reports whether the runs tell what happens within so many evaluations.
func (s *sample) covers(evaluations int) bool {
	return evaluations <= s.budget || s.curve.needed(1) > 0
}

// commonBudget returns the most evaluations for which the runs of all samples tell what happens.
func commonBudget(samples ...*sample) (budget int) {
	for _, s := range samples {
		if !slices.ContainsFunc(samples, func(other *sample) bool { return !other.covers(s.budget) }) {
			budget = max(budget, s.budget)
		}
	}
	return budget
}

// expectedRuntime returns all evaluations spent on a target over the number of
// runs that reached it: COCO's ERT.
func expectedRuntime(runs []scoredRun, target float64) (ert float64, successes int) {
	var spent float64
	for _, run := range runs {
		if hit := run.Hits([]float64{target})[0]; hit > 0 {
			spent += float64(hit)
			successes++
		} else {
			spent += float64(run.Evaluations)
		}
	}
	if successes == 0 {
		return math.Inf(1), 0
	}
	return spent / float64(successes), successes
}

// deltaAt returns the run's last logged Δ within so many evaluations.
func deltaAt(run cocolog.Run, evaluations int) float64 {
	i := sort.Search(len(run.Trace), func(i int) bool { return run.Trace[i].Evaluation > evaluations })
	if i == 0 || !run.Trace[i-1].Finite() {
		return math.Inf(1)
	}
	return run.Trace[i-1].Delta
}

// hypervolumeAt undoes the reference in Δ, which a placeholder makes meaningless.
func hypervolumeAt(run cocolog.Run, evaluations int) float64 {
	return max(run.Reference-deltaAt(run, evaluations), 0)
}

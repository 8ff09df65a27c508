// Package speedup defines how many times fewer evaluations one algorithm needs
// than another, for benchmarks and comparisons alike.
//
// It is the geometric mean of one ratio per problem. A ratio of pooled runtime
// curves would be decided by the one or two functions that a model solves at a stroke.
package speedup

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/stats"
)

// Pair is a run of each algorithm on one problem.
type Pair struct {
	Problem bbob.ID
	// Own and Rival hold the runtime for each target, easiest first, or 0 for never.
	Own, Rival []int
	// Budget is the evaluations that count.
	Budget int
}

// Reached counts the targets that a run reached within the budget.
func Reached(hits []int, budget int) int {
	if missed := slices.IndexFunc(hits, func(hit int) bool { return hit == 0 || hit > budget }); missed >= 0 {
		return missed
	}
	return len(hits)
}

// logRatio sets the weaker run's budget against the evaluations that the stronger
// took to pass it, or on a draw their runtimes for the last target. It is NaN if
// neither reached one.
func (p Pair) logRatio() float64 {
	ratio := func(a, b int) float64 { return math.Log(float64(a)) - math.Log(float64(b)) }
	switch mine, theirs := Reached(p.Own, p.Budget), Reached(p.Rival, p.Budget); {
	case mine > theirs:
		return ratio(p.Budget, p.Own[theirs])
	case mine < theirs:
		return ratio(p.Rival[mine], p.Budget)
	case mine > 0:
		return ratio(p.Rival[mine-1], p.Own[mine-1])
	}
	return math.NaN()
}

// Sample holds the logarithm of the ratio on each problem.
type Sample []float64

// Of averages the repeats of a problem, which thus narrow the interval no further
// than its problems allow. Pairs without a target are left out.
func Of(pairs []Pair) Sample {
	pairs = list.Filter(pairs, func(p Pair) bool { return !math.IsNaN(p.logRatio()) })
	return list.Map(list.Groups(pairs, func(p Pair) bbob.ID { return p.Problem }), func(repeats []Pair) float64 {
		return stat.Mean(list.Map(repeats, Pair.logRatio), nil)
	})
}

// Value is the speed-up, or NaN for no problems.
func (s Sample) Value() float64 { return math.Exp(stat.Mean(s, nil)) }

// Interval is the 95 % bootstrap interval over the problems, or NaN for fewer than two.
func (s Sample) Interval() (low, high float64) {
	if len(s) < 2 {
		return math.NaN(), math.NaN()
	}
	return stats.Bootstrap(s, func(resample []float64) float64 { return Sample(resample).Value() })
}

// P is that of Wilcoxon's signed-rank test, or NaN for no problems.
func (s Sample) P() float64 {
	if len(s) == 0 {
		return math.NaN()
	}
	return stats.SignedRank(s).P
}

package compare

import (
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/internal/stats"
)

// Gain compares a setting with another on the same problems.
type Gain struct {
	Over string `json:"over"`
	// Speedup is how many times fewer evaluations the setting needs. At a
	// fifth, half and all of the budget it takes the fraction of targets that
	// both have reached, and divides the evaluations that each needed for it.
	// These ratios are averaged geometrically, over the dimensions too.
	Speedup Estimate `json:"speedup"`
	// P is that of Wilcoxon's signed-rank test on the areas under the runtime
	// curves, problem by problem, with Holm's correction over the settings.
	P Number `json:"p"`
}

// match is one problem's runs by a setting and by its rival.
type match struct {
	// cell is the dimension's index, and hits index that cell's runtimes.
	cell int
	hits [2][]int
}

// cell is the runtime curves of both sides in one dimension.
type cell struct {
	budget   int
	runtimes []int // distinct and ascending
	reached  [2][]int
}

// gain compares the runs, whose P still lacks the correction.
func gain(own, rival []run, over string) Gain {
	pairs := pairUp(own, rival)
	differences := make([]float64, len(pairs))
	for i, pair := range pairs {
		differences[i] = pair[0].area() - pair[1].area()
	}
	g := Gain{Over: over, Speedup: estimate(index(pairs)), P: missing}
	if len(pairs) > 0 {
		g.P = Number(stats.SignedRank(differences).P)
	}
	return g
}

func pairUp(own, rival []run) (pairs [][2]run) {
	rivals := map[bbob.ID]run{}
	for _, r := range rival {
		rivals[r.ID] = r
	}
	for _, r := range own {
		if other, ok := rivals[r.ID]; ok && r.Hits != nil {
			pairs = append(pairs, [2]run{r, other})
		}
	}
	return pairs
}

// index numbers the runtimes, so that a resample costs a count and no sort. It
// returns the matches with the speed-up as their statistic.
func index(pairs [][2]run) ([]match, func([]match) float64) {
	var cells []cell
	matches := make([]match, len(pairs))
	for i, pair := range pairs {
		at := slices.IndexFunc(cells, func(c cell) bool { return c.budget == pair[0].Budget })
		if at < 0 {
			at, cells = len(cells), append(cells, cell{budget: pair[0].Budget})
		}
		matches[i].cell = at
		cells[at].runtimes = append(append(cells[at].runtimes, pair[0].Hits...), pair[1].Hits...)
	}
	for i := range cells {
		c := &cells[i]
		c.runtimes = slices.Compact(slices.Sorted(slices.Values(c.runtimes)))
		c.reached = [2][]int{make([]int, len(c.runtimes)), make([]int, len(c.runtimes))}
	}
	for i, pair := range pairs {
		for side, r := range pair {
			for _, hit := range r.Hits {
				if at, _ := slices.BinarySearch(cells[matches[i].cell].runtimes, hit); hit > 0 {
					matches[i].hits[side] = append(matches[i].hits[side], at)
				}
			}
		}
	}
	return matches, func(sample []match) float64 { return speedup(cells, sample) }
}

func speedup(cells []cell, matches []match) float64 {
	for _, c := range cells {
		clear(c.reached[0])
		clear(c.reached[1])
	}
	for _, m := range matches {
		for side, hits := range m.hits {
			for _, at := range hits {
				cells[m.cell].reached[side][at]++
			}
		}
	}
	var logRatios []float64
	for _, c := range cells {
		logRatios = c.appendLogRatios(logRatios)
	}
	if len(logRatios) == 0 {
		return math.NaN()
	}
	return math.Exp(meanOf(logRatios, func(v float64) float64 { return v }))
}

// appendLogRatios turns the counts into curves, and reads them at three budgets.
func (c cell) appendLogRatios(logRatios []float64) []float64 {
	for _, reached := range c.reached {
		for i := 1; i < len(reached); i++ {
			reached[i] += reached[i-1]
		}
	}
	for _, budget := range []int{c.budget / 5, c.budget / 2, c.budget} {
		end, _ := slices.BinarySearch(c.runtimes, budget+1)
		if end == 0 {
			continue
		}
		if both := min(c.reached[0][end-1], c.reached[1][end-1]); both > 0 {
			own, _ := slices.BinarySearch(c.reached[0], both)
			rival, _ := slices.BinarySearch(c.reached[1], both)
			logRatios = append(logRatios, math.Log(float64(c.runtimes[rival])/float64(c.runtimes[own])))
		}
	}
	return logRatios
}

// reached is the fraction of targets that the run reached.
func (r run) reached() float64 {
	return meanOf(r.Hits, func(hit int) float64 { return float64(min(hit, 1)) })
}

// area is that under the run's curve of targets reached, from 0 to 1: the
// fraction of targets, averaged over the budget.
func (r run) area() float64 {
	return meanOf(r.Hits, func(hit int) float64 {
		return float64(min(hit, 1)*(r.Budget+1-hit)) / float64(r.Budget)
	})
}

// correct applies Holm's correction to the gains that have a test.
func correct(gains []*Gain) {
	gains = slices.DeleteFunc(gains, func(g *Gain) bool { return g == nil || !g.P.finite() })
	p := make([]float64, len(gains))
	for i, g := range gains {
		p[i] = float64(g.P)
	}
	for i, adjusted := range stats.Holm(p) {
		gains[i].P = Number(adjusted)
	}
}

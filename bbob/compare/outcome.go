package compare

import (
	"github.com/sapeo-go/sapeo/bbob/bench"
	"github.com/sapeo-go/sapeo/bbob/internal/speedup"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/stats"
)

// Gain compares a setting with another on the same problems.
type Gain struct {
	Over string `json:"over"`
	// Speedup is how many times fewer evaluations the setting needs, as package
	// report defines it: the geometric mean of a ratio per problem.
	Speedup Estimate `json:"speedup"`
	// P is that of Wilcoxon's signed-rank test on the logarithms of the ratios,
	// with Holm's correction over the settings.
	P Number `json:"p"`
}

// gain compares the runs. Its P still lacks the correction.
func gain(own, rival []run, over string) *Gain {
	problem := func(r run) bench.Job { return bench.Job{ID: r.ID, Repeat: r.Repeat} }
	rivals := map[bench.Job][]int{}
	for _, r := range rival {
		rivals[problem(r)] = r.Hits
	}
	sample := speedup.Of(list.Map(own, func(r run) speedup.Pair {
		return speedup.Pair{Problem: r.ID, Own: r.Hits, Rival: rivals[problem(r)], Budget: r.Budget}
	}))
	low, high := sample.Interval()
	return &Gain{Over: over, Speedup: Estimate{Number(sample.Value()), Number(low), Number(high)}, P: Number(sample.P())}
}

// reached is the fraction of targets that the run reached.
func (r run) reached() float64 {
	return share(speedup.Reached(r.Hits, r.Budget), len(r.Hits))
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
	gains = list.Filter(gains, func(g *Gain) bool { return g != nil && g.P.finite() })
	p := list.Map(gains, func(g *Gain) float64 { return float64(g.P) })
	for i, adjusted := range stats.Holm(p) {
		gains[i].P = Number(adjusted)
	}
}

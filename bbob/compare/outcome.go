package compare

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/stats"
)

// Gain compares a setting with another on the same problems.
type Gain struct {
	Over string `json:"over"`
	// Speedup is how many times fewer evaluations the setting needs: the
	// geometric mean of a ratio per problem. If one run reached more targets,
	// the ratio sets the other's whole budget against the evaluations that it
	// took to pass it. Otherwise it is that of the runtimes for their last target.
	//
	// A ratio of pooled runtime curves would be decided by the one or two
	// functions that a model solves at a stroke, whatever the relation.
	Speedup Estimate `json:"speedup"`
	// P is that of Wilcoxon's signed-rank test on the logarithms of the ratios,
	// with Holm's correction over the settings.
	P Number `json:"p"`
}

// gain compares the runs. Its P still lacks the correction.
func gain(own, rival []run, over string) *Gain {
	rivals := map[bbob.ID]run{}
	for _, r := range rival {
		rivals[r.ID] = r
	}
	var logRatios []float64
	for _, r := range own {
		if v, ok := logSpeedup(r, rivals[r.ID]); ok {
			logRatios = append(logRatios, v)
		}
	}
	g := &Gain{Over: over, P: missing}
	g.Speedup = estimate(logRatios, func(sample []float64) float64 { return math.Exp(stat.Mean(sample, nil)) })
	if len(logRatios) > 0 {
		g.P = Number(stats.SignedRank(logRatios).P)
	}
	return g
}

// logSpeedup fails where neither run reached a target.
func logSpeedup(own, rival run) (float64, bool) {
	ratio := func(a, b int) float64 { return math.Log(float64(a)) - math.Log(float64(b)) }
	switch mine, theirs := own.targets(), rival.targets(); {
	case mine > theirs:
		return ratio(own.Budget, own.Hits[theirs]), true
	case mine < theirs:
		return ratio(rival.Hits[mine], own.Budget), true
	case mine > 0:
		return ratio(rival.Hits[mine-1], own.Hits[mine-1]), true
	}
	return 0, false
}

// targets counts those that the run reached, which are the first of its Hits.
func (r run) targets() int {
	if missed := slices.Index(r.Hits, 0); missed >= 0 {
		return missed
	}
	return len(r.Hits)
}

// reached is the fraction of targets that the run reached.
func (r run) reached() float64 {
	return share(r.targets(), len(r.Hits))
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

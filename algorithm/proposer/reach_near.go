package proposer

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/linalg"
	"github.com/sapeo-go/sapeo/surrogate"
)

// Near is the [Reach] of a trust region around the best point near the host's
// centre, in the host's metric. Its points are evaluated at once. While they pay
// it goes on, in a growing region, and then moves the host there; when they
// fail, it sits out more and more generations.
type Near struct {
	// radius is that of the trust region, in the host's deviations.
	radius float64
	// trial is the step whose result has not been judged yet.
	trial *step
	// wins counts the successes since the host last moved, and won is the last.
	wins, oversteps int
	won             []float64
	pace            pace
	nearest         []int
}

// step is a trial that is to beat a rival, by promise in its violation if it has
// one and else in its value.
type step struct {
	point           []float64
	rival           archive.Entry
	length, promise float64
}

// The trust region follows the share of the promised gain that a step delivers,
// as in Conn, Gould and Toint, Trust-Region Methods (2000).
const (
	firstRadius, leastRadius, largestRadius = 2, 1.3, 10

	veryGood  = 0.45 // η₂
	shrinkage = 0.75 // γ₂
	growth    = 1.7  // γ₃

	shortStep     = 0.3 // adds little to the model
	longestRun    = 30  // after which the model needs a new sample
	mostOversteps = 2   // in a row
	longestRest   = 4
)

func (r *Near) propose(s *Search, v *View) Proposal {
	r.radius = cmp.Or(r.radius, firstRadius)
	var proceed bool
	if r.trial == nil {
		proceed = r.pace.due()
	} else if result, arrived := v.result(r.trial.point); arrived {
		proceed = r.judge(result)
	} else {
		return Proposal{}
	}
	r.trial = nil
	best, found := r.bestNearby(v)
	if proceed && found {
		r.trial = r.step(s, v, best)
	}
	if r.trial != nil {
		return measure(r.trial.point)
	}
	var proposal Proposal
	if r.won != nil && found && distance(v, r.won, best.X) < shortStep {
		proposal.Move = &host.Move{Center: r.won}
	}
	r.wins, r.won, r.oversteps = 0, nil, 0
	return proposal
}

// judge adapts the region to the result of the trial, and reports whether
// another step should follow at once.
func (r *Near) judge(result archive.Entry) bool {
	trial, rival := r.trial, r.trial.rival
	switch {
	case !result.Failed && result.Better(rival):
	case !result.Failed && result.Violation() > 0 && r.oversteps < mostOversteps:
		// A step that went past a constraint has taught the model where that lies.
		r.oversteps++
		r.radius = max(shrinkage*r.radius, leastRadius)
		return true
	default:
		r.radius = max(shrinkage*min(r.radius, max(trial.length, r.radius/2)), leastRadius)
		if r.wins == 0 {
			r.pace.fail(longestRest)
		}
		return false
	}
	gain := rival.Objectives[0] - result.Objectives[0]
	if rival.Violation() > 0 {
		gain = rival.Violation() - result.Violation()
	}
	good := gain > veryGood*trial.promise
	if good {
		r.radius = min(max(r.radius, growth*trial.length), largestRadius)
	}
	r.wins++
	r.won, r.oversteps, r.pace = result.X, 0, pace{}
	return good && r.wins < longestRun
}

// bestNearby returns the best of the measurements around the last success, or
// around the host's centre. Without either it is the best of all.
func (r *Near) bestNearby(v *View) (best archive.Entry, found bool) {
	center := v.Center
	if r.won != nil {
		center = r.won
	}
	if center == nil {
		return v.Measured.Best()
	}
	r.nearest = v.Measured.Nearest(r.nearest, center, 4*v.Domain.Ordered()+4, v.Metric)
	for _, i := range r.nearest {
		if entry := v.Measured.At(i); !entry.Failed && !entry.Outside && (!found || entry.Better(best)) {
			best, found = entry, true
		}
	}
	return best, found
}

// step returns the model's optimum around best, if it is worth an evaluation.
func (r *Near) step(s *Search, v *View, best archive.Entry) *step {
	const leastCaution, mostCaution, likelyGain = 0.5, 2, 1.5 // in deviations
	if v.Metric == nil {
		v.Metric = crowdMetric(v, best.X)
	}
	// A random caution also gives another point after a trial that failed by chance.
	caution := leastCaution + (mostCaution-leastCaution)*v.Rand.Float64()
	s.aim(1)
	s.consider(s.descend(best.X, s.around(best.X, best.X, v.Metric, r.radius, false), caution))
	if len(v.Domain.Discrete()) > v.Domain.Choices {
		s.consider(s.descend(best.X, s.around(best.X, best.X, v.Metric, r.radius, true), caution))
	}
	if s.chosen == nil {
		return nil
	}
	predicted := v.Pool([][]float64{s.chosen}, surrogate.Deviations).Members[0]
	trial := &step{s.chosen, best, distance(v, s.chosen, best.X), best.Objectives[0] - predicted.Value[0]}
	// A short step is taken only if it is very likely to gain, or closes in on a constraint.
	likely := v.Posterior.Scale(0).Apply(best.Objectives[0])-predicted.Mean[0] >= likelyGain*predicted.SD[0]
	if best.Violation() > 0 {
		trial.promise, likely = best.Violation()-predicted.Violation, true
	}
	if !(trial.promise > 0) || trial.length < shortStep && !likely && !s.descent.binding {
		return nil
	}
	return trial
}

// crowdMetric stands in for a host's metric: its unit is the distance to the measurements around center.
func crowdMetric(v *View, center []float64) *mat.Dense {
	n := v.Domain.Ordered()
	nearest := v.Measured.Nearest(nil, center, n+2, nil)
	reach := floats.Distance(center[:n], v.Measured.At(nearest[len(nearest)-1]).X[:n], 2)
	metric := mat.NewDense(n, n, nil)
	for a := range n {
		metric.Set(a, a, firstRadius*math.Sqrt(float64(n))/max(reach, host.MinStep))
	}
	return metric
}

// distance is the root mean square of Metric·(a − b): about 1 for an offspring
// and the centre. Without a metric it is 0.
func distance(v *View, a, b []float64) float64 {
	if v.Metric == nil || b == nil {
		return 0
	}
	return math.Sqrt(linalg.SquaredDistance(v.Metric, a, b) / float64(v.Domain.Ordered()))
}

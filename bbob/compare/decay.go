package compare

import (
	"math"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
)

// Decay describes how ε fell during one setting's runs on one function group.
// It is the least-squares fit of ε = ε₀·Rate^(e/D) after e evaluations in D
// dimensions, with an ε₀ for each run. Generations would be a poor clock: a run
// that evaluates little has many, and would decide the fit alone.
type Decay struct {
	Setting string `json:"setting"`
	Group   string `json:"group"`
	Rate    Number `json:"rate"`
	// Explained is the share of the variance of ln ε within runs that the fit explains.
	Explained Number `json:"explained"`
	// Bounds is set for a (1+1) host on one objective.
	Bounds *DuelBounds `json:"bounds,omitempty"`
}

// DuelBounds sets the bounds of appendix B.3 of Volz's report, evaluated with
// the fitted ε, beside the observed rates per generation.
//
// The bounds hold on the sphere. Each generation is therefore mapped to the
// sphere with R² the parent's true gap to the optimum, and with the step size
// at which children are truly better as often as in that run.
type DuelBounds struct {
	// Accepted children won without the selection asking for an evaluation.
	Accepted     Number `json:"accepted"`
	AcceptedLow  Number `json:"accepted_low"`
	AcceptedHigh Number `json:"accepted_high"`
	// Undecided is the report's probability of evaluation.
	Undecided     Number `json:"undecided"`
	UndecidedHigh Number `json:"undecided_high"`
	// ByThreshold is the rate of evaluations that the bounds leave out.
	ByThreshold Number `json:"by_threshold"`
}

// centre returns a run's mean time e/D and mean ln ε.
func (r run) centre() (time, logEpsilon float64) {
	return meanOf(r.Course, r.time), meanOf(r.Course, func(m moment) float64 { return math.Log(m.Epsilon) })
}

func (r run) time(m moment) float64 { return float64(m.Evaluations) / float64(r.Dimension) }

// fitDecay takes the runs of one setting on one group.
func fitDecay(runs []run) Decay {
	var xx, xy, yy float64
	for _, r := range runs {
		time, logEpsilon := r.centre()
		for _, m := range r.Course {
			x, y := r.time(m)-time, math.Log(m.Epsilon)-logEpsilon
			xx, xy, yy = xx+x*x, xy+x*y, yy+y*y
		}
	}
	slope := xy / xx
	decay := Decay{Setting: runs[0].Algorithm, Group: runs[0].Group(), Rate: Number(math.Exp(slope)), Explained: Number(slope * xy / yy)}
	if duelling := list.Filter(runs, func(r run) bool { return r.Duels.Count > 0 }); len(duelling) > 0 {
		decay.Bounds = duelBounds(duelling, slope)
	}
	return decay
}

func duelBounds(runs []run, slope float64) *DuelBounds {
	observed := func(count func(duels) int) Number {
		return Number(meanOf(runs, func(r run) float64 { return share(count(r.Duels), r.Duels.Count) }))
	}
	spheres := list.Map(runs, func(r run) []bounds.Sphere { return r.spheres(slope) })
	bound := func(of func(bounds.Sphere) float64) Number {
		return Number(meanOf(spheres, func(run []bounds.Sphere) float64 { return meanOf(run, of) }))
	}
	return &DuelBounds{
		Accepted:      observed(func(d duels) int { return d.Accepted }),
		AcceptedLow:   bound(func(s bounds.Sphere) float64 { return s.Acceptance().Lower }),
		AcceptedHigh:  bound(func(s bounds.Sphere) float64 { return s.Acceptance().Upper }),
		Undecided:     observed(func(d duels) int { return d.Undecided }),
		UndecidedHigh: bound(func(s bounds.Sphere) float64 { return s.Incomparability().Upper }),
		ByThreshold:   observed(func(d duels) int { return d.ByThreshold }),
	}
}

// spheres maps the run's duels to the sphere at R = 1.
func (r run) spheres(slope float64) (spheres []bounds.Sphere) {
	const hopeless = 100 // from this ε on, no pair is comparable
	time, logEpsilon := r.centre()
	sphere := sphereWithSuccess(r.Dimension, share(r.Duels.Better, r.Duels.Count))
	for _, m := range r.Course {
		if m.Gap > 0 {
			sphere.Epsilon = min(math.Exp(logEpsilon+slope*(r.time(m)-time))/m.Gap, hopeless)
			spheres = append(spheres, sphere)
		}
	}
	return spheres
}

// sphereWithSuccess finds by bisection the step that gives the success rate,
// or comes nearest to it: the sphere's lies below 1/2.
func sphereWithSuccess(dimension int, rate float64) bounds.Sphere {
	const leastStep, greatestStep, halvings = 0.5, 20, 19
	low, high := number.Bisect(leastStep, greatestStep, halvings, func(step float64) bool {
		return bounds.ScaledSphere(dimension, step, 0).Acceptance().Upper <= rate
	})
	return bounds.ScaledSphere(dimension, (low+high)/2, 0)
}

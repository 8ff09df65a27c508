package sapeo

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm/internal/improvement"
	"github.com/sapeo-go/sapeo/algorithm/sapeo/internal/hazard"
	"github.com/sapeo-go/sapeo/surrogate"
)

// acquisition scores the candidates of one generation by the logarithm of their
// expected gain in hypervolume, and keeps the best.
type acquisition struct {
	view     *View
	optimism float64
	scales   []surrogate.Scale
	// front holds the measured front and what the pending trials are predicted to give.
	front     [][]float64
	yardstick yardstick
	space     improvement.Space
	// failed and succeeded are the evaluations nearby, if any has failed.
	failed, succeeded [][]float64
	border            *hazard.Border

	// best is a new point of the space, or nil.
	best    []float64
	highest float64

	prediction     surrogate.Prediction
	center, spread []float64
	result         []float64
}

// boldShare of the generations take a far reference point, which rewards widening the front.
const boldShare = 0.25

func (a *acquisition) reset(v *View, optimism float64) {
	a.view, a.optimism, a.best, a.highest = v, optimism, nil, math.Inf(-1)
	a.scales, a.front = a.scales[:0], a.front[:0]
	for k := range v.Task.Objectives + v.Task.Constraints {
		a.scales = append(a.scales, v.Posterior.Scale(k))
	}
	a.center, a.spread = make([]float64, len(a.scales)), make([]float64, len(a.scales))
	for _, i := range v.Measured.Front() {
		a.front = append(a.front, v.Measured.At(i).Objectives)
	}
	if len(a.front) > 0 {
		a.yardstick.measure(v.Measured, a.front, v.Metric == nil || v.Rand.Float64() < boldShare)
		a.believePending()
		a.space.Doubt = a.yardstick.doubt
		if v.Metric != nil && len(v.Parents) > 0 && v.Parents[0].Violation == 0 {
			a.space.Reset(a.yardstick.window(a.front, v.Parents[0].Objectives))
		} else {
			a.space.Reset(a.yardstick.outline(a.front))
		}
	}
	a.findFailures()
}

func (a *acquisition) believePending() {
	for _, m := range a.view.Pool(a.view.believed(), surrogate.Means).Members {
		if m.Violation == 0 {
			a.front = append(a.front, slices.Clone(m.Value))
		}
	}
}

// consider snaps points onto the space, and keeps the best of those that are new.
func (a *acquisition) consider(coordinates ...[]float64) {
	points := make([][]float64, 0, len(coordinates))
	for _, u := range coordinates {
		if point, isNew := a.view.Snap(u); isNew {
			points = append(points, point)
		}
	}
	for i, score := range a.scores(points) {
		if score > a.highest {
			a.best, a.highest = points[i], score
		}
	}
}

// scores returns a score for each point, valid until the next call. Until a
// feasible point is known, only the chance of being one counts.
func (a *acquisition) scores(points [][]float64) []float64 {
	a.view.Posterior.Predict(&a.prediction, points, surrogate.Deviations)
	m := a.view.Task.Objectives
	a.result = a.result[:0]
	for i, x := range points {
		for k, scale := range a.scales {
			// On a warped scale the law is skewed. Its lower side is the one that matters.
			mean, deviation := a.prediction.Mean[k][i], a.optimism*a.prediction.SD[k][i]
			a.center[k] = scale.Invert(mean)
			a.spread[k] = a.center[k] - scale.Invert(mean-deviation)
		}
		score := a.logSurvival(x)
		for k := m; k < len(a.scales); k++ {
			score += finiteLog(improvement.Probability(-a.center[k], a.spread[k]))
		}
		if len(a.front) > 0 {
			for k, unit := range a.yardstick.unit {
				a.center[k], a.spread[k] = (a.center[k]-a.yardstick.ideal[k])/unit, a.spread[k]/unit
			}
			score += finiteLog(a.space.MeanGain(a.center[:m], a.spread[:m]))
		}
		a.result = append(a.result, score)
	}
	return a.result
}

func finiteLog(p float64) float64 {
	if !(p > 0) {
		return -1000
	}
	return math.Log(p)
}

// findFailures sorts the evaluations nearby. A penalty value counts as a failure.
func (a *acquisition) findFailures() {
	a.failed, a.succeeded, a.border = a.failed[:0], a.succeeded[:0], nil
	v := a.view
	if v.Center == nil || v.hazards.Failures() == 0 && !a.yardstick.penalised(a.yardstick.worst) {
		return
	}
	a.border = v.hazards.BorderNear(v.Center)
	for _, i := range v.Measured.Nearest(nil, v.Center, 100, nil) {
		if entry := v.Measured.At(i); entry.Failed || a.yardstick.penalised(entry.Objectives) {
			a.failed = append(a.failed, entry.X)
		} else {
			a.succeeded = append(a.succeeded, entry.X)
		}
	}
}

const (
	failureSharpness = 20.0
	borderSharpness  = 5000.0
)

// logSurvival is the logarithm of the chance that an evaluation at x does not
// fail: one half midway between the nearest failure and the nearest success,
// and falling fast beyond a known border.
func (a *acquisition) logSurvival(x []float64) float64 {
	if len(a.failed) == 0 || len(a.succeeded) == 0 {
		return 0
	}
	nearest := func(points [][]float64) float64 {
		least := math.Inf(1)
		for _, point := range points {
			least = min(least, floats.Distance(x, point, 2))
		}
		return least
	}
	chance := finiteLog(1 / (1 + math.Pow(nearest(a.succeeded)/nearest(a.failed), failureSharpness)))
	if a.border != nil {
		chance -= borderSharpness * max(a.border.Beyond(x), 0) / a.border.Radius()
	}
	return chance
}

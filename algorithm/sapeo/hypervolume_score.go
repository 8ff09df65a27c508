package sapeo

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm/internal/improvement"
	"github.com/sapeo-go/sapeo/surrogate"
)

// acquisition scores points by the logarithm of their expected gain in
// hypervolume. It measures objectives from the front's ideal point, in units
// of the distance to the reference point.
type acquisition struct {
	view     *View
	optimism float64
	scales   []surrogate.Scale
	// front holds the measured front and what the pending trials are predicted to give.
	front       [][]float64
	ideal, unit []float64
	space       improvement.Space
	// failed and succeeded are the evaluations nearby, if any of them failed.
	failed, succeeded [][]float64

	prediction     surrogate.Prediction
	center, spread []float64
	result         []float64
	distances      []float64
}

func (a *acquisition) reset(v *View, optimism float64) {
	a.view, a.optimism, a.scales = v, optimism, a.scales[:0]
	for k := range v.Task.Objectives + v.Task.Constraints {
		a.scales = append(a.scales, v.Posterior.Scale(k))
	}
	a.center, a.spread = make([]float64, len(a.scales)), make([]float64, len(a.scales))
	a.findFailures()
	a.front = a.front[:0]
	for _, i := range v.Measured.Front() {
		a.front = append(a.front, v.Measured.At(i).Objectives)
	}
	if len(a.front) == 0 {
		return
	}
	a.chooseReference()
	if pending := v.Pending(); len(pending) > 0 {
		for _, m := range v.Pool(pending[max(len(pending)-64, 0):], surrogate.Means).Members {
			if m.Violation == 0 {
				a.front = append(a.front, slices.Clone(m.Value))
			}
		}
	}
	a.space.Reset(a.window())
}

const (
	margin       = 0.6
	refQuantile  = 0.6
	refDecay     = 0.2
	refPerDim    = 3
	windowPoints = 24
)

// chooseReference puts the reference point beyond the front's nadir. While the
// front is small its extent means little, and the first values stand in.
func (a *acquisition) chooseReference() {
	m, measured := a.view.Task.Objectives, a.view.Measured
	a.ideal, a.unit = append(a.ideal[:0], a.front[0]...), append(a.unit[:0], a.front[0]...)
	for _, y := range a.front {
		for k, v := range y {
			if v < a.ideal[k] {
				a.ideal[k] = v
			} else if v > a.unit[k] {
				a.unit[k] = v
			}
		}
	}
	for k := range m {
		var early []float64
		for i := 0; i < measured.Len() && len(early) < refPerDim*len(measured.At(0).X); i++ {
			if entry := measured.At(i); !entry.Failed {
				early = append(early, entry.Objectives[k]-a.ideal[k])
			}
		}
		slices.Sort(early)
		unit := (1 + margin) * (a.unit[k] - a.ideal[k])
		unit += max(early[int(refQuantile*float64(len(early)-1))]-unit, 0) / (1 + refDecay*float64(len(a.front)-1))
		if unit == 0 {
			unit = (early[len(early)-1] - early[0]) / 10
		}
		if a.unit[k] = unit; unit == 0 {
			a.unit[k] = 1 // The objective is constant so far, and any unit serves.
		}
	}
}

func (a *acquisition) normalize(y []float64) []float64 {
	z := floats.SubTo(make([]float64, len(y)), y, a.ideal)
	floats.Div(z, a.unit)
	return z
}

// window pulls the reference point towards the first parent until few members
// of the front lie below it. Gains below it are exact, at a cost that does not
// grow with the front.
func (a *acquisition) window() (points [][]float64, reference []float64) {
	m := len(a.unit)
	reference = slices.Repeat([]float64{1}, m)
	focus := a.front[0]
	if parents := a.view.Parents; len(parents) > 0 && parents[0].Violation == 0 {
		focus = parents[0].Objectives
	}
	room := windowPoints
	if m > 4 {
		room = max(4*windowPoints/m, 4)
	}
	// distances holds the room+1 least, in order.
	a.distances = a.distances[:0]
	for _, y := range a.front {
		if d := a.beyond(y, focus); len(a.distances) <= room || d < a.distances[room] {
			at, _ := slices.BinarySearch(a.distances, d)
			a.distances = slices.Insert(a.distances[:min(len(a.distances), room)], at, d)
		}
	}
	limit := math.Inf(1)
	if len(a.distances) > room {
		limit = a.distances[room]
	}
	for k, z := range a.normalize(focus) {
		reference[k] = min(z+limit, 1)
	}
	for _, y := range a.front {
		if a.beyond(y, focus) < limit {
			points = append(points, a.normalize(y))
		}
	}
	return points, reference
}

// beyond returns by how much y exceeds focus in its worst objective.
func (a *acquisition) beyond(y, focus []float64) float64 {
	most := math.Inf(-1)
	for k, v := range y {
		if d := (v - focus[k]) / a.unit[k]; d > most {
			most = d
		}
	}
	return most
}

func (a *acquisition) findFailures() {
	a.failed, a.succeeded = a.failed[:0], a.succeeded[:0]
	v := a.view
	if v.loop.ledger.failures == 0 || v.Center == nil {
		return
	}
	for _, i := range v.Measured.Nearest(nil, v.Center, 100, nil) {
		if entry := v.Measured.At(i); entry.Failed {
			a.failed = append(a.failed, entry.X)
		} else {
			a.succeeded = append(a.succeeded, entry.X)
		}
	}
}

const failureSharpness = 8.0

// survival is the chance that an evaluation at x does not fail: one half midway
// between the nearest failure and the nearest success.
func (a *acquisition) survival(x []float64) float64 {
	if len(a.failed) == 0 || len(a.succeeded) == 0 {
		return 1
	}
	nearest := func(points [][]float64) float64 {
		least := math.Inf(1)
		for _, point := range points {
			least = min(least, floats.Distance(x, point, 2))
		}
		return least
	}
	return 1 / (1 + math.Pow(nearest(a.succeeded)/nearest(a.failed), failureSharpness))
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
		score := logOfChance(a.survival(x))
		for k := m; k < len(a.scales); k++ {
			score += logOfChance(improvement.Probability(-a.center[k], a.spread[k]))
		}
		if len(a.front) > 0 {
			for k, unit := range a.unit {
				a.center[k], a.spread[k] = (a.center[k]-a.ideal[k])/unit, a.spread[k]/unit
			}
			score += logOfChance(a.space.Expected(a.center[:m], a.spread[:m]))
		}
		a.result = append(a.result, score)
	}
	return a.result
}

// logOfChance is a logarithm that stays finite at zero.
func logOfChance(p float64) float64 {
	if !(p > 0) {
		return -1000
	}
	return math.Log(p)
}

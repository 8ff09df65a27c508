package theory

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
)

// A wrongModel draws the error of a prediction, and the deviation that it admits. Late
// is the last quarter of a run.
type wrongModel struct {
	name string
	draw func(random *rand.Rand, late bool) (miss, deviation float64)
}

// The true values are standard normal.
var wrongModels = []wrongModel{
	{"deviations ten times too small", func(r *rand.Rand, _ bool) (float64, float64) { return r.NormFloat64(), 0.1 }},
	{"Cauchy errors", func(r *rand.Rand, _ bool) (float64, float64) { return 0.3 * r.NormFloat64() / r.NormFloat64(), 0.3 }},
	{"exact, until it goes blind", func(r *rand.Rand, late bool) (float64, float64) {
		if late {
			return 3 * r.NormFloat64(), 1e-3
		}
		return 0, 1e-3
	}},
}

// calibratedShare judges wrong − τ·ordered as a share of all pairs, since a run may order
// none. A lucky record lets a few pairs through where no widening would keep the promise.
func calibratedShare(l *lab) {
	const runs, luck = 16, 0.005
	for _, level := range []float64{0.025, 0.1} {
		for _, model := range wrongModels {
			var calibrated, trusting average
			for range runs {
				calibrated.add(l.excessErrors(model, level, true))
				trusting.add(l.excessErrors(model, level, false))
			}
			where := fmt.Sprintf("τ=%g, %s", level, model.name)
			l.test("wrong pairs beyond the promise", where, atMost(luck), calibrated)
			if level == dominance.DefaultRisk {
				l.control("if the model is trusted", where, atMost(luck), trusting)
			}
		}
	}
}

// excessErrors runs the chain τ, f on many pools, and returns the wrong pairs beyond
// the promise as a share of all pairs.
func (l *lab) excessErrors(model wrongModel, level float64, calibrates bool) (excess float64) {
	const generations, size = 120, 8
	tau, z := l.tau(level), bounds.Z(0.05)
	selection := l.fronts(tau, dominance.Exact{})
	calibration := l.calibration(selection, z)
	for generation := range generations {
		pool, truth := &dominance.Pool{Z: z}, make([]float64, size)
		for i := range truth {
			miss, deviation := model.draw(l.random, 4*generation >= 3*generations)
			truth[i] = l.random.NormFloat64()
			pool.Members = append(pool.Members, dominance.Prediction([]float64{truth[i] + miss}, []float64{deviation}))
		}
		predicted, widening := pool.Clone(), 1.0
		if calibrates {
			widening = calibration.Begin(pool)
			for asked := calibration.Select(pool, size/2, nil).Evaluate; len(asked) > 0; asked = calibration.Select(pool, size/2, nil).Evaluate {
				for _, i := range asked {
					pool.Members[i] = dominance.Measurement(truth[i])
				}
			}
			calibration.Observe(predicted, pool.Members)
		}
		ordered, wrong := orderedPairs(predicted.Widened(widening), tau, truth)
		excess += (wrong - level*ordered) / (generations * size * (size - 1) / 2)
	}
	return excess
}

func orderedPairs(pool *dominance.Pool, relation dominance.Relation, truth []float64) (ordered, wrong float64) {
	for i := range truth {
		for j := range truth {
			if i != j && relation.Better(pool, i, j) {
				ordered++
				if truth[i] > truth[j] {
					wrong++
				}
			}
		}
	}
	return ordered, wrong
}

// doubtfulFeasibility draws two members near the limit of a constraint, whose objectives are far apart.
func doubtfulFeasibility(l *lab) {
	const trials, level = 4000, 0.05
	for _, deviation := range []float64{0.3, 1} {
		var wrong, credulous share
		for range trials {
			pool := &dominance.Pool{Z: bounds.Z(level)}
			var truth [2]dominance.Member
			for i := range truth {
				mean := l.random.NormFloat64()
				m := dominance.Prediction([]float64{float64(i)}, []float64{0.01})
				m.Violation, m.Constraints = max(mean, 0), []dominance.Estimate{{Mean: mean, SD: deviation}}
				pool.Members, truth[i] = append(pool.Members, m), dominance.Measurement(float64(i))
				truth[i].Violation = max(mean+deviation*l.random.NormFloat64(), 0)
			}
			for better, worse := range []int{1, 0} {
				reversed := dominance.Reversed(&truth[better], &truth[worse])
				if l.precedes(pool, l.tau(level), better, worse) {
					wrong.add(reversed)
				}
				if pool.Precedes(dominance.Means{}, better, worse) {
					credulous.add(reversed)
				}
			}
		}
		where := fmt.Sprintf("s=%g", deviation)
		l.test("P(wrong order)", where, atMost(level), wrong)
		l.control("if a predicted violation is taken as certain", where, atMost(level), credulous)
	}
}

// noisyMeasurements measures two standard normal values with noise, and again as often as it is asked to.
func noisyMeasurements(l *lab) {
	const trials, level, noise = 8000, 0.025, 0.5
	z := bounds.Z(level)
	var wrong, credulous, repeated share
	for range trials {
		truth := []float64{l.random.NormFloat64(), l.random.NormFloat64()}
		pool := &dominance.Pool{Members: make([]dominance.Member, len(truth)), Z: z}
		var sums, counts [2]float64
		measure := func(i int) {
			sums[i] += truth[i] + noise*l.random.NormFloat64()
			counts[i]++
			precision := 1 + counts[i]/(noise*noise)
			m := dominance.Prediction([]float64{sums[i] / (noise * noise) / precision}, []float64{1 / math.Sqrt(precision)})
			m.Measured, m.Noise = true, []float64{noise}
			pool.Members[i] = m
		}
		measure(0)
		measure(1)
		_, mistaken := orderedPairs(pool, dominance.Exact{}, truth)
		credulous.add(mistaken > 0)
		before, _ := orderedPairs(pool, l.tau(level), truth)

		// Without a record the deviations stand as they are.
		calibration := l.calibration(l.fronts(l.tau(level), dominance.Exact{}), z)
		for _, i := range calibration.Select(pool, 1, nil).Evaluate {
			measure(i)
			after, _ := orderedPairs(pool, l.tau(level), truth)
			repeated.add(after > before)
		}
		if ordered, mistaken := orderedPairs(pool, l.tau(level), truth); ordered > 0 {
			wrong.add(mistaken > 0)
		}
	}
	where := fmt.Sprintf("noise=%g", noise)
	l.test("P(wrong order)", where, atMost(level), wrong)
	l.note(effect, "a repeat settles the pair", where, atLeast(1.0/3), repeated)
	l.control("if measurements are taken as certain", where, atMost(level), credulous)
}

package proposer

import (
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/internal/improvement"
	"github.com/sapeo-go/sapeo/surrogate"
)

// acquisition scores candidates by the logarithm of their expected improvement
// times their chance of being feasible.
type acquisition struct {
	view     *View
	optimism float64
	scales   []surrogate.Scale // by objective
	zeros    []float64         // by constraint, on its scale
	front    front
	// level is the value to beat, on its scale, if there is one objective.
	level float64
	// awaited is the lowest mean of the pending trials that are predicted to be feasible.
	awaited   float64
	reference reference
	space     improvement.Space

	prediction             surrogate.Prediction
	center, spread, result []float64
}

func (a *acquisition) reset(v *View, optimism float64) {
	const mostPending = 64
	m := v.Task.Objectives
	a.view, a.optimism, a.awaited = v, optimism, math.Inf(1)
	a.scales, a.zeros = a.scales[:0], a.zeros[:0]
	a.front = front{measured: &v.Measured.Archive, members: v.Measured.SoundFront()}
	for k := range m {
		a.scales = append(a.scales, v.Posterior.Scale(k))
	}
	for c := range v.Task.Constraints {
		a.zeros = append(a.zeros, v.Posterior.Scale(m+c).Apply(0))
	}
	if a.front.size() == 0 {
		return
	}
	var expected [][]float64
	pending := v.Measured.Pending()
	for _, request := range pending[max(len(pending)-mostPending, 0):] {
		expected = append(expected, request.X)
	}
	if m > 1 {
		const boldShare = 0.25 // of the generations, which reward widening the front
		a.reference.measure(a.front, v.Metric == nil || v.Rand.Float64() < boldShare)
	}
	for _, member := range v.Pool(expected, surrogate.Means).Members {
		if member.Violation == 0 {
			a.front.expected, a.awaited = append(a.front.expected, slices.Clone(member.Value)), min(a.awaited, member.Mean[0])
		}
	}
	switch {
	case m > 1:
		a.cutSpace()
	case v.Task.Noisy:
		a.levelAtMeans([][]float64{v.Measured.At(a.front.members[0]).X})
	default:
		a.level = min(a.scales[0].Apply(a.front.at(0)[0]), a.awaited)
	}
}

// levelAtMeans makes the lowest mean among the leaders and the pending trials the
// value to beat. Where the model does not pass through the measurements, the best of them was lucky.
func (a *acquisition) levelAtMeans(leaders [][]float64) {
	a.view.Posterior.Predict(&a.prediction, leaders, surrogate.Means)
	a.level = min(slices.Min(a.prediction.Mean[0]), a.awaited)
}

// cutSpace prepares the gains in hypervolume: exact ones near the parent if the
// host searches there, and else rough ones all over the front.
func (a *acquisition) cutSpace() {
	v := a.view
	a.center, a.spread = make([]float64, len(a.scales)), make([]float64, len(a.scales))
	a.space.Doubt = a.reference.doubt
	if v.Metric != nil && len(v.Parents) > 0 && v.Parents[0].Violation == 0 {
		a.space.Reset(a.reference.window(a.front, v.Parents[0].Objectives))
	} else {
		a.space.Reset(a.reference.outline(a.front))
	}
}

// predictConstraints predicts all outputs, and returns the constraints' part.
func (a *acquisition) predictConstraints(points [][]float64, detail surrogate.Detail) (means, deviations [][]float64) {
	a.view.Posterior.Predict(&a.prediction, points, detail)
	return a.prediction.Mean[len(a.scales):], a.prediction.SD[len(a.scales):]
}

// scores returns a score for each point, valid until the next call.
func (a *acquisition) scores(points [][]float64) []float64 {
	if len(points) == 0 {
		return nil
	}
	means, deviations := a.predictConstraints(points, surrogate.Deviations)
	scores := a.logGains()
	for c, zero := range a.zeros {
		for j := range scores {
			scores[j] += finiteLog(improvement.Probability(zero-means[c][j], a.optimism*deviations[c][j]))
		}
	}
	return scores
}

// logGains returns the logarithms of the expected improvements by the latest
// prediction. Until a feasible point is known, they do not count.
func (a *acquisition) logGains() []float64 {
	a.result = a.result[:0]
	for j, mean := range a.prediction.Mean[0] {
		gain := 1.0
		switch {
		case a.front.size() == 0:
		case len(a.scales) == 1:
			gain = improvement.Shortfall(a.level-mean, a.optimism*a.prediction.SD[0][j])
		default:
			gain = a.hypervolumeGain(j)
		}
		a.result = append(a.result, finiteLog(gain))
	}
	return a.result
}

func (a *acquisition) hypervolumeGain(point int) float64 {
	for k, scale := range a.scales {
		// On a warped scale the law is skewed. Its lower side is the one that matters.
		mean, deviation := a.prediction.Mean[k][point], a.optimism*a.prediction.SD[k][point]
		center, unit := scale.Invert(mean), a.reference.unit[k]
		a.center[k], a.spread[k] = (center-a.reference.ideal[k])/unit, (center-scale.Invert(mean-deviation))/unit
	}
	return a.space.MeanGain(a.center, a.spread)
}

func finiteLog(p float64) float64 {
	if !(p > 0) {
		return -1000
	}
	return math.Log(p)
}

// chance returns the probability that point is feasible and better than the best. It is 1 until a feasible point is known.
func (a *acquisition) chance(point []float64) float64 {
	means, deviations := a.predictConstraints([][]float64{point}, surrogate.Deviations)
	chance := 1.0
	if a.front.size() > 0 {
		chance = improvement.Probability(a.level-a.prediction.Mean[0][0], a.prediction.SD[0][0])
		for c, zero := range a.zeros {
			chance *= improvement.Probability(zero-means[c][0], deviations[c][0])
		}
	}
	return chance
}

package sapeo

import (
	"cmp"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/algorithm/sapeo/internal/hazard"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/sqp"
	"github.com/sapeo-go/sapeo/surrogate"
)

// landscape is a model of one objective and its constraints around the best
// measurement, with the means to search it over variables of every kind.
type landscape struct {
	view      *View
	discretes []discrete
	// best is the entry with the least violation, and then the least objective,
	// among the first seen entries. Its X is nil while there is none.
	best archive.Entry
	seen int

	posterior  surrogate.Posterior
	prediction surrogate.Prediction
	// levels holds, on the model's scales, the value to beat and then each constraint's zero.
	levels  []float64
	margins []float64
	// border, unless nil, is that of a failing region, and one more constraint.
	border *hazard.Border
	beyond []float64
	values [][]float64
	solver sqp.Solver
}

// watch takes in the new measurements, and reports whether there is a best one.
func (l *landscape) watch(v *View) bool {
	if v.Task.Objectives != 1 {
		return false
	}
	if l.view == nil {
		l.discretes = discretesOf(v.Task.Space)
	}
	for l.view = v; l.seen < v.Measured.Len(); l.seen++ {
		entry := v.Measured.At(l.seen)
		if entry.Failed || slices.Min(entry.X) < 0 || slices.Max(entry.X) > 1 {
			continue
		}
		if l.best.X == nil || beats(entry.Violation(), entry.Objectives[0], l.best) {
			l.best = entry
		}
	}
	return l.best.X != nil
}

func beats(violation, objective float64, other archive.Entry) bool {
	return cmp.Or(cmp.Compare(violation, other.Violation()), cmp.Compare(objective, other.Objectives[0])) < 0
}

func (l *landscape) feasible() bool { return l.best.Violation() == 0 }

// fit reports whether there is a model to search. Pending trials count at their predicted means.
func (l *landscape) fit(model surrogate.Model) bool {
	var err error
	center := [][]float64{l.best.X}
	if l.posterior, err = model.Fit(l.view.Measured, surrogate.Region{Points: center, Center: l.best.X}); err != nil {
		return false
	}
	// Under noise the best value was lucky, and its mean is the fairer level.
	l.posterior.Predict(&l.prediction, center, surrogate.Means)
	l.levels = append(l.levels[:0], l.prediction.Mean[0][0])
	for k := range l.best.Constraints {
		l.levels = append(l.levels, l.posterior.Scale(k+1).Apply(0))
	}
	for _, point := range l.view.believed() {
		if outputs := believe(l.posterior, &l.prediction, point); len(outputs) == 1 || slices.Max(outputs[1:]) <= 0 {
			l.levels[0] = min(l.levels[0], l.prediction.Mean[0][0])
		}
	}
	return true
}

// promise returns, for each point, the logarithm of the expected improvement
// times the chance of being feasible; only the latter while nothing is feasible.
func (l *landscape) promise(points [][]float64) []float64 {
	l.posterior.Predict(&l.prediction, points, surrogate.Deviations)
	scores := make([]float64, len(points))
	for j := range points {
		for k, level := range l.levels {
			gap, deviation := level-l.prediction.Mean[k][j], l.prediction.SD[k][j]
			switch {
			case k == 0 && l.feasible():
				scores[j] += logImprovement(gap, deviation)
			case k > 0 && deviation > 0:
				scores[j] += logNormalCDF(gap / deviation)
			}
		}
	}
	return scores
}

// Below deepTail, the leading terms of their asymptotic series stand in for Φ and its integral.
const deepTail = -20

func logNormalCDF(z float64) float64 {
	if z < deepTail {
		return -z*z/2 - math.Log(-z*math.Sqrt(2*math.Pi))
	}
	return math.Log(bounds.NormalCDF(z))
}

// logImprovement is ln E[max(0, gap + deviation·N)].
func logImprovement(gap, deviation float64) float64 {
	if deviation == 0 {
		return math.Log(max(gap, 0))
	}
	z := gap / deviation
	if z < deepTail {
		return math.Log(deviation/-z) + logNormalCDF(z)
	}
	return math.Log(deviation * (z*bounds.NormalCDF(z) + bounds.NormalPDF(z)))
}

// choose returns the most promising of the points that are worth a trial; or nil.
func (l *landscape) choose(points [][]float64) (point []float64) {
	promise := math.Inf(-1)
	for j, score := range l.promise(points) {
		if score > promise {
			if snapped, isNew := l.view.Snap(points[j]); isNew && !l.view.Doomed(snapped) {
				point, promise = snapped, score
			}
		}
	}
	return point
}

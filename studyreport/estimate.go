package studyreport

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/penalty"
	"github.com/sapeo-go/sapeo/problems/program"
)

// The fewest and the most results from which noise is smoothed away.
const leastSmoothed, mostSmoothed = 20, 200

// Recommendation is the evaluated point of a noisy study that a model expects to be
// best. The best measurement is partly luck; the model also weighs its neighbours.
type Recommendation struct {
	ID        int            `json:"id"`
	Variables program.Inputs `json:"variables"`
	// Predicted is the model's estimate of the mean objective there, and Noise that
	// of the standard deviation of one measurement.
	Predicted float64 `json:"predicted"`
	Noise     float64 `json:"noise"`
}

// recommend returns nil unless h is a noisy study of one objective with enough results.
func recommend(h *study.History) *Recommendation {
	d, best := h.Definition, h.Best()
	if !d.Noisy || len(d.Objectives) != 1 || len(best) == 0 {
		return nil
	}
	cube, near := locate(h)
	center := near[slices.IndexFunc(near, func(e located) bool { return e.ID == best[0].ID })].point
	slices.SortStableFunc(near, func(a, b located) int {
		return cmp.Compare(floats.Distance(a.point, center, 2), floats.Distance(b.point, center, 2))
	})
	near = near[:min(len(near), mostSmoothed)]
	if len(near) < leastSmoothed {
		return nil
	}
	points := pointsOf(near)
	values := list.Map(near, func(e located) float64 { return h.Trial(e.Evaluation).Objectives[0] })
	sorted := slices.Sorted(slices.Values(values))
	if sorted[leastSmoothed/2] == sorted[len(sorted)-1] {
		return nil // nearly all is one plateau, such as a penalty, which says nothing of the noise
	}
	ceiling := penalty.Ceiling(sorted)
	for i := range values {
		values[i] = min(values[i], ceiling)
	}
	process, ok := fit(cube, points, values)
	if !ok {
		return nil
	}
	process.Predict(0, points, values, nil)
	var chosen *Recommendation
	for i, e := range near {
		if h.Feasible(e.Evaluation) && (chosen == nil || values[i] < chosen.Predicted) {
			chosen = &Recommendation{ID: e.ID, Variables: e.Variables, Predicted: values[i], Noise: process.NoiseDeviation(0)}
		}
	}
	if chosen != nil && d.Objectives[0].Maximize {
		chosen.Predicted = -chosen.Predicted
	}
	return chosen
}

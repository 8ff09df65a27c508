package studyreport

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/internal/penalty"
	"github.com/sapeo-go/sapeo/problems"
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
	space, places := h.Features()
	cube := space.Domain()
	near, points := neighbours(h, cube, places, best[0].ID)
	if len(near) < leastSmoothed {
		return nil
	}
	values := make([]float64, len(near))
	for i, e := range near {
		values[i] = h.Trial(e).Objectives[0]
	}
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
		if h.Feasible(e) && (chosen == nil || values[i] < chosen.Predicted) {
			chosen = &Recommendation{ID: e.ID, Variables: e.Variables, Predicted: values[i], Noise: process.NoiseDeviation(0)}
		}
	}
	if chosen != nil && d.Objectives[0].Maximize {
		chosen.Predicted = -chosen.Predicted
	}
	return chosen
}

// neighbours returns the results nearest to the one with the given ID, and their
// places in the unit cube.
func neighbours(h *study.History, cube problems.Domain, places [][]float64, id int) (near []study.Evaluation, points [][]float64) {
	var center []float64
	var order []int
	for i, e := range h.Evaluations {
		if e.X != nil && !e.Failed() {
			places[i], order = cube.Encode(places[i]), append(order, i)
			if e.ID == id {
				center = places[i]
			}
		}
	}
	slices.SortStableFunc(order, func(i, j int) int {
		return cmp.Compare(floats.Distance(places[i], center, 2), floats.Distance(places[j], center, 2))
	})
	for _, i := range order[:min(len(order), mostSmoothed)] {
		near, points = append(near, h.Evaluations[i]), append(points, places[i])
	}
	return near, points
}

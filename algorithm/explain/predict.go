package explain

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems/program"
)

// Prediction is what measuring a point once is expected to give, noise included.
type Prediction struct {
	Variables program.Inputs `json:"variables"`
	// Outputs are by name. One that is modelled by its root or logarithm has its median as Mean.
	Outputs map[string]Interval `json:"outputs"`
	// Withheld says why an output is missing.
	Withheld map[string]string `json:"withheld,omitempty"`
	// NearFailure is the ID of the nearest evaluation if that gave no usable result, as
	// this point may well not.
	NearFailure int `json:"near_failure,omitzero"`
}

// Predict takes points of the study, with a choice or a table's row as its index from
// 0, as [study.History.ReadPoints] gives them. It fails for one outside the study.
func (m *Model) Predict(points ...[]float64) ([]Prediction, error) {
	space, predictions := m.history.Task().Space, make([]Prediction, len(points))
	for i, x := range points {
		if err := space.Check(x); err != nil {
			return nil, fmt.Errorf("point %d: %w", i+1, err)
		}
		if err := m.space.cube.Check(x); err != nil {
			return nil, fmt.Errorf("point %d: %w", i+1, err)
		}
		predictions[i] = Prediction{Variables: m.history.Inputs(x), Outputs: map[string]Interval{}, Withheld: map[string]string{}}
	}
	encoded := list.Map(points, m.space.encode)
	for i, id := range m.nearFailures(encoded) {
		predictions[i].NearFailure = id
	}
	for k, name := range m.history.Definition.OutputNames() {
		s := m.surfaces[k]
		if s.fault != "" {
			for _, p := range predictions {
				p.Withheld[name] = s.fault
			}
			continue
		}
		for i, interval := range s.intervals(func(f *fit) []Interval { return f.predict(encoded, true) }) {
			if s.best.uninformed(encoded[i]) {
				predictions[i].Withheld[name] = "the results cover too little of the space around this point"
			} else {
				predictions[i].Outputs[name] = interval
			}
		}
	}
	return predictions, nil
}

// nearFailures returns for each point the ID of its nearest evaluation, or 0 if that
// is among the model's results.
func (m *Model) nearFailures(points [][]float64) []int {
	ids := make([]int, len(points))
	if len(m.failures) == 0 {
		return ids
	}
	all := slices.Concat(m.results, m.failures)
	for i, point := range points {
		nearest := floats.MinIdx(list.Map(all, func(r result) float64 { return m.space.squaredDistance(r.point, point) }))
		if nearest >= len(m.results) {
			ids[i] = all[nearest].ID
		}
	}
	return ids
}

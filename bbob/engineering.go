package bbob

import (
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/engineering"
)

// designs returns the functions of the engineering suite. An instance only repeats a run.
func designs() (list []family) {
	for _, design := range engineering.All() {
		group, task := "1-continuous", design.Task()
		if slices.ContainsFunc(design.Space, func(v problems.Variable) bool { return v.Kind != problems.Real }) {
			group = "2-mixed"
		}
		list = append(list, family{name: design.Name, group: group, objectives: 1, dimension: len(design.Space), build: func(id ID) (*Problem, error) {
			return &Problem{ID: id, Ideal: []float64{design.Best}, task: task, values: valuesOf(design), physical: true, unit: math.Abs(design.Best)}, nil
		}})
	}
	return list
}

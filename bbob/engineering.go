package bbob

import (
	"context"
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
		values := func(dst, x []float64) []float64 {
			outcome, err := design.Evaluate(context.Background(), x)
			if err != nil {
				return append(dst, slices.Repeat([]float64{math.NaN()}, 1+task.Constraints)...)
			}
			return append(append(dst, outcome.Objectives...), outcome.Constraints...)
		}
		list = append(list, family{name: design.Name, group: group, objectives: 1, dimension: len(design.Space), build: func(id ID) (*Problem, error) {
			return &Problem{ID: id, Ideal: []float64{design.Best}, task: task, values: values, physical: true}, nil
		}})
	}
	return list
}

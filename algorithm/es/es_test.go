package es_test

import (
	"context"
	"log"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/es"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/problems"
)

// onSphere returns the best value found in five dimensions.
func onSphere(config sapeo.Config, lower float64) float64 {
	problem := problems.Scalar(problems.Cube(5, lower, 7), func(x []float64) float64 { return floats.Dot(x, x) })
	optimizer, err := sapeo.New(problem.Task(), config)
	if err != nil {
		log.Fatal(err)
	}
	result, err := algorithm.Run(context.Background(), problem, optimizer, algorithm.Settings{Budget: 3000})
	if err != nil {
		log.Fatal(err)
	}
	return result.Best()[0].Objectives[0]
}

func TestBothSelectionsConvergeAndOnlyPlusKeepsParents(t *testing.T) {
	for plus, want := range map[bool]int{false: 0, true: es.DefaultParents} {
		parents := 0
		config := sapeo.Config{Host: es.Config{Plus: plus}.New, Trace: func(t sapeo.Trace) { parents = max(parents, t.Parents) }}
		require.Less(t, onSphere(config, -3), 1e-8)
		require.Equal(t, want, parents)
		require.InDelta(t, 5, onSphere(config, 1), 1e-8, "the optimum in a corner")
	}
}

package oneplusone_test

import (
	"context"
	"log"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/oneplusone"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/problems"
)

func minimize(config oneplusone.Config, dimension, budget int, f func([]float64) float64) algorithm.Result {
	problem := problems.Scalar(problems.Cube(dimension, -3, 7), f)
	optimizer, err := sapeo.New(problem.Task(), sapeo.Config{Host: config.New})
	if err != nil {
		log.Fatal(err)
	}
	result, err := algorithm.Run(context.Background(), problem, optimizer, algorithm.Settings{Budget: budget})
	if err != nil {
		log.Fatal(err)
	}
	return result
}

func sphere(x []float64) float64 { return floats.Dot(x, x) }

// The best step gains 0.2025/N in ln R per evaluation for large N (Rechenberg).
func TestOneFifthRuleIsNearTheBestRate(t *testing.T) {
	const n, budget = 20, 2500
	best := minimize(oneplusone.Config{}, n, budget, sphere).Best()[0].Objectives[0]
	require.InDelta(t, 0.17, n*math.Log(4*n/best)/2/budget, 0.04)
}

func TestFixedStepDriftsAcrossAPlateau(t *testing.T) {
	trials := minimize(oneplusone.Config{Step: 1e-4, Fixed: true}, 1, 2000, func([]float64) float64 { return 0 }).Trials
	var steps []float64
	for i, trial := range trials[1:] {
		steps = append(steps, trial.X[0]-trials[i].X[0])
	}
	require.InEpsilon(t, 1e-3, stat.StdDev(steps, nil), 0.06)
}

func TestRestartsOnceConverged(t *testing.T) {
	trials := minimize(oneplusone.Config{}, 2, 2000, sphere).Trials
	far := 0
	for _, trial := range trials[300:] {
		if trial.Objectives[0] > 1 {
			far++
		}
	}
	require.Positive(t, far)
}

package examples_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/cmaes"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

func Example_problem() {
	task := problems.Task{
		Space: problems.Space{
			{Name: "width", Min: 0.1, Max: 10, Log: true},
			{Name: "layers", Kind: problems.Integer, Min: 1, Max: 8},
			{Name: "material", Kind: problems.Categorical, Values: []string{"steel", "aluminium"}},
		},
		Objectives:  2,
		Constraints: 1,
	}
	density, stiffness := []float64{7.8, 2.7}, []float64{210, 70}
	beam := problems.New(task, func(_ context.Context, x []float64) (problems.Outcome, error) {
		width, layers, material := x[0], x[1], int(x[2])
		mass, sag := density[material]*width*layers, 1e4/(stiffness[material]*width*layers*layers)
		return problems.Outcome{Objectives: []float64{mass, sag}, Constraints: []float64{layers - 5*width}}, nil
	})
	result, err := sapeo.Optimize(context.Background(), beam, algorithm.Settings{Budget: 60, Workers: 4})
	if err != nil {
		log.Fatal(err)
	}
	front := result.Best()
	fmt.Println(result.Stop, len(result.Trials), len(front) > 5)
	// Output: budget 60 true
}

func Example_askAndTell() {
	task := problems.Task{Space: problems.Cube(2, -5, 5), Objectives: 1}
	measure := func(x []float64) (problems.Outcome, error) {
		return problems.Outcome{Objectives: []float64{math.Hypot(x[0]-1, x[1]-2)}}, nil
	}
	var result algorithm.Result

	config := sapeo.Default(task)
	config.Seed = 7
	optimizer, err := sapeo.New(task, config)
	if err != nil {
		log.Fatal(err)
	}
	for range 80 {
		request, err := optimizer.Ask()
		if err != nil || request.Stop != "" {
			break
		}
		outcome, failure := measure(request.X)
		trial := algorithm.NewTrial(task, request.X, outcome, failure)
		if err := optimizer.Tell(trial); err != nil {
			log.Fatal(err)
		}
		result.Trials = append(result.Trials, trial)
	}
	fmt.Printf("%.1f\n", result.Best()[0].X)
	// Output: [1.0 2.0]
}

func Example_assembly() {
	ctx := context.Background()
	problem := problems.Scalar(problems.Cube(2, -5, 5), func(x []float64) float64 { return math.Hypot(x[0]-1, x[1]-2) })

	optimizer, err := sapeo.New(problem.Task(), sapeo.Config{
		Host:      cmaes.Config{}.New,
		Model:     &kriging.Local{},
		Selection: &dominance.Fronts{Chain: []dominance.Relation{dominance.Separated{}, dominance.Exact{}}},
	})
	if err != nil {
		log.Fatal(err)
	}
	result, err := algorithm.Run(ctx, problem, optimizer, algorithm.Settings{Budget: 150})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", result.Best()[0].X)
	// Output: [1.0 2.0]
}

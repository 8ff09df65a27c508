package smsemoa_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/algorithm/smsemoa"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/problems"
)

// The squared distances to (0, 0) and (1, 0). Their front has hypervolume 5/6 below (1, 1).
func Example() {
	task := problems.Task{Space: problems.Cube(2, -2, 2), Objectives: 2}
	problem := problems.New(task, func(_ context.Context, x []float64) (problems.Outcome, error) {
		return problems.Outcome{Objectives: []float64{x[0]*x[0] + x[1]*x[1], (x[0]-1)*(x[0]-1) + x[1]*x[1]}}, nil
	})
	optimizer, err := sapeo.New(task, sapeo.Config{Host: smsemoa.Config{}.New})
	if err != nil {
		log.Fatal(err)
	}
	result, err := algorithm.Run(context.Background(), problem, optimizer, algorithm.Settings{Budget: 1000})
	if err != nil {
		log.Fatal(err)
	}
	var front [][]float64
	for _, trial := range result.Best() {
		front = append(front, trial.Objectives)
	}
	fmt.Printf("hypervolume %.2f\n", archive.Hypervolume(front, []float64{1, 1}))
	// Output: hypervolume 0.83
}

package cmaes_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/cmaes"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/problems"
)

// CMA-ES learns the shape of a narrow valley that follows no axis.
func Example() {
	problem := problems.Scalar(problems.Cube(2, -5, 5), func(x []float64) float64 {
		along, across := x[0]-x[1]-3, x[0]+x[1]+1
		return along*along + 1e6*across*across
	})
	optimizer, err := sapeo.New(problem.Task(), sapeo.Config{Host: cmaes.Config{}.New})
	if err != nil {
		log.Fatal(err)
	}
	result, err := algorithm.Run(context.Background(), problem, optimizer, algorithm.Settings{Budget: 1000})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", result.Best()[0].X)
	// Output: [1.000 -2.000]
}

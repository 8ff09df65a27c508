package random_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/random"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/problems"
)

// However the values lean, the points are uniform.
func Example() {
	problem := problems.Scalar(problems.Cube(1, 0, 10), func(x []float64) float64 { return x[0] })
	optimizer, err := sapeo.New(problem.Task(), sapeo.Config{Host: random.New})
	if err != nil {
		log.Fatal(err)
	}
	result, err := algorithm.Run(context.Background(), problem, optimizer, algorithm.Settings{Budget: 1000})
	if err != nil {
		log.Fatal(err)
	}
	sum := 0.0
	for _, trial := range result.Trials {
		sum += trial.X[0]
	}
	fmt.Printf("mean %.0f, best %.0f\n", sum/1000, result.Best()[0].X[0])
	// Output: mean 5, best 0
}

package oneplusone_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/oneplusone"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/problems"
)

func Example() {
	problem := problems.Scalar(problems.Cube(2, -5, 5), func(x []float64) float64 { return math.Hypot(x[0]-1, x[1]+2) })
	optimizer, err := sapeo.New(problem.Task(), sapeo.Config{Host: oneplusone.Config{}.New})
	if err != nil {
		log.Fatal(err)
	}
	result, err := algorithm.Run(context.Background(), problem, optimizer, algorithm.Settings{Budget: 400})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", result.Best()[0].X)
	// Output: [1.000 -2.000]
}

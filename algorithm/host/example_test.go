package host_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/problems"
)

// annealed is a (1,8) strategy whose step shrinks by a tenth in each generation.
type annealed struct {
	host.Setup
	center []float64
	step   float64
}

func (a *annealed) Generation() host.Generation {
	generation := host.Generation{Survivors: 1}
	for range 8 {
		generation.Offspring = append(generation.Offspring, a.Sample())
	}
	return generation
}

func (a *annealed) Sample() []float64 { return a.Mutate(a.center, a.step) }

func (a *annealed) Update(ranked []*host.Individual) { a.center, a.step = ranked[0].X, 0.9*a.step }

// A host of your own needs three methods. The loop does the rest.
func Example() {
	start := func(setup host.Setup) (host.Host, error) { return &annealed{setup, setup.Origin(), 0.2}, nil }

	problem := problems.Scalar(problems.Cube(2, -5, 5), func(x []float64) float64 { return math.Hypot(x[0]-1, x[1]+2) })
	optimizer, err := sapeo.New(problem.Task(), sapeo.Config{Host: start})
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

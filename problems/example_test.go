package problems_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/sapeo-go/sapeo/problems"
)

// A problem is a task, which an optimiser may know, and a function, which it may not.
func Example() {
	task := problems.Task{Space: problems.Box([]float64{1, 1}, []float64{10, 20}), Objectives: 1, Constraints: 1}
	can := problems.New(task, func(_ context.Context, x []float64) (problems.Outcome, error) {
		radius, height := x[0], x[1]
		area, volume := 2*math.Pi*radius*(radius+height), math.Pi*radius*radius*height
		return problems.Outcome{Objectives: []float64{area}, Constraints: []float64{330 - volume}}, nil
	})
	outcome, err := can.Evaluate(context.Background(), []float64{4, 7})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("area %.0f, holds enough: %v\n", outcome.Objectives[0], outcome.Constraints[0] <= 0)
	// Output: area 276, holds enough: true
}

// Each variable has one coordinate of the unit cube, and each of three choices a third of it.
func ExampleDomain_Decode() {
	space := problems.Space{
		{Name: "width", Min: 0.1, Max: 10, Log: true},
		{Name: "layers", Kind: problems.Integer, Min: 1, Max: 8},
		{Name: "metal", Kind: problems.Categorical, Values: []string{"steel", "brass", "zinc"}},
	}
	x := space.Domain().Decode([]float64{0.5, 0.3, 0.4})
	fmt.Printf("width %.1f, %v layers of %s\n", x[0], x[1], space[2].Values[int(x[2])])
	// Output: width 1.0, 3 layers of brass
}

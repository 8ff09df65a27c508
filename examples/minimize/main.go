// Minimize finds the lowest point of Rosenbrock's valley in 200 evaluations.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/sapeo-go/sapeo/algorithm/sapeo"
)

func main() {
	f := func(x []float64) float64 {
		return 100*(x[1]-x[0]*x[0])*(x[1]-x[0]*x[0]) + (1-x[0])*(1-x[0])
	}
	x, value, err := sapeo.Minimize(context.Background(), f, []float64{-2, -1}, []float64{2, 3}, 200)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("f(%.3f) = %.1g\n", x, value)
}

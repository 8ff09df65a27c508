package sampler_test

import (
	"fmt"
	"log"
	"math"

	"github.com/sapeo-go/sapeo/algorithm/sampler"
)

func Example() {
	s, err := sampler.New(sampler.Config{Objectives: 1})
	if err != nil {
		log.Fatal(err)
	}
	best := math.Inf(1)
	for number := range 30 {
		x := sampler.Parameter{Name: "x", Min: -10, Max: 10}
		if x.Value, err = s.Suggest(number, x); err != nil {
			log.Fatal(err)
		}
		loss := 1 + (x.Value-2)*(x.Value-2)
		best = min(best, loss)
		err = s.Record(sampler.Trial{Number: number, State: sampler.Complete, Parameters: []sampler.Parameter{x}, Objectives: []float64{loss}})
		if err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("%.3f\n", best)
	// Output: 1.000
}

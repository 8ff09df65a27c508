package bbob_test

import (
	"fmt"
	"log"

	"github.com/sapeo-go/sapeo/bbob"
)

func ExampleNewFunction() {
	f, err := bbob.NewFunction(1, 1, 2)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: %.4f at the origin, %.2f at %.4f\n", f.Name(), f.Value([]float64{0, 0}), f.OptimalValue(), f.Optimum())
	// Output: sphere: 80.8821 at the origin, 79.48 at [0.2528 -1.1568]
}

func ExampleScorer() {
	problem, err := bbob.New(bbob.ID{Suite: bbob.Single, Function: 1, Instance: 1, Dimension: 2})
	if err != nil {
		log.Fatal(err)
	}
	scorer := problem.NewScorer()
	for _, x := range [][]float64{{5, 5}, {3, 0}, {0, 0}} {
		scorer.Observe(problem.Values(nil, x)...)
	}
	fmt.Println(scorer.Hits()[:12])
	// Output: [1 1 2 2 2 2 3 3 3 3 0 0]
}

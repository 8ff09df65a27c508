package bounds_test

import (
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
)

// What a surrogate that errs by at most 0.5 does to a (1+1)-EA on the sphere.
func Example() {
	s := bounds.Sphere{Dimension: 2, Distance: 2, Sigma: 1, Epsilon: 0.5}
	fmt.Printf("acceptance %.3f\n", s.Acceptance())
	fmt.Printf("progress   %.3f\n", s.Progress(bounds.DistanceGain, bounds.KeepParent))
	// Output:
	// acceptance {0.183 0.396}
	// progress   {0.186 0.245}
}

// The differences between two ranks of two have a singular covariance.
func ExampleRankingProbability() {
	covariance := mat.NewDiagDense(4, []float64{1, 0.25, 1, 4})
	p, err := bounds.RankingProbability([]float64{0, 0.5, 2, 3}, covariance, [][]int{{0, 1}, {2, 3}}, 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("right with probability %.3f; at most %.2f wrong survivors\n", p.Value, bounds.SelectionErrors(2, 4, p.Value))
	// Output: right with probability 0.753; at most 0.49 wrong survivors
}

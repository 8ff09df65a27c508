package dominance_test

import (
	"fmt"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
)

// Two of three survive. The second member is so uncertain that nothing beats
// it, which puts it into the first front.
func Example() {
	pool := &dominance.Pool{Z: bounds.Z(0.05), Members: []dominance.Member{
		dominance.Prediction([]float64{0.5}, []float64{0.25}),
		dominance.Prediction([]float64{5.0}, []float64{2.5}),
		dominance.Prediction([]float64{2.5}, []float64{0.25}),
	}}

	fronts := &dominance.Fronts{Chain: []dominance.Relation{dominance.Separated{}, dominance.Exact{}}}
	fmt.Println("fronts keep", fronts.Select(pool, 2, nil).Order[:2])
	fmt.Printf("wrong with probability %.2f\n", pool.ErrorProbability(1, 2))

	certified := &dominance.Certified{Relation: dominance.Separated{}}
	fmt.Println("certified evaluates", certified.Select(pool, 2, nil).Evaluate)
	// Output:
	// fronts keep [0 1]
	// wrong with probability 0.84
	// certified evaluates [1]
}

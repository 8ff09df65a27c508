package kriging_test

import (
	"fmt"
	"log"
	"math"

	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

func ExampleProcess() {
	var x [][]float64
	var y []float64
	for i := range 7 {
		x, y = append(x, []float64{float64(i)}), append(y, math.Sin(float64(i)))
	}
	model := kriging.Process{Kernel: kriging.SquaredExponential}
	if err := model.Fit(x, y); err != nil {
		log.Fatal(err)
	}
	if err := model.Tune(kriging.Tuning{FixedNugget: true}); err != nil {
		log.Fatal(err)
	}
	mean, deviation := make([]float64, 2), make([]float64, 2)
	model.Predict(0, [][]float64{{math.Pi / 2}, {9}}, mean, deviation)
	fmt.Printf("between the points %.2f ± %.2f, beyond them %.1f ± %.1f\n", mean[0], deviation[0], mean[1], deviation[1])
	// Output: between the points 1.00 ± 0.00, beyond them 1.6 ± 0.8
}

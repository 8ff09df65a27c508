package gonumopt_test

import (
	"fmt"
	"log"

	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/optimize/functions"

	"github.com/sapeo-go/sapeo/algorithm/gonumopt"
	"github.com/sapeo-go/sapeo/problems"
)

func Example() {
	problem := optimize.Problem{Func: functions.ExtendedRosenbrock{}.Func}
	method := &gonumopt.Method{Space: problems.Cube(2, -2, 2)}
	result, err := optimize.Minimize(problem, []float64{-1.2, 1}, &optimize.Settings{FuncEvaluations: 400}, method)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", result.X)
	// Output: [1.00 1.00]
}

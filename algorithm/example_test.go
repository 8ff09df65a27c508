package algorithm_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/problems"
)

// scan is an optimiser that asks for the whole numbers below 10, whatever it is told.
type scan struct{ next float64 }

func (s *scan) Ask() (algorithm.Request, error) {
	if s.next == 10 {
		return algorithm.Request{Stop: algorithm.Exhausted}, nil
	}
	s.next++
	return algorithm.Request{X: []float64{s.next - 1}}, nil
}

func (*scan) Tell(algorithm.Trial) error { return nil }

func Example() {
	problem := problems.Scalar(problems.Cube(1, 0, 9), func(x []float64) float64 { return math.Abs(x[0] - 3) })
	result, err := algorithm.Run(context.Background(), problem, &scan{}, algorithm.Settings{Budget: 100, Workers: 4})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Best()[0].X, len(result.Trials), result.Stop)
	// Output: [3] 10 exhausted
}

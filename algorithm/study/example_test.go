package study_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/problems"
)

// A study of a Go function, continued with a larger budget. For an external
// program, use Load and Definition.Program instead.
func Example() {
	folder, _ := os.MkdirTemp("", "study")
	defer os.RemoveAll(folder)
	definition := &study.Definition{
		Path:       filepath.Join(folder, "oven"),
		Variables:  []study.Variable{{Variable: problems.Variable{Name: "celsius", Min: 100, Max: 300}}},
		Objectives: []study.Objective{{Name: "yield", Maximize: true}},
	}
	for _, definition.Budget = range []int{10, 30} {
		s, err := study.Open(definition)
		if err != nil {
			log.Panic(err)
		}
		calls := 0
		oven := problems.Scalar(s.Task().Space, func(x []float64) float64 {
			calls++
			return 90 - (x[0]-180)*(x[0]-180)/100
		})
		if err := s.Run(context.Background(), oven, study.RunSettings{}); err != nil {
			log.Panic(err)
		}
		s.Close()
		fmt.Println(calls, "calls")
	}

	history, err := study.Read(definition)
	if err != nil {
		log.Panic(err)
	}
	best := history.Best()[0]
	fmt.Printf("yield %.0f at %.0f °C\n", best.Outputs[0], best.X[0])
	// Output:
	// 10 calls
	// 20 calls
	// yield 90 at 180 °C
}

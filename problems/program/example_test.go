//go:build unix

package program_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/program"
)

func Example() {
	task := problems.Task{
		Space:      problems.Space{{Name: "layers", Kind: problems.Integer, Min: 1, Max: 8}},
		Objectives: 1,
	}
	simulator, err := program.New(task, program.Config{
		Command: []string{"expr", "{layers}", "*", "12"},
		Timeout: time.Minute,
	})
	if err != nil {
		log.Fatal(err)
	}
	defer simulator.Close()

	outcome, err := simulator.Evaluate(context.Background(), []float64{3})
	fmt.Println(outcome.Objectives, err)
	// Output: [36] <nil>
}

package pal_test

import (
	"context"
	"fmt"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/pal"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/table/example"
)

func Example() {
	springs, err := example.Table()
	if err != nil {
		panic(err)
	}
	search, err := pal.New(springs.Features, 2, pal.Config{})
	if err != nil {
		panic(err)
	}
	laboratory := problems.New(search.Task(), func(_ context.Context, x []float64) (problems.Outcome, error) {
		return problems.Outcome{Objectives: springs.Costs(nil, int(x[0]))}, nil // measure row x[0] here
	})
	run, err := algorithm.Run(context.Background(), laboratory, search, algorithm.Settings{Budget: 100})
	if err != nil {
		panic(err)
	}
	fmt.Println(run.Stop, len(run.Trials) < springs.Len()/10)
	// Output: converged true
}

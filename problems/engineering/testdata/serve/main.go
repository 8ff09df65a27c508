// Command serve lets peers.py evaluate the designs. It prints their tasks, and
// then answers each request for a point with its objective and constraints.
package main

import (
	"context"
	"encoding/json"
	"log"
	"math"
	"os"

	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/engineering"
)

func main() {
	designs, tasks := map[string]engineering.Design{}, map[string]problems.Task{}
	for _, design := range engineering.All() {
		designs[design.Name], tasks[design.Name] = design, design.Task()
	}
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	check(out.Encode(tasks))
	for in.More() {
		var request struct {
			Name string
			X    []float64
		}
		check(in.Decode(&request))
		outcome, err := designs[request.Name].Evaluate(context.Background(), request.X)
		check(err)
		values := append(outcome.Objectives, outcome.Constraints...)
		for i, v := range values {
			if math.IsNaN(v) || math.IsInf(v, 0) {
				values[i] = 1e30 // JSON has neither
			}
		}
		check(out.Encode(values))
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

package explain_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/sapeo-go/sapeo/algorithm/explain"
	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/problems"
)

func Example() {
	folder, _ := os.MkdirTemp("", "study")
	defer os.RemoveAll(folder)
	s, err := study.Open(&study.Definition{
		Path: filepath.Join(folder, "oven"),
		Variables: []study.Variable{
			{Variable: problems.Variable{Name: "celsius", Min: 100, Max: 300}},
			{Variable: problems.Variable{Name: "hours", Min: 1, Max: 5}},
		},
		Objectives: []study.Objective{{Name: "yield", Maximize: true}},
	})
	if err != nil {
		log.Panic(err)
	}
	defer s.Close()
	var results []study.Measurement
	for celsius := 100.0; celsius <= 300; celsius += 50 {
		for hours := 1.0; hours <= 5; hours++ {
			results = append(results, study.Measurement{X: []float64{celsius, hours}, Outputs: []float64{celsius/5 + 5*hours}})
		}
	}
	if _, err := s.Tell(results...); err != nil {
		log.Panic(err)
	}

	model := explain.Fit(s.History)
	explanation, err := model.Explain(explain.Options{})
	if err != nil {
		log.Panic(err)
	}
	predictions, err := model.Predict([]float64{175, 2.4})
	if err != nil {
		log.Panic(err)
	}
	fmt.Printf("importance of celsius: %.1f\n", explanation.Importance["yield"]["celsius"])
	fmt.Printf("predicted yield: %.0f\n", predictions[0].Outputs["yield"].Mean)
	// Output:
	// importance of celsius: 0.8
	// predicted yield: 47
}

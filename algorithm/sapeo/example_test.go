package sapeo_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/cmaes"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate"
	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

func ExampleMinimize() {
	f := func(x []float64) float64 { return 100*math.Pow(x[0]*x[0]-x[1], 2) + math.Pow(x[0]-1, 2) }
	x, _, err := sapeo.Minimize(context.Background(), f, []float64{-2, -2}, []float64{2, 3}, 200)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", x)
	// Output: [1.000 1.000]
}

// mostPromising draws more offspring, and has the one with the least predicted value measured.
type mostPromising struct{ draws int }

func (p mostPromising) Propose(v *sapeo.View) sapeo.Proposal {
	points := make([][]float64, p.draws)
	for i := range points {
		points[i] = v.Sample()
	}
	var prediction surrogate.Prediction
	v.Posterior.Predict(&prediction, points, surrogate.Means)
	return sapeo.Proposal{Points: [][]float64{points[floats.MinIdx(prediction.Mean[0])]}, Measure: true}
}

// A proposer of your own joins any host that has a model.
func ExampleProposer() {
	problem := problems.Scalar(problems.Cube(2, -5, 5), func(x []float64) float64 { return math.Hypot(x[0]-1, x[1]+2) })
	optimizer, err := sapeo.New(problem.Task(), sapeo.Config{
		Host:      cmaes.Config{}.New,
		Model:     &kriging.Local{},
		Proposers: []sapeo.Proposer{mostPromising{draws: 100}},
	})
	if err != nil {
		log.Fatal(err)
	}
	result, err := algorithm.Run(context.Background(), problem, optimizer, algorithm.Settings{Budget: 300})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", result.Best()[0].X)
	// Output: [1.000 -2.000]
}

func ExampleRecommend() {
	task := problems.Task{Space: problems.Cube(2, -5, 5), Objectives: 1, Noisy: true}
	noise := rand.New(rand.NewPCG(1, 2))
	problem := problems.New(task, func(_ context.Context, x []float64) (problems.Outcome, error) {
		cost := 10 + 20*math.Pow(x[0]-1, 2) + 20*math.Pow(x[1]+2, 2)
		return problems.Outcome{Objectives: []float64{cost + 0.5*noise.NormFloat64()}}, nil
	})
	result, err := sapeo.Optimize(context.Background(), problem, algorithm.Settings{Budget: 100})
	if err != nil {
		log.Fatal(err)
	}
	answer, err := sapeo.Recommend(task, result.Trials)
	if err != nil || len(answer) == 0 {
		log.Fatal("too few results, or nothing feasible: ", err)
	}
	fmt.Printf("a mean of %.0f at %.0f\n", answer[0].Objectives[0].Mean, answer[0].X)
	// Output: a mean of 10 at [1 -2]
}

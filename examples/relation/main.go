// Relation is the whole sapeo command, with a dominance relation and three problems of your own.
//
//	go run ./examples/relation bench --suite mine --algorithm cmaes:chain=margin+f --algorithm cmaes
package main

import (
	"log"
	"math"

	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/cmd/sapeo/cli"
	"github.com/sapeo-go/sapeo/problems"
)

// margin orders a pair whose means are some deviations apart in every objective.
type margin struct{ deviations float64 }

func (m margin) Better(pool *dominance.Pool, i, j int) bool {
	a, b := pool.Members[i], pool.Members[j]
	for k := range a.Mean {
		if b.Mean[k]-a.Mean[k] <= m.deviations*(a.SD[k]+b.SD[k]) {
			return false
		}
	}
	return true
}

func valley(x []float64) float64 { return math.Abs(x[0]-1) + 30*(x[1]-x[0])*(x[1]-x[0]) }

func ripples(x []float64) float64 { return x[0]*x[0] + x[1]*x[1] + math.Sin(3*x[0])*math.Cos(5*x[1]) }

// bowl exists in any dimension, and each instance moves it.
func bowl(instance, dimension int) problems.Problem {
	return problems.Scalar(problems.Cube(dimension, -2, 2), func(x []float64) (sum float64) {
		for i, v := range x {
			sum += math.Pow(v-math.Sin(float64(instance+i)), 4)
		}
		return sum
	})
}

func main() {
	parts := catalog.New()
	parts.Relations.Add("margin", "means that are far enough apart", func(o *catalog.Options) dominance.Relation {
		return margin{o.Positive("deviations", 0.5, "the gap that decides")}
	})
	box := problems.Cube(2, -2, 2)
	err := bbob.Register("mine",
		bbob.Entry{Name: "valley", Problem: problems.Scalar(box, valley), Ideal: []float64{0}},
		bbob.Entry{Name: "ripples", Problem: problems.Scalar(box, ripples)},
		bbob.Entry{Name: "bowl", Family: bowl, Ideal: []float64{0}},
	)
	if err != nil {
		log.Fatal(err)
	}
	cli.Main(parts)
}

package catalog_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/problems"
)

// margin trusts a predicted difference of more than some deviations.
type margin float64

func (m margin) Better(pool *dominance.Pool, i, j int) bool {
	x, y := pool.Members[i], pool.Members[j]
	return y.Mean[0]-x.Mean[0] > float64(m)*(x.SD[0]+y.SD[0])
}

// A relation of your own takes its place in a chain, options included.
func Example() {
	parts := catalog.New()
	parts.Relations.Add("margin", "means that are some deviations apart", func(o *catalog.Options) dominance.Relation {
		return margin(o.Float("deviations", 1, "the margin"))
	})

	problem := problems.Scalar(problems.Cube(2, -5, 5), func(x []float64) float64 { return (x[0]-1)*(x[0]-1) + x[1]*x[1] })
	optimizer, err := parts.Build("cmaes:chain=margin+f,deviations=2,epsilon=proportional", catalog.Run{Task: problem.Task(), Budget: 100})
	if err != nil {
		log.Fatal(err)
	}
	result, err := algorithm.Run(context.Background(), problem, optimizer, algorithm.Settings{Budget: 100})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f\n", result.Best()[0].X[0])
	// Output: 1.0000
}

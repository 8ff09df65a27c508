// Relation benchmarks a dominance relation of your own against ours.
package main

import (
	"context"
	"errors"
	"log"
	"os"

	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/bbob/bench"
	"github.com/sapeo-go/sapeo/bbob/report"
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

func main() {
	parts := catalog.New()
	parts.Relations.Add("margin", "means that are far enough apart", func(o *catalog.Options) dominance.Relation {
		return margin{o.Positive("deviations", 0.5, "the gap that decides")}
	})
	benchmark := must(bench.New(bench.Settings{
		Functions:  []int{1, 2, 8, 14},
		Algorithms: bench.FromCatalog(parts, "cmaes:chain=margin+f", "cmaes:chain=u+f", "cmaes"),
	}))
	// A used folder would be resumed, with the results of your earlier code.
	dir := must(os.MkdirTemp(".", "sapeo-results-"))
	must(benchmark.Run(context.Background(), dir, bench.Options{}))
	results := must(report.Read(dir))
	if err := errors.Join(results.Summary().Print(os.Stdout), results.Write(dir)); err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

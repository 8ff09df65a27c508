// Host benchmarks an evolutionary algorithm of your own, plain and under SAPEO, against ours.
package main

import (
	"context"
	"errors"
	"log"
	"os"

	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/bbob/bench"
	"github.com/sapeo-go/sapeo/bbob/report"
)

// differential is differential evolution in the unit cube: (12+4), best/1.
type differential struct {
	host.Setup
	parents []*host.Individual // best first
}

func (d *differential) Generation() host.Generation {
	offspring := [][]float64{d.Sample(), d.Sample(), d.Sample(), d.Sample()}
	return host.Generation{Parents: d.parents, Offspring: offspring, Survivors: min(len(d.parents)+4, 12)}
}

func (d *differential) Sample() []float64 {
	x := d.Uniform()
	if len(d.parents) == 12 {
		pick := d.Rand.Perm(12)
		for i, u := range x {
			x[i] = min(max(d.parents[0].X[i]+(0.5+u/2)*(d.parents[pick[0]].X[i]-d.parents[pick[1]].X[i]), 0), 1)
		}
	}
	return x
}

func (d *differential) Update(ranked []*host.Individual) { d.parents = ranked[:min(len(ranked), 12)] }

func main() {
	parts := catalog.New()
	parts.Hosts.Add("de", "differential evolution", catalog.Fixed[host.Factory](func(s host.Setup) (host.Host, error) {
		return &differential{Setup: s}, nil
	}))
	benchmark := must(bench.New(bench.Settings{
		Functions:  []int{1, 2, 8, 14},
		Algorithms: bench.FromCatalog(parts, "de:chain=u+f", "de", "cmaes"),
	}))
	const dir = "sapeo-results"
	must(benchmark.Run(context.Background(), dir, bench.Options{Earlier: bench.Fresh}))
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

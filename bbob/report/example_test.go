package report_test

import (
	"context"
	"fmt"
	"os"

	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/bbob/bench"
	"github.com/sapeo-go/sapeo/bbob/report"
)

func Example() {
	dir, _ := os.MkdirTemp("", "results")
	defer os.RemoveAll(dir)
	benchmark, err := bench.New(bench.Settings{Functions: []int{1, 2}, Algorithms: bench.FromCatalog(catalog.New(), "cmaes", "random")})
	if err != nil {
		panic(err)
	}
	if _, err := benchmark.Run(context.Background(), dir, bench.Options{}); err != nil {
		panic(err)
	}

	results, err := report.Read(dir)
	if err != nil {
		panic(err)
	}
	speedup := results.Summary().Suites[0].Speedups[0]
	fmt.Println(speedup.Algorithm, "beats", speedup.Baseline+":", speedup.Mean.Value > 1)
	fmt.Println(results.Write(dir)) // report.html and figures/*.svg
	// Output:
	// cmaes beats random: true
	// <nil>
}

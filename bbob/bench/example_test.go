package bench_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/bbob/bench"
)

func Example() {
	benchmark, err := bench.New(bench.Settings{
		Functions: []int{1, 10}, Dimensions: []int{2}, Instances: []int{1}, Budget: 1000,
		Algorithms: bench.FromCatalog(catalog.New(), "cmaes"),
	})
	if err != nil {
		log.Fatal(err)
	}
	dir, _ := os.MkdirTemp("", "bench")
	defer os.RemoveAll(dir)

	records, err := benchmark.Run(context.Background(), dir, bench.Options{})
	for _, r := range records {
		fmt.Println(r.Algorithm, "on", r.Name(), "stopped at:", r.Stop)
	}
	fmt.Println(err)
	// Output:
	// cmaes on sphere stopped at: target
	// cmaes on ellipsoid stopped at: target
	// <nil>
}

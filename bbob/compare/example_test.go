package compare_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/bbob/bench"
	"github.com/sapeo-go/sapeo/bbob/compare"
)

// pessimistic compares the upper ends of the intervals.
type pessimistic struct{}

func (pessimistic) Better(pool *dominance.Pool, i, j int) bool {
	return pool.Upper(i, 0) < pool.Upper(j, 0)
}

// A relation of your own runs in a setting, and is tried on the identical pools.
func Example() {
	parts := catalog.New()
	parts.Relations.Add("pessimistic", "upper ends of the intervals", catalog.Fixed[dominance.Relation](pessimistic{}))

	comparison, err := compare.New(compare.Settings{
		Problems: bench.Settings{Functions: []int{8}, Dimensions: []int{2}, Budget: 20},
		Grid:     compare.Grid{Chains: []string{"uf", "pessimistic"}},
		Catalog:  parts,
	})
	if err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "compare")
	if err != nil {
		log.Fatal(err)
	}
	results, err := comparison.Run(context.Background(), dir, bench.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir) // results.Write(dir) would add the report.

	contest := results.Contests[0]
	for _, row := range contest.Rows {
		fmt.Println(row.Setting)
	}
	last := contest.Pools[len(contest.Pools)-1]
	fmt.Printf("%s orders %.1f of the pairs\n", last.Relation, last.Ordered)
	// Output:
	// cmaes:chain=uf
	// cmaes:chain=pessimistic
	// cmaes
	// pessimistic orders 1.0 of the pairs
}

package report_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/bbob/bench"
	"github.com/sapeo-go/sapeo/problems"
)

func benchmark(t *testing.T, s bench.Settings) (dir string) {
	dir, s.Dimensions, s.Budget = t.TempDir(), []int{2}, 25
	if s.Algorithms == nil {
		s.Algorithms = bench.FromCatalog(catalog.New(), "cmaes", "random")
	}
	b, err := bench.New(s)
	require.NoError(t, err)
	_, err = b.Run(t.Context(), dir, bench.Options{})
	require.NoError(t, err)
	return dir
}

func TestPooledFoldersEqualOneThatHoldsAll(t *testing.T) {
	part := func(instances ...int) string {
		return benchmark(t, bench.Settings{Functions: []int{1, 8}, Instances: instances, Repeats: 2})
	}
	pooled, whole := read(t, part(2, 3), part(1, 2)).Summary().Suites[0], read(t, part(1, 2, 3)).Summary().Suites[0]
	assert.Contains(t, pooled.Notes[0], "cmaes and random are pooled")
	assert.Equal(t, whole.Speedups, pooled.Speedups)
	assert.Equal(t, whole.Deltas, pooled.Deltas)
}

func TestTwoVersionsOfAnAlgorithmStayApart(t *testing.T) {
	version := func(spec string) string {
		return benchmark(t, bench.Settings{Functions: []int{1}, Algorithms: []bench.Algorithm{{
			Name: "mine", New: func(task problems.Task, seed uint64) (algorithm.Optimizer, error) {
				return catalog.New().Build(spec, catalog.Run{Task: task, Seed: seed})
			},
		}}})
	}
	assert.Len(t, algorithms(read(t, version("cmaes"), version("cmaes:step=0.1"))), 2)
}

// The start is optimal, so the best value found is the optimum that the other suite is told.
func TestAnUnknownOptimumIsTheBestValueFound(t *testing.T) {
	const optimum = -1234.5
	problem := problems.Scalar(problems.Cube(2, -1, 1), func(x []float64) float64 { return optimum + math.Hypot(x[0], x[1]) })
	require.NoError(t, bbob.Register("told", bbob.Entry{Name: "cone", Problem: problem, Ideal: []float64{optimum}}))
	require.NoError(t, bbob.Register("untold", bbob.Entry{Name: "cone", Problem: problem}))
	entrants := bench.FromCatalog(catalog.New(), "oneplusone", "cmaes", "random")
	told := read(t, benchmark(t, bench.Settings{Suite: "told", Algorithms: entrants})).Summary().Suites[0]
	untold := read(t, benchmark(t, bench.Settings{Suite: "untold", Algorithms: entrants})).Summary().Suites[0]
	assert.Equal(t, told.Fractions, untold.Fractions)
	assert.Equal(t, told.Speedups, untold.Speedups)
	assert.Contains(t, untold.Notes[0], "No optimum is known")
}

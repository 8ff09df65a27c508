package catalog_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/problems"
)

// measureRuns reports the time per evaluation and the memory that the optimiser
// holds at the end, for a run of the given length and one ten times as long.
func measureRuns(b *testing.B, name, spec string, problem problems.Problem, length int) {
	for _, budget := range []int{length, 10 * length} {
		b.Run(fmt.Sprint(name, "/n=", budget), func(b *testing.B) {
			var optimizer algorithm.Optimizer
			var err error
			before := heapMegabytes()
			for b.Loop() {
				optimizer, err = catalog.New().Build(spec, catalog.Run{Task: problem.Task(), Budget: budget, Seed: 1})
				require.NoError(b, err)
				_, err = algorithm.Run(b.Context(), problem, optimizer, algorithm.Settings{Budget: budget})
				require.NoError(b, err)
			}
			b.ReportMetric(1000*b.Elapsed().Seconds()/float64(b.N*budget), "ms/evaluation")
			b.ReportMetric(heapMegabytes()-before, "held-MB")
			runtime.KeepAlive(optimizer)
		})
	}
}

func heapMegabytes() float64 {
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	return float64(memory.HeapAlloc) / (1 << 20)
}

func measureSpecs(b *testing.B, suite bbob.Suite, specs ...string) {
	problem, err := bbob.New(bbob.ID{Suite: suite, Function: 15, Instance: 7, Dimension: 5})
	require.NoError(b, err)
	for _, spec := range specs {
		measureRuns(b, spec, spec, problem, 500)
	}
}

func BenchmarkOneObjective(b *testing.B) {
	measureSpecs(b, bbob.Single, "sapeo", "cmaes", "oneplusone", "es", "random",
		"sapeo-uf-ho", "sapeo-ucp-ho", "sapeo-uc-hc", "sapeo-tf-ho", "sapeo-tp-ho", "sa-cma-p", "sa-cma-o")
}

func BenchmarkTwoObjectives(b *testing.B) {
	measureSpecs(b, bbob.Biobjective, "sapeo", "smsemoa", "nsga2", "frontier",
		"sapeo-uf-ho", "sapeo-ucp-ho", "sapeo-uc-hc", "sapeo-tf-ho", "sapeo-tp-ho", "sa-sms-p")
}

func BenchmarkModels(b *testing.B) {
	for _, model := range []string{"kriging", "adaptive", "anisotropic", "ordinary", "lipschitz"} {
		measureSpecs(b, bbob.Single, "cmaes:chain=uf,model="+model)
	}
}

func BenchmarkRelations(b *testing.B) {
	for _, chain := range []string{"u+f", "c", "p", "o", "tau+f", "tau,selection=certified"} {
		measureSpecs(b, bbob.Single, "cmaes:chain="+chain)
	}
}

func BenchmarkManyObjectives(b *testing.B) {
	for m := 3; m <= 6; m++ {
		problem, err := problems.DTLZ(2, m, 10)
		require.NoError(b, err)
		measureRuns(b, fmt.Sprint("m=", m), "sapeo", problem, 100)
	}
}

// These runs go on long after they have solved a sphere.
func BenchmarkSolved(b *testing.B) {
	single, err := bbob.New(bbob.ID{Suite: bbob.Single, Function: 1, Instance: 7, Dimension: 2})
	require.NoError(b, err)
	double, err := bbob.New(bbob.ID{Suite: bbob.Biobjective, Function: 1, Instance: 7, Dimension: 5})
	require.NoError(b, err)
	measureRuns(b, "sapeo", "sapeo", single, 1000)
	measureRuns(b, "cmaes:chain=uf", "cmaes:chain=uf", single, 1000)
	measureRuns(b, "sapeo-ucp-ho", "sapeo-ucp-ho", double, 500)
}

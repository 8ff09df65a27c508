package trace_test

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/bbob/bench"
	"github.com/sapeo-go/sapeo/bbob/trace"
)

func TestATraceIsTheBenchmarksRun(t *testing.T) {
	for _, spec := range []string{"sapeo", "cmaes:chain=uf,epsilon=quantile", "oneplusone:chain=uf,model=ordinary"} {
		for suite, function := range map[bbob.Suite]int{bbob.Single: 8, bbob.Noisy: 101, bbob.Constrained: 2} {
			b, err := bench.New(bench.Settings{
				Suite: suite, Functions: []int{function}, Repeats: 2, Budget: 20, Seed: 3, Algorithms: bench.FromCatalog(catalog.New(), spec),
			})
			require.NoError(t, err)
			want, err := b.Execute(t.Context(), b.Jobs()[1])
			require.NoError(t, err)
			run, err := trace.Record(t.Context(), trace.Settings{Job: b.Jobs()[1], Budget: 20, Seed: 3})
			require.NoError(t, err)
			require.Len(t, run.Evaluations, want.Record.Evaluations)
			assert.Equal(t, want.Record.Delta, run.Evaluations[len(run.Evaluations)-1].Delta, "%s on %s", spec, suite)
		}
	}
}

// cheat proposes one point.
type cheat []float64

func (c cheat) Propose(v *sapeo.View) sapeo.Proposal {
	return sapeo.Proposal{Points: [][]float64{v.Domain.Encode(c)}, Measure: true}
}

func TestAnOutsideProposerGetsItsGain(t *testing.T) {
	f, err := bbob.NewFunction(8, 1, 2)
	require.NoError(t, err)
	parts := catalog.New()
	parts.Proposers.Add("cheat", "", catalog.Fixed[sapeo.Proposer](cheat(f.Optimum())))
	job := bench.Job{Algorithm: "cmaes:proposer=cheat", ID: bbob.ID{Function: 8, Instance: 1, Dimension: 2}}
	run, err := trace.Record(t.Context(), trace.Settings{Job: job, Catalog: parts, Contours: true})
	require.NoError(t, err)
	assert.Equal(t, algorithm.TargetReached, run.Stop)
	last := len(run.Evaluations) - 1
	cheated := run.Parts()[1]
	assert.Equal(t, []any{"cheat", 1}, []any{cheated.Name, cheated.Points})
	assert.InDelta(t, math.Log10(run.Evaluations[last-1].Delta)+8, cheated.Gain, 1e-9)

	dir := t.TempDir()
	require.NoError(t, run.Write(dir))
	assert.FileExists(t, filepath.Join(dir, "figures", "trace-path.pdf"))
	file, err := os.Open(filepath.Join(dir, "trace.csv"))
	require.NoError(t, err)
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 2+last)
	cell := func(name string) float64 {
		value, err := strconv.ParseFloat(rows[1+last][slices.Index(rows[0], name)], 64)
		require.NoError(t, err, name)
		return value
	}
	assert.Equal(t, f.Value([]float64{cell("x1"), cell("x2")}), cell("f1"))
	assert.Equal(t, math.Abs(cell("f1")-cell("predicted1")), cell("model_error"))
}

func TestAnInterruptedRunIsShownSoFar(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	run, err := trace.Record(ctx, trace.Settings{Job: bench.Job{Algorithm: "nsga2", ID: bbob.ID{Suite: bbob.Biobjective, Function: 1, Instance: 1, Dimension: 2}}})
	require.NoError(t, err)
	text, err := json.Marshal(run)
	require.NoError(t, err)
	assert.Contains(t, string(text), `"evaluations":1,"stop":"interrupted"`)
}

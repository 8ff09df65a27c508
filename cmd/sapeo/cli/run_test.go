package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/bbob/bench"
	"github.com/sapeo-go/sapeo/problems"
)

func TestStudyOfAProgramHitsTheTargetsOfABenchmark(t *testing.T) {
	const dimension, budget = 3, 40
	for _, suite := range []bbob.Suite{bbob.Single, bbob.Biobjective} {
		definition := &study.Definition{
			Path: filepath.Join(t.TempDir(), "bbob"), Budget: budget * dimension, Persistent: true,
			Command: []string{"sapeo", "eval", "--suite", string(suite), "--function", "8"},
		}
		benchmark, err := bench.New(bench.Settings{
			Suite: suite, Functions: []int{8}, Dimensions: []int{dimension}, Instances: []int{1}, Budget: budget,
			Algorithms: []bench.Algorithm{{Name: "sapeo", New: func(task problems.Task, seed uint64) (algorithm.Optimizer, error) {
				definition.Seed = seed
				return catalog.New().Build("sapeo", catalog.Run{Task: task, Seed: seed})
			}}},
		})
		require.NoError(t, err)
		want, err := benchmark.Execute(t.Context(), benchmark.Jobs()[0])
		require.NoError(t, err)

		for i := range dimension {
			definition.Variables = append(definition.Variables, study.Variable{Variable: problems.Variable{Name: fmt.Sprint("x", i), Min: -5, Max: 5}})
		}
		definition.Objectives = []study.Objective{{Name: "f"}, {Name: "g"}}[:want.Record.Objectives()]
		function, err := bbob.New(want.Record.ID)
		require.NoError(t, err)
		scorer := function.NewScorer()
		simulator, err := definition.Program()
		require.NoError(t, err)
		t.Cleanup(simulator.Close)
		s, err := study.Open(definition)
		require.NoError(t, err)
		require.NoError(t, s.Run(t.Context(), simulator, study.RunSettings{Observe: func(e study.Evaluation) { scorer.Observe(e.Outputs...) }}))
		require.NoError(t, s.Close())
		assert.Positive(t, want.Record.Hits[0])
		assert.Equal(t, want.Record.Hits, scorer.Hits())
	}
}

func TestExampleStudiesAreValid(t *testing.T) {
	for _, name := range []string{"calibration", "truss"} {
		folder := t.TempDir()
		require.NoError(t, os.CopyFS(folder, os.DirFS(filepath.Join("..", "..", "..", "examples", name))))
		definition, err := study.Load(filepath.Join(folder, "study.toml"))
		require.NoError(t, err)
		s, err := study.Open(definition)
		require.NoError(t, err)
		require.NoError(t, s.Close())
	}
}

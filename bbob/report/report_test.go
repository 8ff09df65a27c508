package report_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/bbob/cocolog"
	"github.com/sapeo-go/sapeo/bbob/report"
)

// grid lists the first functions and instances of a suite.
func grid(suite bbob.Suite, functions, instances int, dimensions ...int) []bbob.ID {
	var ids []bbob.ID
	for _, dimension := range dimensions {
		for i := range functions * instances {
			ids = append(ids, bbob.ID{Suite: suite, Function: 1 + i/instances, Instance: 1 + i%instances, Dimension: dimension})
		}
	}
	return ids
}

// guess logs 25 × D random points on each problem into dir, and returns dir.
func guess(tb testing.TB, dir, name string, spread float64, ids ...bbob.ID) string {
	random := rand.New(rand.NewPCG(1, 2))
	var logs []cocolog.Log
	for _, id := range ids {
		problem, err := bbob.New(id)
		require.NoError(tb, err)
		recorder, x := cocolog.NewRecorder(problem), make([]float64, id.Dimension)
		for range 25 * id.Dimension {
			for i := range x {
				x[i] = spread * random.NormFloat64()
			}
			recorder.Observe(x, problem.Values(nil, x))
		}
		logs = append(logs, recorder.Log())
	}
	require.NoError(tb, cocolog.Write(dir, name, "", logs))
	return dir
}

func TestFurtherSuitesHavePublishedCurves(t *testing.T) {
	for suite, dimension := range map[bbob.Suite]int{bbob.Noisy: 2, bbob.MixedInteger: 5, bbob.LargeScale: 20} {
		var ids []bbob.ID
		for _, function := range suite.Numbers() {
			ids = append(ids, bbob.ID{Suite: suite, Function: function, Instance: 1, Dimension: dimension})
		}
		names := algorithms(read(t, guess(t, filepath.Join(t.TempDir(), "a"), "a", 2, ids...)))
		require.Len(t, names, 3, suite)
		assert.Equal(t, "highest published", names[2])
	}
}

func read(tb testing.TB, dirs ...string) *report.Report {
	r, err := report.Read(dirs...)
	require.NoError(tb, err)
	return r
}

func algorithms(r *report.Report) []string {
	var names []string
	for _, f := range r.Summary().Suites[0].Fractions {
		if f.Budget == 10 {
			names = append(names, f.Algorithm)
		}
	}
	return names
}

func TestAlgorithmsAreNeverMixed(t *testing.T) {
	root, ids := t.TempDir(), grid(bbob.Single, 2, 1, 2)
	one := guess(t, filepath.Join(root, "monday", "logs"), "narrow", 1, ids...)
	two := guess(t, filepath.Join(root, "friday", "logs"), "wide", 9, ids...)
	assert.Equal(t, []string{"logs (monday)", "logs (friday)"}, algorithms(read(t, one, two, one)))
	assert.ElementsMatch(t, []string{"narrow", "wide"}, algorithms(read(t, root)))

	batches := filepath.Join(t.TempDir(), "batches")
	guess(t, filepath.Join(batches, "1"), "batch 1", 1, ids[0])
	guess(t, filepath.Join(batches, "2"), "batch 2", 1, ids[1])
	assert.Equal(t, []string{"batches"}, algorithms(read(t, batches)))
}

func TestPublishedCurvesNeedTheWholeSuite(t *testing.T) {
	whole := read(t, guess(t, filepath.Join(t.TempDir(), "a"), "a", 2, grid(bbob.Single, 24, 1, 2)...))
	assert.Equal(t, []string{"a", "lq-CMA-ES (Hansen 2019)", "highest published"}, algorithms(whole))
	require.NoError(t, whole.Versus("newuoa"))
	assert.Equal(t, []string{"a", "NEWUOA (Ros 2009)"}, algorithms(whole))
	assert.ErrorContains(t, whole.Versus("HMO-CMA-ES"), "BIPOP-CMA-ES (Hansen 2009)")

	part := read(t, guess(t, filepath.Join(t.TempDir(), "a"), "a", 2, grid(bbob.Single, 23, 1, 2)...))
	assert.Equal(t, []string{"a"}, algorithms(part))
	assert.ErrorContains(t, part.Versus("newuoa"), "all functions")
}

func TestPlaceholderReferencesAreNotScored(t *testing.T) {
	id := bbob.ID{Suite: bbob.Biobjective, Function: 1, Instance: 11, Dimension: 2}
	dir := guess(t, t.TempDir(), "a", 2, id)
	r := read(t, dir)
	summary := r.Summary().Suites[0]
	assert.Empty(t, summary.Fractions)
	require.Len(t, summary.Hypervolumes, 1)
	problem, _ := bbob.New(id)
	front, err := cocolog.ReadFront(dir, id)
	require.NoError(t, err)
	box := (problem.Nadir[0] - problem.Ideal[0]) * (problem.Nadir[1] - problem.Ideal[1])
	assert.InDelta(t, archive.Hypervolume(front, problem.Nadir)/box, summary.Hypervolumes[0].Mean, 1e-9)

	require.NoError(t, r.Write(dir))
	html, err := os.ReadFile(filepath.Join(dir, "report.html"))
	require.NoError(t, err)
	assert.True(t, strings.Contains(string(html), "real reference hypervolumes only") && !strings.Contains(string(html), "ERT"))
}

func TestBenchmarkWithoutFinishedRuns(t *testing.T) {
	dir := t.TempDir()
	settings := `{"format":1,"suite":"bbob","budget":10,"algorithms":[{"name":"a","folder":"a"}]}`
	require.NoError(t, os.WriteFile(filepath.Join(dir, "settings.json"), []byte(settings), 0o666))
	r := read(t, dir)
	require.NoError(t, r.Write(dir))
	var out strings.Builder
	require.NoError(t, r.Summary().Print(&out))
	assert.Equal(t, "No run has finished.\n", out.String())
}

// A campaign is three algorithms on all functions, 15 instances and 6 dimensions.
func BenchmarkCampaign(b *testing.B) {
	var dirs []string
	for i, name := range []string{"a", "b", "c"} {
		dirs = append(dirs, guess(b, b.TempDir(), name, float64(i+1), grid(bbob.Single, 24, 15, 2, 3, 5, 10, 20, 40)...))
	}
	out := b.TempDir()
	for b.Loop() {
		require.NoError(b, read(b, dirs...).Write(out))
	}
}

package bench

import (
	"context"
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems"
)

// runCounting returns how many runs had to be made.
func runCounting(t *testing.T, settings Settings, dir string, options Options) (made int, records []Record) {
	b := mustNew(t, settings)
	var count atomic.Int32
	options.Execute = func(ctx context.Context, job Job) (Result, error) {
		count.Add(1)
		return b.Execute(ctx, job)
	}
	records, err := b.Run(t.Context(), dir, options)
	require.NoError(t, err)
	return int(count.Load()), records
}

// rowsOf returns runs.csv without the times.
func rowsOf(t *testing.T, dir string) [][]string {
	text, err := os.ReadFile(filepath.Join(dir, tableFile))
	require.NoError(t, err)
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	require.NoError(t, err)
	times := slices.Index(rows[0], "cpu_seconds")
	return list.Map(rows, func(row []string) []string { return slices.Delete(row, times, times+1) })
}

func TestAGrownFolderEqualsOneRunAtOnce(t *testing.T) {
	parts, grown, atOnce := catalog.New(), t.TempDir(), t.TempDir()
	s := Settings{Functions: []int{5}, Dimensions: []int{2}, Instances: []int{2}, Budget: 12, Algorithms: FromCatalog(parts, "cmaes")}
	total := 0
	var records []Record
	for _, grow := range []func(){
		func() {},
		func() { s.Algorithms = FromCatalog(parts, "sapeo", "cmaes:chain=uf", "cmaes") },
		func() { s.Functions = []int{1, 5, 8} },
		func() { s.Instances = []int{1, 2} },
		func() { s.Dimensions = []int{2, 3} },
		func() { s.Repeats = 2 },
	} {
		grow()
		var made int
		made, records = runCounting(t, s, grown, Options{})
		assert.Equal(t, len(records)-total, made)
		total = len(records)
	}
	// The asks of cmaes:chain=uf depend on the budget.
	solved := list.Filter(records, func(r Record) bool { return r.Stop == algorithm.TargetReached && r.Algorithm != "cmaes:chain=uf" })
	require.NotEmpty(t, solved)
	s.Budget = 16
	made, _ := runCounting(t, s, grown, Options{})
	assert.Equal(t, total-len(solved), made)
	assert.Len(t, rowsOf(t, filepath.Join(grown, asideFolder, "1")), total+1)

	_, records = runCounting(t, s, atOnce, Options{})
	assert.Equal(t, contents(t, atOnce), contents(t, grown))
	assert.Equal(t, rowsOf(t, atOnce), rowsOf(t, grown))
	assert.NotEqual(t, records[len(records)-1].Delta, records[len(records)-2].Delta, "repeats have their own seeds")
}

func TestAFolderKeepsWhatIsNotNamed(t *testing.T) {
	dir, s := t.TempDir(), small(bbob.Single)
	runCounting(t, s, dir, Options{Command: "first"})
	s.Algorithms, s.Functions = []Algorithm{{Name: "a;x=1", New: sampler}}, []int{1}
	made, _ := runCounting(t, s, dir, Options{Command: "second"})
	assert.Equal(t, 4, made)
	assert.Len(t, rowsOf(t, dir), 1+24+4)
	stored, err := readManifest(dir)
	require.NoError(t, err)
	assert.Equal(t, []string{"a_x=1-3", "a_x=1", "A_x=1-2"}, list.Map(stored.Algorithms, func(a Algorithm) string { return a.Folder }))
	assert.Equal(t, []string{"first", "second"}, append(stored.EarlierCommands, stored.Command))

	before := contents(t, dir)
	s.Budget++
	_, err = mustNew(t, s).Run(t.Context(), dir, Options{})
	require.ErrorIs(t, err, ErrFolder)
	assert.ErrorContains(t, err, "leave out a:x=1 on bbob_f001_i01_d02")
	assert.Equal(t, before, contents(t, dir))
}

func TestAFolderNoticesChangedCode(t *testing.T) {
	original := build
	t.Cleanup(func() { build = original })
	rebuild := func(name string) { build = func() string { return name } }
	edited := func(task problems.Task, seed uint64) (algorithm.Optimizer, error) { return sampler(task, seed+1) }
	dir, s := t.TempDir(), small(bbob.Single)
	runCounting(t, s, dir, Options{})

	rebuild("harmless")
	made, _ := runCounting(t, s, dir, Options{})
	assert.Zero(t, made)

	rebuild("edited")
	before := contents(t, dir)
	s.Algorithms[1].New = edited
	_, err := mustNew(t, s).Run(t.Context(), dir, Options{})
	require.ErrorIs(t, err, ErrChanged)
	assert.ErrorContains(t, err, "A/x=1 no longer repeats")
	assert.Equal(t, before, contents(t, dir))

	made, _ = runCounting(t, s, dir, Options{Earlier: Keep})
	assert.Zero(t, made)
	assert.Contains(t, contents(t, dir)[settingsFile], `"mixed"`)

	for _, want := range []int{24, 0} {
		made, _ = runCounting(t, s, dir, Options{Earlier: Fresh})
		assert.Equal(t, want, made)
	}
	atOnce := t.TempDir()
	runCounting(t, s, atOnce, Options{})
	assert.Equal(t, contents(t, atOnce), contents(t, dir))
}

func TestALogThatWasCutShortAgreesUpToItsClosingLine(t *testing.T) {
	assert.True(t, agree("1 a\n2 b\n4 c\n", "1 a\n2 b\n3 end\n", true))
	assert.False(t, agree("1 a\n2 b\n4 c\n", "1 a\n2 x\n3 end\n", true))
}

func TestAFolderOfAnEarlierReleaseGrows(t *testing.T) {
	dir, atOnce := t.TempDir(), t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/format1")))
	s := Settings{Functions: []int{1, 2}, Dimensions: []int{2}, Instances: []int{1, 2}, Budget: 3, Seed: 1, Algorithms: FromCatalog(catalog.New(), "es", "random")}
	made, _ := runCounting(t, s, dir, Options{})
	assert.Equal(t, 7, made)
	runCounting(t, s, atOnce, Options{})
	assert.Equal(t, rowsOf(t, atOnce), rowsOf(t, dir))
}

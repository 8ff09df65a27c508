package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/bbob/cocolog"
	"github.com/sapeo-go/sapeo/problems"
)

// asker is an optimiser that learns nothing.
type asker func() (algorithm.Request, error)

func (a asker) Ask() (algorithm.Request, error) { return a() }
func (asker) Tell(algorithm.Trial) error        { return nil }

func sampler(task problems.Task, seed uint64) (algorithm.Optimizer, error) {
	random := rand.New(rand.NewPCG(seed, 0))
	return asker(func() (algorithm.Request, error) {
		u := make([]float64, len(task.Space))
		for k := range u {
			u[k] = random.Float64()
		}
		return algorithm.Request{X: task.Space.Domain().Decode(u)}, nil
	}), nil
}

func fixed(request algorithm.Request, err error) func(problems.Task, uint64) (algorithm.Optimizer, error) {
	return func(problems.Task, uint64) (algorithm.Optimizer, error) {
		return asker(func() (algorithm.Request, error) { return request, err }), nil
	}
}

func small(suite bbob.Suite, algorithms ...Algorithm) Settings {
	if algorithms == nil {
		algorithms = []Algorithm{{Name: "a:x=1", New: sampler}, {Name: "A/x=1", New: sampler}}
	}
	return Settings{Suite: suite, Functions: []int{9, 1, 7}, Dimensions: []int{2, 3}, Instances: []int{1, 2}, Budget: 10, Algorithms: algorithms}
}

func mustNew(t *testing.T, settings Settings) *Benchmark {
	b, err := New(settings)
	require.NoError(t, err)
	return b
}

// contents returns the files that COCO would read.
func contents(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == tableFile || strings.HasPrefix(name, ".") {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(text)
		return err
	}))
	return files
}

func assertFolderAgrees(t *testing.T, b *Benchmark, dir string, records []Record) {
	text, err := os.ReadFile(filepath.Join(dir, tableFile))
	require.NoError(t, err)
	assert.Equal(t, string(b.settings.table(records)), string(text))
	logged := map[Job]cocolog.Run{}
	runs, err := cocolog.Read(dir)
	require.NoError(t, err)
	for _, run := range runs {
		logged[Job{Algorithm: run.Algorithm, ID: run.ID}] = run
	}
	for _, r := range records {
		assert.Equal(t, r.Evaluations, logged[r.job()].Evaluations)
		assert.Equal(t, r.Hits, logged[r.job()].Hits(r.Targets()))
		assert.Equal(t, b.settings.Budget*r.Dimension, r.Budget)
		delete(logged, r.job())
	}
	assert.Empty(t, logged)
}

func TestResultsDependOnNeitherJobsNorNames(t *testing.T) {
	for _, suite := range []bbob.Suite{bbob.Single, bbob.Biobjective, bbob.Classic} {
		b, serial, parallel := mustNew(t, small(suite)), t.TempDir(), t.TempDir()
		records, err := b.Run(t.Context(), serial, Options{Jobs: 1})
		require.NoError(t, err)
		_, err = b.Run(t.Context(), parallel, Options{Jobs: 8})
		require.NoError(t, err)

		require.Len(t, records, 24)
		assertFolderAgrees(t, b, serial, records)
		assert.Equal(t, contents(t, serial), contents(t, parallel))
		for i, r := range records[:12] {
			assert.Equal(t, r.Hits, records[12+i].Hits)
		}
	}
}

// The default optimiser reacts to every value, so its runs show whether the noise repeats.
func TestFurtherSuitesRepeatWhateverTheJobs(t *testing.T) {
	for suite, dimension := range map[bbob.Suite]int{
		bbob.Boxed: 2, bbob.Noisy: 2, bbob.LargeScale: 2, bbob.MixedInteger: 5, bbob.Constrained: 2, bbob.Engineering: 4,
	} {
		b, serial, parallel := mustNew(t, Settings{
			Suite: suite, Functions: suite.Numbers()[:8], Dimensions: []int{dimension}, Instances: []int{1, 2}, Budget: 8,
			Algorithms: FromCatalog(catalog.New(), "sapeo"),
		}), t.TempDir(), t.TempDir()
		records, err := b.Run(t.Context(), serial, Options{Jobs: 1})
		require.NoError(t, err)
		_, err = b.Run(t.Context(), parallel, Options{Jobs: 8})
		require.NoError(t, err)
		assertFolderAgrees(t, b, serial, records)
		assert.Equal(t, contents(t, serial), contents(t, parallel), suite)
	}
}

// listener always asks for the origin, and passes on what it is told.
type listener func(algorithm.Trial)

func (listener) Ask() (algorithm.Request, error) { return algorithm.Request{X: []float64{0, 0}}, nil }
func (l listener) Tell(t algorithm.Trial) error  { l(t); return nil }

func TestNoiseFollowsTheSeedAndIsNotScored(t *testing.T) {
	hear := func(seed uint64) (heard []float64, log string) {
		b := mustNew(t, Settings{Suite: bbob.Noisy, Functions: []int{107}, Budget: 2, Seed: seed, Algorithms: []Algorithm{{
			Name: "a", New: func(problems.Task, uint64) (algorithm.Optimizer, error) {
				return listener(func(trial algorithm.Trial) { heard = append(heard, trial.Objectives...) }), nil
			},
		}}})
		result, err := b.Execute(t.Context(), b.Jobs()[0])
		require.NoError(t, err)
		return heard, result.Log.ByEvaluation
	}
	first, firstLog := hear(1)
	again, _ := hear(1)
	other, otherLog := hear(2)
	assert.Equal(t, first, again)
	assert.NotEqual(t, first[0], first[1])
	assert.NotEqual(t, first, other)
	assert.Equal(t, firstLog, otherLog)
}

func TestDesignsRunInTheirOwnDimensions(t *testing.T) {
	settings := Settings{Suite: bbob.Engineering, Instances: []int{1}, Algorithms: []Algorithm{{Name: "a", New: sampler}}}
	assert.Len(t, mustNew(t, settings).Jobs(), 16)
	settings.Dimensions = []int{2}
	assert.Equal(t, []int{1, 12}, mustNew(t, settings).Settings().Functions)
	settings.Functions = []int{2}
	_, err := New(settings)
	assert.ErrorContains(t, err, "(spring) has dimension 3, not 2")
}

func TestAnInterruptedBenchmarkContinues(t *testing.T) {
	b, whole, dir := mustNew(t, small(bbob.Biobjective)), t.TempDir(), t.TempDir()
	_, err := b.Run(t.Context(), whole, Options{})
	require.NoError(t, err)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	first, err := b.Run(ctx, dir, Options{Jobs: 1, Progress: func(done, _ int) {
		if done == 9 {
			cancel()
		}
	}})
	require.ErrorIs(t, err, context.Canceled)
	require.Len(t, first, 9)
	assertFolderAgrees(t, b, dir, first)

	torn := filepath.Join(dir, runsFolder, "a_x=1@"+first[0].job().Stem()+".json")
	require.NoError(t, os.Truncate(torn, 100))
	var executed atomic.Int32
	_, err = b.Run(t.Context(), dir, Options{Execute: func(ctx context.Context, job Job) (Result, error) {
		executed.Add(1)
		return b.Execute(ctx, job)
	}})
	require.NoError(t, err)
	assert.EqualValues(t, 24-9+1, executed.Load())
	assert.Equal(t, contents(t, whole), contents(t, dir))
}

func TestAFolderOfAnEarlierReleaseContinues(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/format1")))
	b := mustNew(t, Settings{Functions: []int{1}, Dimensions: []int{2}, Instances: []int{1, 2}, Budget: 3, Seed: 1, Algorithms: FromCatalog(catalog.New(), "random")})
	var executed []Job
	records, err := b.Run(t.Context(), dir, Options{Execute: func(ctx context.Context, job Job) (Result, error) {
		executed = append(executed, job)
		return b.Execute(ctx, job)
	}})
	require.NoError(t, err)
	assert.Equal(t, b.Jobs()[1:], executed)
	assertFolderAgrees(t, b, dir, records)
	assert.Contains(t, contents(t, dir)[settingsFile], `"v0.1.0 and `+moduleVersion()+`"`)
	assert.Equal(t, []string{"v0.1.0"}, OtherVersions(dir))
}

func TestOtherFoldersAreLeftAlone(t *testing.T) {
	b, dir := mustNew(t, small(bbob.Single)), t.TempDir()
	_, err := b.Run(t.Context(), dir, Options{Progress: func(done, _ int) {
		if done == 0 {
			_, err := b.Run(t.Context(), dir, Options{})
			assert.ErrorContains(t, err, "another benchmark is running")
		}
	}})
	require.NoError(t, err)

	before, other := contents(t, dir), small(bbob.Single)
	other.Seed, other.Budget = 2, 9
	_, err = mustNew(t, other).Run(t.Context(), dir, Options{})
	require.ErrorIs(t, err, ErrFolder)
	assert.ErrorContains(t, err, "budget 10, which can only grow; seed 0")
	assert.NotEqual(t, b.Fingerprint(), mustNew(t, other).Fingerprint())
	assert.Equal(t, before, contents(t, dir))

	require.NoError(t, os.Remove(filepath.Join(dir, settingsFile)))
	assert.ErrorIs(t, b.Check(dir), ErrFolder)
}

func TestRunsThatEndEarly(t *testing.T) {
	settings := small(bbob.Single,
		Algorithm{Name: "idle", New: fixed(algorithm.Request{Stop: algorithm.Converged}, nil)},
		Algorithm{Name: "broken", New: fixed(algorithm.Request{}, errors.New("out of ideas"))},
		Algorithm{Name: "short", New: fixed(algorithm.Request{X: []float64{1}}, nil)},
		Algorithm{Name: "oracle", Audit: func(truth *bbob.Problem, task problems.Task, _ uint64) (algorithm.Optimizer, func() (json.RawMessage, error), error) {
			f, _ := bbob.NewFunction(truth.ID.Function, truth.ID.Instance, truth.ID.Dimension)
			optimizer, err := fixed(algorithm.Request{X: f.Optimum()}, nil)(task, 0)
			return optimizer, func() (json.RawMessage, error) { return json.Marshal(f.Name()) }, err
		}},
	)
	settings.Functions, settings.Dimensions, settings.Instances = []int{1}, []int{2}, []int{1}
	b, dir := mustNew(t, settings), t.TempDir()
	for range 2 {
		records, err := b.Run(t.Context(), dir, Options{})
		require.ErrorContains(t, err, "2 of 4 runs failed, first broken on bbob_f001_i01_d02: out of ideas")
		assertFolderAgrees(t, b, dir, records)
		assert.Equal(t, algorithm.Converged, records[0].Stop)
		assert.Contains(t, records[2].Failure, "1 coordinates")
		assert.Equal(t, algorithm.TargetReached, records[3].Stop)
		assert.Equal(t, 1, records[3].Evaluations)
		assert.JSONEq(t, `"sphere"`, string(records[3].Extra))
	}
}

func TestAnAlgorithmRunsWhereItsObjectivesFit(t *testing.T) {
	scalar := Algorithm{Name: "scalar", New: func(task problems.Task, seed uint64) (algorithm.Optimizer, error) {
		if task.Objectives > 1 {
			return nil, fmt.Errorf("not for %d objectives", task.Objectives)
		}
		return sampler(task, seed)
	}}
	b := mustNew(t, small(bbob.Classic, scalar))
	assert.Len(t, b.Jobs(), 4)
	assert.Len(t, b.Skipped(), 2)
	_, err := New(small(bbob.Biobjective, scalar))
	assert.ErrorContains(t, err, "not for 2 objectives")
}

func TestBadSettings(t *testing.T) {
	for message, spoil := range map[string]func(*Settings){
		"unknown suite":          func(s *Settings) { s.Suite = "cec" },
		"functions are 1-24":     func(s *Settings) { s.Functions = []int{3, 25} },
		"no instance 0":          func(s *Settings) { s.Instances = []int{0, 1} },
		"budget must be":         func(s *Settings) { s.Budget = -1 },
		"bound must be":          func(s *Settings) { s.Bound = 1 },
		"at least one algorithm": func(s *Settings) { s.Algorithms = nil },
		"given twice":            func(s *Settings) { s.Algorithms[1] = s.Algorithms[0] },
		"letter or digit":        func(s *Settings) { s.Algorithms[0].Name = "=1+1" },
		"no New function":        func(s *Settings) { s.Algorithms[0].New = nil },
	} {
		settings := small(bbob.Single)
		spoil(&settings)
		_, err := New(settings)
		assert.ErrorContains(t, err, message)
	}
}

func TestOwnProblemsPassOnResidualsAndFailures(t *testing.T) {
	space := problems.Cube(2, -1, 1)
	broken := problems.New(problems.Task{Space: space, Objectives: 1}, func(context.Context, []float64) (problems.Outcome, error) {
		return problems.Outcome{}, errors.New("no licence")
	})
	fit := problems.Squares(space, 2, func(x []float64) []float64 { return []float64{x[0] - 3, x[1] - 4} })
	require.NoError(t, bbob.Register("own", bbob.Entry{Name: "fit", Problem: fit}, bbob.Entry{Name: "broken", Problem: broken}))
	var heard algorithm.Trial
	b, dir := mustNew(t, Settings{Suite: "own", Instances: []int{1}, Budget: 2, Algorithms: []Algorithm{{
		Name: "a", New: func(problems.Task, uint64) (algorithm.Optimizer, error) {
			return listener(func(trial algorithm.Trial) {
				if !trial.Failed() {
					heard = trial
				}
			}), nil
		},
	}}}), t.TempDir()
	_, err := b.Run(t.Context(), dir, Options{})
	assert.ErrorContains(t, err, "1 of 2 runs failed")
	assert.ErrorContains(t, err, "no licence")
	assert.Equal(t, [][]float64{{-3, -4}}, heard.Residuals)
	rows := rowsOf(t, dir)
	assert.Equal(t, []string{"delta", "25", ""}, []string{rows[0][8], rows[1][8], rows[2][8]})
}

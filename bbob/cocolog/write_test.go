package cocolog

import (
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/internal/reference"
)

func recorderFor(t *testing.T, id bbob.ID) *Recorder {
	problem, err := bbob.New(id)
	require.NoError(t, err)
	return NewRecorder(problem)
}

func filesIn(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = readText(os.DirFS(dir), name)
		}
		return err
	}))
	return files
}

func TestLogsMatchCOCO(t *testing.T) {
	for _, suite := range []bbob.Suite{bbob.Single, bbob.Biobjective, bbob.Noisy, bbob.Constrained} {
		var recorder *Recorder
		var logs []Log
		for _, row := range reference.Table(t, "coco", "sample-logs", string(suite)+"-points.csv") {
			if row.Int("evaluation") == 1 {
				recorder = recorderFor(t, bbob.ID{Suite: suite, Function: row.Int("function"), Instance: row.Int("instance"), Dimension: row.Int("dimension")})
				logs = append(logs, Log{})
			}
			values := row.Floats("f", "f1", "f2", "g")
			switch suite {
			case bbob.Noisy:
				values = row.Floats("noise_free")
			case bbob.Constrained: // The sample calls the constraints at will, and Observe adds one call.
				recorder.constraintCalls = row.Int("constraint_calls") - 1
			}
			recorder.Observe(row.Floats("x"), values)
			logs[len(logs)-1] = recorder.Log()
		}
		dir := t.TempDir()
		require.NoError(t, Write(dir, "SAMPLE", "fixed list of points", logs))

		want, got := filesIn(t, reference.Path(t, "coco", "sample-logs", string(suite))), filesIn(t, dir)
		require.Len(t, got, len(want))
		for name := range want {
			if strings.HasSuffix(name, "_hyp.dat") || strings.HasSuffix(name, "_hyp.tdat") {
				assertSameUpToRounding(t, want[name], got[name], name)
			} else {
				assert.Equal(t, want[name], got[name], name)
			}
		}
	}
}

func assertSameUpToRounding(t *testing.T, want, got, name string) {
	split := func(text string) []string { return strings.Split(strings.ReplaceAll(text, "\n", "\t\n\t"), "\t") }
	wantCells, gotCells := split(want), split(got)
	require.Len(t, gotCells, len(wantCells), name)
	for i, cell := range wantCells {
		if cell != gotCells[i] {
			a, err := strconv.ParseFloat(cell, 64)
			require.NoError(t, err, "%s: got %q", name, gotCells[i])
			b, err := strconv.ParseFloat(gotCells[i], 64)
			require.NoError(t, err, name)
			assert.InDelta(t, a, b, 1e-11*max(1, math.Abs(a)), name)
		}
	}
}

// search records a random walk that only accepts non-dominated points.
func search(recorder *Recorder, evaluations int) (measured archive.Archive) {
	random := rand.New(rand.NewPCG(1, 2))
	x := make([]float64, recorder.problem.ID.Dimension)
	for range evaluations {
		step := math.Pow(10, -5*random.Float64())
		for k := range x {
			x[k] += step * random.NormFloat64()
		}
		values := recorder.problem.Values(nil, x)
		recorder.Observe(x, values)
		measured.Add(archive.Entry{X: append([]float64(nil), x...), Objectives: values})
		front := measured.Front()
		copy(x, measured.At(front[random.IntN(len(front))]).X)
	}
	return measured
}

func TestReadGivesBackWhatWasScored(t *testing.T) {
	for _, suite := range []bbob.Suite{bbob.Single, bbob.Biobjective, bbob.BiobjectiveExtended} {
		id := bbob.ID{Suite: suite, Function: 1, Instance: 2, Dimension: 3}
		recorder, dir := recorderFor(t, id), t.TempDir()
		measured := search(recorder, 1500)
		empty := recorderFor(t, bbob.ID{Suite: suite, Function: 1, Instance: 1, Dimension: 3})
		require.NoError(t, Write(dir, "es:a=1,indicator='x.dat'", "two\nlines", []Log{empty.Log(), recorder.Log()}))

		runs, err := Read(dir)
		require.NoError(t, err)
		require.Len(t, runs, 1)
		assert.Equal(t, id, runs[0].ID)
		assert.Equal(t, "es:a=1,Indicator=_x.dat_", runs[0].Algorithm)
		assert.Equal(t, "two lines", runs[0].Comment)
		assert.Equal(t, 1500, runs[0].Evaluations)
		assert.Positive(t, recorder.Scorer().Hits()[10])
		assert.Equal(t, recorder.Scorer().Hits(), runs[0].Hits(bbob.Targets(id.Objectives())))

		front, err := ReadFront(dir, id)
		if suite == bbob.Single {
			require.ErrorIs(t, err, os.ErrNotExist)
			continue
		}
		require.NoError(t, err)
		require.Len(t, front, len(measured.Front()))
		assert.InEpsilonSlice(t, measured.At(measured.Front()[0]).Objectives, front[0], 1e-14)
	}
}

func TestValuesThatAreNotFiniteStillLoad(t *testing.T) {
	for _, suite := range []bbob.Suite{bbob.Single, bbob.Biobjective} {
		recorder, dir := recorderFor(t, bbob.ID{Suite: suite, Function: 1, Instance: 1, Dimension: 2}), t.TempDir()
		for _, x := range [][]float64{{math.NaN(), 0}, {math.Inf(1), 0}, {0, 0}} {
			recorder.Observe(x, recorder.problem.Values(nil, x))
		}
		require.NoError(t, Write(dir, "a", "", []Log{recorder.Log()}))
		runs, err := Read(dir)
		require.NoError(t, err)
		assert.Equal(t, Point{1, 3e21}, runs[0].Trace[0])
		assert.Equal(t, []int{3}, runs[0].Hits([]float64{100}))
	}
}

func TestConstraintsAreLoggedAsDigits(t *testing.T) {
	recorder := recorderFor(t, bbob.ID{Suite: bbob.Constrained, Function: 2, Instance: 1, Dimension: 2})
	recorder.Observe([]float64{1, 2}, []float64{-3000, 0, 5e-7, 2})
	assert.Equal(t, "1 1 +2.000000500e+00 -3.000000000e+03 029 +1.0000e+00 +2.0000e+00\n", recorder.Log().ByTarget)
}

func TestEveryTargetCrossedIsLogged(t *testing.T) {
	for _, objectives := range []int{1, 2} {
		trigger := newTargetTrigger()
		for _, target := range bbob.Targets(objectives) {
			trigger.fires(target + 1e-9*math.Abs(target) + 1e-300)
			assert.True(t, trigger.fires(target-1e-9*math.Abs(target)), "target %g", target)
		}
	}
}

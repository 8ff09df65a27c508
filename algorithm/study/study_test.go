package study

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/archive/journal"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/program"
)

// simulator returns the outputs at x, or nil for a crash.
type simulator func(ctx context.Context, x []float64) []float64

func beamOutputs(_ context.Context, x []float64) []float64 {
	return []float64{x[0] * x[1] * (3 - x[2]), 400 * (1 + x[2]) / (x[0] * math.Sqrt(x[1]))}
}

func open(t testing.TB, d *Definition) *Study {
	t.Helper()
	s, err := Open(d)
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// drive runs and closes a study, and returns the IDs that were evaluated.
func drive(ctx context.Context, s *Study, simulate simulator) (ids []int, err error) {
	var mu sync.Mutex
	task := s.Task()
	err = s.Run(ctx, problems.New(task, func(ctx context.Context, x []float64) (problems.Outcome, error) {
		mu.Lock()
		ids = append(ids, program.ID(ctx))
		mu.Unlock()
		outputs := simulate(ctx, x)
		if outputs == nil {
			return problems.Outcome{}, errors.New("exit status 1\nstderr: mesh broke")
		}
		return problems.Outcome{Objectives: outputs[:task.Objectives], Constraints: outputs[task.Objectives:]}, nil
	}), RunSettings{})
	return ids, errors.Join(err, s.Close())
}

// finish runs a study to its end, and reads it back from the disk.
func finish(t testing.TB, d *Definition, simulate simulator) (h *History, calls int) {
	t.Helper()
	ids, err := drive(t.Context(), open(t, d), simulate)
	require.NoError(t, err)
	h, err = Read(d)
	require.NoError(t, err)
	return h, len(ids)
}

func points(evaluations []Evaluation) (xs [][]float64) {
	for _, e := range evaluations {
		xs = append(xs, e.X)
	}
	return xs
}

func restarts(t *testing.T, d *Definition) (reasons []string) {
	t.Helper()
	records, err := journal.Read(d.JournalPath())
	require.NoError(t, err)
	for _, record := range records {
		if record.Kind == journal.Restart {
			reasons = append(reasons, record.Reason)
		}
	}
	return reasons
}

func stopOf(h *History) algorithm.Reason { reason, _ := h.Stop(); return reason }

func TestBrokenRunEqualsUnbrokenOne(t *testing.T) {
	for _, edit := range [][]string{
		{"20", "60"},
		{"20", "60\nalgorithm = 'cmaes'"},
		{"20", "60\nnoisy = true"},
		{"20", "60", "[[constraint]]", "[[objective]]", "max = 250", ""},
	} {
		whole, _ := finish(t, define(t, t.TempDir(), beam, edit...), beamOutputs)

		d := define(t, t.TempDir(), beam, edit...)
		d.Budget = 40
		ctx, interrupt := context.WithCancel(t.Context())
		_, err := drive(ctx, open(t, d), func(ctx context.Context, x []float64) []float64 {
			if program.ID(ctx) == 24 {
				interrupt()
				return nil
			}
			return beamOutputs(ctx, x)
		})
		require.ErrorIs(t, err, context.Canceled)
		d.Budget = 60
		ids, err := drive(t.Context(), open(t, d), beamOutputs)
		require.NoError(t, err)

		assert.Len(t, ids, 37)
		assert.Equal(t, 24, ids[0], "the pending point is issued again under its ID")
		broken, calls := finish(t, d, beamOutputs)
		assert.Zero(t, calls)
		assert.Equal(t, points(whole.Evaluations), points(broken.Evaluations), edit)
		assert.Empty(t, restarts(t, d))
	}
}

func TestParallelRunIsReplayedExactly(t *testing.T) {
	folder := t.TempDir()
	h, calls := finish(t, define(t, folder, beam, "20", "5\nworkers = 4\nalgorithm = 'cmaes'"), beamOutputs)
	assert.Equal(t, 5, calls)
	assert.Equal(t, algorithm.BudgetSpent, stopOf(h))

	d := define(t, t.TempDir(), beam, "20", "30\nworkers = 4")
	finish(t, d, beamOutputs)
	d.Budget = 50
	_, calls = finish(t, d, beamOutputs)
	assert.Equal(t, 20, calls)
	assert.Empty(t, restarts(t, d))
}

func TestDivergedReplayBecomesAWarmStart(t *testing.T) {
	d := define(t, t.TempDir(), beam)
	before, _ := finish(t, d, beamOutputs)
	text, err := os.ReadFile(d.JournalPath())
	require.NoError(t, err)
	// As if another release had asked for other points.
	require.NoError(t, os.WriteFile(d.JournalPath(), []byte(strings.Replace(string(text), `"seed":1`, `"seed":2`, 1)), 0o600))

	for d.Seed = 2; d.Budget < 30; {
		d.Budget += 5
		h, calls := finish(t, d, beamOutputs)
		assert.Equal(t, 5, calls)
		assert.Equal(t, before.Evaluations, h.Evaluations[:20])
	}
	assert.Equal(t, []string{"the replay diverged"}, restarts(t, d), "the warm start itself is replayed")
}

func TestCostlyStudyReplaysLess(t *testing.T) {
	d := define(t, t.TempDir(), plane)
	for i := range 50 {
		d.Constraints = append(d.Constraints, Constraint{Name: fmt.Sprint("c", i), Max: new(1.0)})
	}
	h, err := Read(d)
	require.NoError(t, err)
	assert.InDelta(t, 400, h.longestReplay(), 200)
}

func TestLongStudyResumesByAWarmStart(t *testing.T) {
	d := define(t, t.TempDir(), plane, "80", "9000\nalgorithm = 'random'")
	s := open(t, d)
	var records []journal.Record
	for id := 1; id <= maxReplay+1; id++ {
		e := Evaluation{ID: id, Variables: s.domain.inputs([]float64{1 / float64(id), 0}), Outputs: []float64{1}}
		records = append(records, newRecord(journal.Ask, id, e.Variables), s.resultRecord(e))
	}
	require.NoError(t, errors.Join(s.record(records...), s.Close()))
	assert.Equal(t, maxReplay+2, ask(t, d).ID)
	assert.Equal(t, []string{"the replay would be long"}, restarts(t, d))
}

func TestEditsThatWouldMisreadResultsAreRefused(t *testing.T) {
	folder := t.TempDir()
	d := define(t, folder, beam, "20", "6", `, "--width", "{width}"`, "")
	finish(t, d, beamOutputs)
	before, err := os.ReadFile(d.JournalPath())
	require.NoError(t, err)
	for reason, edit := range map[string][]string{
		`line 11: variable "plies" is new or renamed`: {`"layers"`, `"plies"`},
		`variable "material" is gone`:                 {"[[variable]]\nname = \"material\"\nvalues = [\"steel\", \"aluminium\"]", ""},
		"between numbers and categories":              {`values = ["steel", "aluminium"]`, "min = 0\nmax = 1"},
		`output "strain" is new`:                      {`"stress"`, `"strain"`},
		"were in the order mass, stress":              {`"stress"`, `'mass'`, `"mass"`, `"stress"`},
	} {
		edited := define(t, folder, beam, edit...)
		_, err := Open(edited)
		require.ErrorContains(t, err, reason)
		_, err = Read(edited)
		require.ErrorAs(t, err, new(InputError))
	}
	after, err := os.ReadFile(d.JournalPath())
	require.NoError(t, err)
	assert.Equal(t, before, after)
}

func TestOtherEditsKeepWhatWasMeasured(t *testing.T) {
	folder := t.TempDir()
	first, _ := finish(t, define(t, folder, beam), beamOutputs)

	narrow, calls := finish(t, define(t, folder, beam, "20", "30", "max = 10", "max = 0.5", "250", "2000"), beamOutputs)
	assert.Equal(t, 10, calls)
	assert.Contains(t, strings.Join(narrow.Notes, ""), "outside the study")
	assert.LessOrEqual(t, narrow.Best()[0].X[0], 0.5)

	wide, calls := finish(t, define(t, folder, beam, "20", "35", "max = 10", "max = 20", `"min"`, `"max"`), beamOutputs)
	assert.Equal(t, 5, calls)
	assert.Equal(t, first.Evaluations, wide.Evaluations[:20])
	for _, e := range wide.Evaluations {
		assert.False(t, wide.Feasible(e) && e.Outputs[0] > wide.Best()[0].Outputs[0], "the goal is now to maximise")
	}

	reordered, err := Read(define(t, folder, beam, `"steel", "aluminium"`, `"oak", "aluminium", "steel"`))
	require.NoError(t, err)
	for i, e := range first.Evaluations {
		assert.Equal(t, 2-e.X[2], reordered.Evaluations[i].X[2])
	}
}

const plane = `budget = 80
variable = [{name = "x", min = -10, max = 10}, {name = "y", min = -10, max = 10}]
objective = [{name = "f"}]
`

func bowl(_ context.Context, x []float64) []float64 {
	return []float64{(x[0]-3)*(x[0]-3) + (x[1]+2)*(x[1]+2)}
}

func TestSearchLeavesAHalfThatFails(t *testing.T) {
	for _, bad := range [][]float64{nil, {math.NaN()}, {math.Inf(-1)}, {1e50}} {
		h, _ := finish(t, define(t, t.TempDir(), plane, "80", "120"), func(ctx context.Context, x []float64) []float64 {
			if x[0] < 0.5 {
				return bad
			}
			return bowl(ctx, x)
		})
		assert.Less(t, h.Best()[0].Outputs[0], 1e-4, bad)
		assert.Equal(t, bad == nil || bad[0] != 1e50, h.Failures() > 0, bad)
	}
}

func TestRunStopsWhenTheFirstSeveralFail(t *testing.T) {
	d := define(t, t.TempDir(), plane)
	ids, err := drive(t.Context(), open(t, d), func(context.Context, []float64) []float64 { return nil })
	require.ErrorIs(t, err, ErrFailing)
	assert.ErrorContains(t, err, "mesh broke")
	assert.Len(t, ids, patience)

	s := open(t, d)
	assert.Equal(t, algorithm.Failed, stopOf(s.History))
	count, err := s.RetryFailed()
	require.NoError(t, errors.Join(err, s.Close()))
	assert.Equal(t, patience, count)
	h, _ := finish(t, d, bowl)
	assert.Equal(t, points(h.Evaluations[:patience]), points(h.Evaluations[patience:2*patience]))
	assert.Len(t, h.Evaluations, d.Budget)
}

func TestBrokenProgramDoesNotBurnTheBudgetOfAResumedStudy(t *testing.T) {
	folder := t.TempDir()
	finish(t, define(t, folder, plane, "80", "5"), bowl)
	ids, err := drive(t.Context(), open(t, define(t, folder, plane)), func(context.Context, []float64) []float64 { return nil })
	require.ErrorIs(t, err, ErrFailing)
	assert.Len(t, ids, patience)
}

func TestRunStopsWhenAWorkingProgramBreaks(t *testing.T) {
	d := define(t, t.TempDir(), plane, "80", "200")
	ids, err := drive(t.Context(), open(t, d), func(ctx context.Context, x []float64) []float64 {
		if id := program.ID(ctx); id > 20 || id == 5 || id == 6 {
			return nil
		}
		return bowl(ctx, x)
	})
	require.ErrorIs(t, err, ErrFailing)
	assert.ErrorContains(t, err, "34 in a row")
	assert.ErrorContains(t, err, "mesh broke")
	assert.Len(t, ids, 20+laterPatience+2*2)

	h, _ := finish(t, d, bowl)
	assert.Len(t, h.Evaluations, 200)
}

func TestQuickFailuresDoNotOutvoteASlowSuccess(t *testing.T) {
	enough := make(chan struct{})
	h, _ := finish(t, define(t, t.TempDir(), plane, "80", "20\nworkers = 2"), func(ctx context.Context, x []float64) []float64 {
		switch id := program.ID(ctx); {
		case id == 1:
			<-enough
		case id == patience+1:
			close(enough)
			fallthrough
		case id <= patience:
			return nil
		}
		return bowl(ctx, x)
	})
	assert.Len(t, h.Evaluations, 20)
}

func TestSmallSpaceIsPaidForOnce(t *testing.T) {
	text := strings.ReplaceAll(plane, "min = -10, max = 10", "type = 'int', min = 0, max = 2")
	h, calls := finish(t, define(t, t.TempDir(), text, "80", "50\nworkers = 4"), bowl)
	assert.Equal(t, 9, calls)
	assert.Equal(t, algorithm.Exhausted, stopOf(h))
	assert.Equal(t, []float64{2, 0}, h.Best()[0].X, "the optimum is in a corner")

	_, calls = finish(t, define(t, t.TempDir(), text, "80", "20\nworkers = 4\nnoisy = true"), bowl)
	assert.Equal(t, 20, calls)
}

func TestBestIsFeasibleOrAbsent(t *testing.T) {
	text := "budget = 40\nvariable = [{name = 'x', min = 0, max = 17}]\nobjective = [{name = 'f'}]\nconstraint = [{name = 'g', min = 5}]"
	identity := func(_ context.Context, x []float64) []float64 { return []float64{x[0], x[0]} }
	h, _ := finish(t, define(t, t.TempDir(), text), identity)
	assert.GreaterOrEqual(t, h.Best()[0].X[0], 5.0)
	assert.Less(t, h.Best()[0].X[0], 5.1)

	h, _ = finish(t, define(t, t.TempDir(), text, "min = 5", "min = 50, max = 60"), identity)
	assert.Empty(t, h.Best())
}

func TestConstantObjectiveEndsWithAReason(t *testing.T) {
	h, _ := finish(t, define(t, t.TempDir(), plane, "80", "30"), func(context.Context, []float64) []float64 { return []float64{7} })
	assert.Equal(t, algorithm.BudgetSpent, stopOf(h))
	assert.Len(t, h.Best(), 1)
}

func TestStudyHasOneRunAtATime(t *testing.T) {
	d := define(t, t.TempDir(), plane)
	s, err := OpenWith(d, Options{Run: true})
	require.NoError(t, err)
	_, err = drive(t.Context(), open(t, d), bowl)
	require.ErrorIs(t, err, journal.ErrLocked)
	h, err := Read(d)
	require.NoError(t, err)
	assert.Equal(t, Running, stopOf(h))

	require.NoError(t, s.Close())
	assert.Equal(t, s.Identity(), open(t, d).Identity())
	assert.NotEqual(t, s.Identity(), open(t, define(t, t.TempDir(), plane)).Identity())
}

// The fixture was written by the first release. It must never be written again.
func TestJournalOfFormat1StillResumes(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS("testdata/format1")))
	d, err := Load(filepath.Join(folder, "beam.toml"))
	require.NoError(t, err)
	h, err := Read(d)
	require.NoError(t, err)
	require.Len(t, h.Evaluations, 14)
	require.Len(t, h.Pending(), 1)
	assert.Equal(t, "the sample cracked", h.Evaluations[1].Error)
	assert.True(t, h.Evaluations[1].Retried)
	for _, e := range h.Evaluations[2:] {
		assert.InEpsilonSlice(t, beamOutputs(t.Context(), e.X), e.Outputs, 1e-12)
	}

	resumed, calls := finish(t, d, beamOutputs)
	assert.Equal(t, d.Budget-14, calls)
	assert.Equal(t, points(slices.Concat(h.Evaluations, h.Pending())), points(resumed.Evaluations[:15]))
}

package study

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/archive/journal"
	"github.com/sapeo-go/sapeo/problems"
)

func TestStudyInMemoryAsksTheSameAndWritesNothing(t *testing.T) {
	whole, _ := finish(t, define(t, t.TempDir(), beam), beamOutputs)
	d, folder := define(t, t.TempDir(), beam), t.TempDir()
	d.Path = filepath.Join(folder, "study.toml")
	s, err := OpenWith(d, Options{InMemory: true})
	require.NoError(t, err)
	_, err = drive(t.Context(), s, beamOutputs)
	require.NoError(t, err)
	assert.Equal(t, points(whole.Evaluations), points(s.Evaluations))
	files, _ := os.ReadDir(folder)
	assert.Empty(t, files)
}

func TestReleasedStudyLetsOthersRunAndGoesOn(t *testing.T) {
	whole, _ := finish(t, define(t, t.TempDir(), plane, "80", "30"), bowl)
	folder := t.TempDir()
	s := open(t, define(t, folder, plane, "80", "10"))
	problem := problems.Scalar(s.Task().Space, func(x []float64) float64 { return bowl(t.Context(), x)[0] })
	require.NoError(t, s.Run(t.Context(), problem, RunSettings{}))
	_, err := OpenWith(s.Definition, Options{Run: true})
	require.ErrorIs(t, err, journal.ErrLocked)

	require.NoError(t, s.Release())
	assert.Equal(t, algorithm.BudgetSpent, stopOf(read(t, s.Definition)))
	other := open(t, define(t, folder, plane, "80", "20"))
	_, err = drive(t.Context(), other, bowl)
	require.NoError(t, err)
	require.NoError(t, s.Refresh())
	assert.Len(t, s.Evaluations, 20)

	assert.ErrorContains(t, s.Resize(30, -1), "workers cannot be -1")
	require.NoError(t, s.Resize(30, 1))
	_, err = drive(t.Context(), s, bowl)
	require.NoError(t, err)
	assert.Equal(t, points(whole.Evaluations), points(s.Evaluations))
}

func TestDraftIsReadBackAndSparesAPersonsFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "study.toml")
	draft, err := Define(path, []byte(`{"seed": 9007199254740993, "budget": null, "rules": ["x > 1e-300"],
		"variable": [{"name": "x", "min": 1e-300, "max": 1e300}, {"name": "a'\"\n", "values": [1, 2.0, "3", true]}],
		"objective": [{"name": "f", "goal": "max"}]}`))
	require.NoError(t, err)
	require.NoError(t, draft.Save())
	require.NoError(t, draft.Save())
	loaded, err := Load(path)
	require.NoError(t, err)
	loaded.positions = positions{}
	assert.Equal(t, draft.Definition, loaded)
	assert.EqualValues(t, 9007199254740993, loaded.Seed)

	require.NoError(t, os.WriteFile(path, append(draft.text, "# mine\n"...), 0o666))
	assert.ErrorContains(t, draft.Save(), "edited by hand")
	_, err = Define(path, []byte(`{"variable": [{"name": "x", "values": [null]}]}`))
	assert.ErrorContains(t, err, "values cannot hold null")
}

package bench

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/bbob"
)

// A damaged folder is refused, or the benchmark completes in it.
func FuzzFolder(f *testing.F) {
	settings := small(bbob.Single, Algorithm{Name: "a", New: sampler})
	settings.Functions, settings.Dimensions, settings.Instances = []int{1}, []int{2}, []int{1}
	b, err := New(settings)
	require.NoError(f, err)
	sound := f.TempDir()
	_, err = b.Run(f.Context(), sound, Options{Jobs: 1})
	require.NoError(f, err)
	runs, err := filepath.Glob(filepath.Join(sound, runsFolder, "*.json"))
	require.NoError(f, err)
	manifest, err := os.ReadFile(filepath.Join(sound, settingsFile))
	require.NoError(f, err)
	run, err := os.ReadFile(runs[0])
	require.NoError(f, err)
	f.Add(manifest, run)
	f.Fuzz(func(t *testing.T, manifest, run []byte) {
		dir := t.TempDir()
		require.NoError(t, os.Mkdir(filepath.Join(dir, runsFolder), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, settingsFile), manifest, 0o600))
		require.NoError(t, os.WriteFile(filepath.Join(dir, runsFolder, filepath.Base(runs[0])), run, 0o600))
		records, err := b.Run(t.Context(), dir, Options{Jobs: 1})
		if err != nil {
			require.ErrorIs(t, err, ErrFolder)
			return
		}
		require.Len(t, records, 1)
	})
}

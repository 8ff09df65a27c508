package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/internal/reference"
)

func TestTuningExampleRuns(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil || testing.Short() {
		t.Skip("needs python3 on the PATH, and no -short")
	}
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Join(reference.Root(t), "examples", "tuning"))))
	run := func(program string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir = dir
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
	assert.Regexp(t, `"speedup": \d`, run("sapeo", "run", "--budget", "1", "--fresh", "--json"))
	// These are the defaults.
	assert.Contains(t, run("python3", "score.py", "0.2", "0.2", "--confirm"), "1.00, with the 95 % interval 1.00 to 1.00")
}

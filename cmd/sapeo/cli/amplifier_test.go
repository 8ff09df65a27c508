package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/internal/reference"
)

func TestAmplifierExampleIsSized(t *testing.T) {
	if _, err := exec.LookPath("ngspice"); err != nil || testing.Short() {
		t.Skip("needs ngspice on the PATH, and no -short")
	}
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Join(reference.Root(t), "examples", "amplifier"))))
	path := filepath.Join(dir, "study.toml")
	output, err := exec.CommandContext(t.Context(), "sapeo", "run", path, "--fresh").CombinedOutput()
	require.NoError(t, err, "%s", output)

	definition, err := study.Load(path)
	require.NoError(t, err)
	h, err := study.Read(definition)
	require.NoError(t, err)
	require.Len(t, h.Best(), 1, "%s", output)
	// The bandwidth allows about 5 kΩ, across which 4 V must drop: 0.8 mA, or 10 mW.
	assert.InDelta(t, 10, h.Best()[0].Outputs[0], 1.5)
}

package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/internal/reference"
)

// The sapeo commands in the sh blocks of each page run in order, in an empty folder.
func TestManualCommandsRun(t *testing.T) {
	if testing.Short() {
		t.Skip("runs benchmarks")
	}
	scripts := t.TempDir()
	for _, page := range []string{"README.md", "docs/benchmarking.md", "docs/algorithms.md"} {
		text, err := os.ReadFile(filepath.Join(reference.Root(t), page))
		require.NoError(t, err)
		var script strings.Builder
		for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
			for line := range strings.Lines(strings.ReplaceAll(block[1], "\\\n", "")) {
				if strings.HasPrefix(line, "sapeo ") {
					command, file, redirected := strings.Cut(line, " > ")
					if script.WriteString("exec " + command); redirected {
						script.WriteString("\ncp stdout " + file)
					}
				}
			}
		}
		require.NotEmpty(t, script.String(), page)
		require.NoError(t, os.WriteFile(filepath.Join(scripts, filepath.Base(page)+".txtar"), []byte(script.String()), 0o666))
	}
	testscript.Run(t, testscript.Params{Dir: scripts})
}

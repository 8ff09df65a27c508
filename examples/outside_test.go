package examples_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/internal/reference"
)

func readFile(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

// The programs are copied into a module of their own, which cannot reach our internal packages.
func TestProgramsRunInAnotherModule(t *testing.T) {
	if testing.Short() {
		t.Skip("builds programs")
	}
	const module = "github.com/sapeo-go/sapeo"
	root, dir := reference.Root(t), t.TempDir()
	goMod := strings.Replace(readFile(t, filepath.Join(root, "go.mod")), module, "example.com/outside", 1) +
		"\nrequire " + module + " v0.0.0\nreplace " + module + " => " + strconv.Quote(root) + "\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte(goMod), 0o666))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.sum"), []byte(readFile(t, filepath.Join(root, "go.sum"))), 0o666))

	for program, want := range map[string]string{
		"minimize": `f\(\[1\.000 1\.000\]\)`,
		"relation": `(?m)^cmaes:chain=margin\+f +cmaes +2 .* ([2-9]|\d\d+)\.\d\d$`,
		"host":     `(?m)^de:chain=u\+f +cmaes +2 `,
	} {
		require.NoError(t, os.CopyFS(filepath.Join(dir, program), os.DirFS(program)))
		run := exec.CommandContext(t.Context(), "go", "run", "./"+program)
		run.Dir, run.Env = dir, append(os.Environ(), "GOWORK=off")
		output, err := run.CombinedOutput()
		require.NoError(t, err, "%s", output)
		assert.Regexp(t, want, string(output))
	}
	reports, err := filepath.Glob(filepath.Join(dir, "*", "report.html"))
	require.NoError(t, err)
	assert.Len(t, reports, 2)
}

// Each Go block in these pages must be an excerpt of an example that the tests run.
func TestManualShowsCodeThatRuns(t *testing.T) {
	root := reference.Root(t)
	squeeze := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	var examples strings.Builder
	for _, pattern := range []string{"examples/*/main.go", "examples/library_test.go", "*/example_test.go", "*/*/example_test.go"} {
		paths, err := fs.Glob(os.DirFS(root), pattern)
		require.NoError(t, err)
		for _, path := range paths {
			examples.WriteString(squeeze(readFile(t, filepath.Join(root, path))))
		}
	}
	for _, page := range []string{"README.md", "docs/library.md"} {
		blocks := regexp.MustCompile("(?s)```go\\s(.*?)```").FindAllStringSubmatch(readFile(t, filepath.Join(root, page)), -1)
		assert.NotEmpty(t, blocks, page)
		for _, block := range blocks {
			if !strings.Contains(examples.String(), squeeze(block[1])) {
				t.Errorf("%s shows code that is in no example:\n%s", page, block[1])
			}
		}
	}
}

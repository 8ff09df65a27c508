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

	for _, program := range []string{"minimize", "relation", "host", "parts"} {
		require.NoError(t, os.CopyFS(filepath.Join(dir, program), os.DirFS(program)))
	}
	run := func(words ...string) string {
		cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOWORK=off")
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%v: %s", words, output)
		return string(output)
	}
	run("go", "build", "-ldflags=-s -w", "-o", "bin/", "./...")
	assert.Regexp(t, `f\(\[1\.000 1\.000\]\)`, run("bin/minimize"))
	assert.Regexp(t, `(?m)^de:chain=u\+f +cmaes +2 `, run("bin/host"))
	assert.FileExists(t, filepath.Join(dir, "sapeo-results", "report.html"))
	assert.Regexp(t, `(?m)^host +\d+ .*\n^mirror +\d+ `, run("bin/parts"))

	// The manual's commands lead from the relation to a paper.
	var output strings.Builder
	manual := strings.ReplaceAll(readFile(t, filepath.Join(root, "docs", "extending.md")), "\\\n", "")
	for _, line := range regexp.MustCompile(`(?m)^go run \. (.*)`).FindAllStringSubmatch(manual, -1) {
		output.WriteString(run(strings.Fields("bin/relation " + line[1])...))
	}
	assert.Regexp(t, `(?m)^margin, deviations=0.1 .*\n^margin, deviations=0.5 .*\n^margin, deviations=2 `, output.String())
	assert.Contains(t, output.String(), "already holds 40 of the 80 runs")
	assert.Contains(t, output.String(), "No optimum is known for functions 2")
	for _, suite := range []string{"bbob", "mine"} {
		table := readFile(t, filepath.Join(dir, "paper", "tables", suite+"-speed-up.tex"))
		assert.Regexp(t, `(?s)\\begin\{tabular\}.*\nMargin & cmaes & 2 & .*\\end\{tabular\}`, table)
		assert.Regexp(t, "^%PDF-", readFile(t, filepath.Join(dir, "paper", "figures", suite+"-ecdf.pdf")))
	}
}

// Each Go block in these pages must be an excerpt of an example that the tests run.
func TestManualShowsCodeThatRuns(t *testing.T) {
	root := reference.Root(t)
	squeeze := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	var examples strings.Builder
	for _, pattern := range []string{"examples/*/main.go", "examples/library_test.go", "*/example_test.go", "*/*/example_test.go", "algorithm/sapeo/*_test.go"} {
		paths, err := fs.Glob(os.DirFS(root), pattern)
		require.NoError(t, err)
		for _, path := range paths {
			examples.WriteString(squeeze(readFile(t, filepath.Join(root, path))))
		}
	}
	for _, page := range []string{"docs/library.md", "docs/extending.md"} {
		blocks := regexp.MustCompile("(?s)```go\\s(.*?)```").FindAllStringSubmatch(readFile(t, filepath.Join(root, page)), -1)
		assert.NotEmpty(t, blocks, page)
		for _, block := range blocks {
			if !strings.Contains(examples.String(), squeeze(block[1])) {
				t.Errorf("%s shows code that is in no example:\n%s", page, block[1])
			}
		}
	}
}

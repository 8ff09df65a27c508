//go:build unix

package program

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/problems"
)

func TestTemplatesKeepTextAsText(t *testing.T) {
	const odd = `$1 \0 {gap} & "x"`
	task := problems.Task{Objectives: 1, Space: problems.Space{{Name: "gap", Max: 1}, {Name: "kind", Kind: problems.Categorical, Values: []string{odd}}}}
	home := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(home, "solve"), []byte("#!/bin/sh\ncat \"$1\" \"$2\" > out; : > \"$1\""), 0o777))
	require.NoError(t, os.WriteFile(filepath.Join(home, "mesh"), []byte("{gap}\n"), 0o666))
	require.NoError(t, os.WriteFile(filepath.Join(home, "shared"), []byte("7\n"), 0o666))
	p, err := New(task, Config{
		Folder: home, Scratch: t.TempDir(), Command: []string{"./solve", "mesh", "{study}/shared"}, Sources: []Source{{File: "out"}},
		Templates: []Template{{Name: "in/deck", Text: "\xb5 {\"a\": {gap}}\r\n{{gap}} {other} {2*gap}\r\n{kind}\r\n--api-key sk-123456 {gap}"}},
	})
	require.NoError(t, err)
	defer p.Close()

	var trace Trace
	outcome, err := p.Evaluate(WithTrace(t.Context(), &trace), []float64{0.25, 0})
	require.NoError(t, err)
	assert.Equal(t, []float64{7}, outcome.Objectives)
	for path, want := range map[string]string{
		filepath.Join(trace.Folder, "in/deck"): "\xb5 {\"a\": 0.25}\r\n{gap} {other} {2*gap}\r\n" + odd + "\r\n--api-key sk-123456 0.25",
		filepath.Join(trace.Folder, "out"):     "{gap}\n7\n",
		filepath.Join(home, "mesh"):            "{gap}\n",
	} {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, want, string(text))
	}
	assert.Equal(t, []Excerpt{{File: "in/deck", Line: 3, Text: odd}, {File: "in/deck", Line: 4, Text: "--api-key *** 0.25"}}, trace.Filled[2:])
}

func TestAnOldOutputIsNoResult(t *testing.T) {
	home := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(home, "out.log"), []byte("1\n"), 0o666))
	p, err := New(line, Config{Folder: home, Scratch: t.TempDir(), Command: []string{"true", "out.log"}, Sources: []Source{{File: "out.log"}}})
	require.NoError(t, err)
	defer p.Close()
	_, err = p.Evaluate(t.Context(), []float64{1})
	assert.ErrorContains(t, err, "wrote no file out.log")
}

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		printed, pattern, fault string
		want                    []float64
	}{
		{printed: `f = 1\nf = 2.5D1\r\ndone`, pattern: `^f = (.*)$`, want: []float64{25}},
		{printed: `  \033[1mf\033[0m:\n -3,\n`, pattern: `^ +f:\s+(\S+)`, want: []float64{-3}},
		{printed: `f 1.5`, pattern: `f (\d(\.\d)?)`, want: []float64{1.5}},
		{printed: `r: 9 9\nr: 3, -4\n`, pattern: `r:(.*)`, want: []float64{3, -4}},
		{printed: `r 3\nr -4\n`, pattern: `r (\S+)`, want: []float64{3, -4}},
		{printed: `r 3\nr 4\nr 5\n`, pattern: `r (\S+)`, want: []float64{0, 0}, fault: "got 3 match(es)"},
		{printed: `diverged\n`, pattern: `f = (\S+)`, fault: `nothing matches the pattern 'f = (\S+)' in standard output, whose last line is "diverged"`},
		{printed: `f = 1\nf = 1,5`, pattern: `f = (\S+)`, fault: `"1,5" in standard output, which is not a number`},
		{printed: `f = 1\nf = nan`, pattern: `f = (\S+)`, fault: "not finite"},
	} {
		task := line
		if len(c.want) > 1 {
			task.Residuals = []int{len(c.want)}
		}
		p, err := New(task, Config{Command: []string{"printf", c.printed}, Sources: []Source{{Pattern: c.pattern}}})
		require.NoError(t, err)
		outcome, err := p.Evaluate(t.Context(), []float64{1})
		p.Close()
		switch {
		case c.fault != "":
			assert.ErrorContains(t, err, c.fault)
		case task.Residuals != nil:
			assert.Equal(t, [][]float64{c.want}, outcome.Residuals, err)
		default:
			assert.Equal(t, c.want, outcome.Objectives, err)
		}
	}
}

func TestEachOutputHasItsOwnSource(t *testing.T) {
	task := problems.Task{Space: line.Space, Objectives: 2, Residuals: []int{0, 2}, Constraints: 2}
	p, err := New(task, Config{
		Scratch: t.TempDir(), Command: []string{"sh", "-c", "echo a=1 > {dir}/log; echo 5 >> {dir}/log; echo 2 3 4"},
		Sources: []Source{{File: "log", Pattern: `a=(.*)`}, {}, {}, {File: "log"}},
	})
	require.NoError(t, err)
	defer p.Close()
	outcome, err := p.Evaluate(t.Context(), []float64{1})
	require.NoError(t, err)
	assert.Equal(t, problems.Outcome{Objectives: []float64{1, 13}, Residuals: [][]float64{nil, {2, 3}}, Constraints: []float64{4, 5}}, outcome)
}

func TestMatcherFindsEachMatchOfALongTextOnce(t *testing.T) {
	const matches = 3000
	pattern, err := compilePattern(`value:\n(\d+)`)
	require.NoError(t, err)
	m, filler := &matcher{pattern: pattern}, strings.Repeat("x", 4000)
	for i := range matches {
		fmt.Fprintf(m, "%s\nvalue:\n1", filler)
		fmt.Fprintf(m, "%d\n", i)
		require.LessOrEqual(t, len(m.text), maxLine+overlap)
	}
	m.search(0)
	assert.Equal(t, []any{matches, "12999", 3 * matches}, []any{m.count, m.group, m.line})
}

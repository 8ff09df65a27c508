//go:build unix

package program

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/problems"
)

var line = problems.Task{Space: problems.Space{{Name: "n", Kind: problems.Integer, Max: 100}}, Objectives: 1}

func script(t testing.TB, text string, config Config) *Program {
	t.Helper()
	config.Command = []string{"sh", "-c", text}
	p, err := New(line, config)
	require.NoError(t, err)
	t.Cleanup(p.Close)
	return p
}

func TestValuesArriveAsDeclaredAndUntouchedByAShell(t *testing.T) {
	const odd = `$(touch x) "a&b" {gap}`
	task := problems.Task{Objectives: 1, Constraints: 1, Space: problems.Space{
		{Name: "gap", Min: -1, Max: 1},
		{Name: "cells", Kind: problems.Integer, Max: 1e7},
		{Name: "material", Kind: problems.Categorical, Values: []string{"steel", odd}},
	}}
	folder := t.TempDir()
	p, err := New(task, Config{Folder: folder, Scratch: filepath.Join(folder, "work"), Command: []string{
		"sh", "-c", `printf '%s\n' "$@" > "$0/seen"; cat >> "$0/seen"; pwd -P > here; echo log; echo 1 2; echo`,
		"{dir}", "--gap={gap}", "{cells}", "{material}", "{{gap}} {other}",
	}})
	require.NoError(t, err)
	defer p.Close()

	for range 2 {
		outcome, err := p.Evaluate(WithID(t.Context(), 17), []float64{-1e-7, 1e6, 1})
		require.NoError(t, err)
		assert.Equal(t, problems.Outcome{Objectives: []float64{1}, Constraints: []float64{2}}, outcome)
	}
	seen, _ := filepath.Glob(filepath.Join(folder, "work", "000017-*", "seen"))
	require.Len(t, seen, 2, "each attempt has a fresh folder")
	text, err := os.ReadFile(seen[0])
	require.NoError(t, err)
	assert.Equal(t, "--gap=-0.0000001\n1000000\n"+odd+"\n{gap} {other}\n"+
		`{"gap": -0.0000001, "cells": 1000000, "material": "$(touch x) \"a&b\" {gap}"}`+"\n", string(text))
	assert.FileExists(t, filepath.Join(folder, "here"))
}

func TestFailuresShowCommandStatusAndStderr(t *testing.T) {
	for text, want := range map[string][]string{
		"echo 1; echo mesh {n} broke >&2; exit 3": {"exit status 3\n", "command: sh -c 'echo 1;", "stderr:  mesh 7 broke"},
		"kill -s SEGV $$":                         {"signal: segmentation fault"},
		"echo 1 2":                                {"unreadable output: want 1 number", "exit status 0"},
		"echo nan":                                {"not finite: f1 is NaN"},
		"head -c 1000000 /dev/zero | tr '\\0' x":  {`f1 is "xxxx`},
		"yes noise | head -c 1000000 >&2; echo end >&2; false": {"noise\n", "end"},
	} {
		_, err := script(t, text, Config{}).Evaluate(t.Context(), []float64{7})
		for _, part := range want {
			require.ErrorContains(t, err, part)
		}
		assert.Less(t, len(err.Error()), 4*maxTail)
	}
}

func TestMissingProgramIsNotThePointsFault(t *testing.T) {
	p, err := New(line, Config{Command: []string{"no-such-simulator", "{n}"}})
	require.NoError(t, err)
	defer p.Close()
	_, err = p.Evaluate(t.Context(), []float64{7})
	require.ErrorIs(t, err, ErrCannotStart)
	assert.ErrorContains(t, err, "command: no-such-simulator 7")
}

func TestEndlessOutputTakesBoundedMemory(t *testing.T) {
	p := script(t, "head -c 100000000 /dev/zero >&2; head -c 100000000 /dev/zero; echo; echo 4", Config{})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	outcome, err := p.Evaluate(t.Context(), []float64{0})
	runtime.ReadMemStats(&after)
	require.NoError(t, err)
	assert.Equal(t, []float64{4}, outcome.Objectives)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(50<<20))
}

// family hangs with three children: a plain one, one that ignores SIGTERM and, where
// the system has the tool, one in a session of its own.
const family = `
sleep 60 & echo $! >> pids
(trap '' TERM; exec sleep 60) & echo $! >> pids
$(command -v setsid) sleep 60 & echo $! >> pids
echo $$ >> pids; wait`

func awaitFamilies(t *testing.T, folder string, count int) (pids []string) {
	t.Helper()
	require.Eventually(t, func() bool {
		text, _ := os.ReadFile(filepath.Join(folder, "pids"))
		pids = strings.Fields(string(text))
		return len(pids) >= count
	}, time.Minute, 10*time.Millisecond)
	return pids
}

func requireGone(t *testing.T, pids []string) {
	t.Helper()
	require.Eventually(t, func() bool {
		states, err := exec.Command("ps", "-o", "state=", "-p", strings.Join(pids, ",")).Output()
		require.NotErrorIs(t, err, exec.ErrNotFound)
		return strings.Trim(string(states), "Z \n") == ""
	}, 20*time.Second, 50*time.Millisecond)
}

func TestTimeoutEndsEightFamiliesAtOnce(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	p := script(t, family, Config{Folder: folder, Timeout: 2 * time.Second})
	var evaluations sync.WaitGroup
	for range 8 {
		evaluations.Go(func() {
			_, err := p.Evaluate(t.Context(), []float64{0})
			assert.ErrorContains(t, err, "timeout: no result after 2s")
		})
	}
	evaluations.Wait()
	requireGone(t, awaitFamilies(t, folder, 4))
}

func TestChildrenEndWithTheirProgram(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	outcome, err := script(t, "sleep 60 & echo $! > pids; echo 5", Config{Folder: folder}).Evaluate(t.Context(), []float64{0})
	require.NoError(t, err)
	assert.Equal(t, []float64{5}, outcome.Objectives)
	requireGone(t, awaitFamilies(t, folder, 1))
}

func TestCancellingIsNoFailure(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	p := script(t, family, Config{Folder: folder, Persistent: true})
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { _, err := p.Evaluate(ctx, []float64{0}); done <- err }()
	pids := awaitFamilies(t, folder, 4)
	cancel()
	assert.Equal(t, context.Canceled, <-done)
	requireGone(t, pids)
}

func TestSignalToTheProgramFirstIsNoFailure(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	traps := []string{"-", "'exit 143'", "'exit 1'", "'exit 0'"}
	var evaluations sync.WaitGroup
	for _, trap := range traps {
		for _, persistent := range []bool{false, true} {
			p := script(t, "trap "+trap+" TERM; sleep 2; echo $$ >> pids; while :; do sleep 0.02; done", Config{Folder: folder, Persistent: persistent})
			evaluations.Go(func() {
				_, err := p.Evaluate(ctx, []float64{0})
				assert.Equal(t, context.Canceled, err, trap)
			})
		}
	}
	for _, pid := range awaitFamilies(t, folder, 2*len(traps)) {
		id, _ := strconv.Atoi(pid)
		assert.NoError(t, syscall.Kill(id, syscall.SIGTERM))
	}
	time.Sleep(grace / 4)
	cancel()
	evaluations.Wait()
}

func TestSignalToTheProgramAloneIsAFailure(t *testing.T) {
	t.Parallel()
	_, err := script(t, "trap 'exit 143' TERM; kill $$", Config{}).Evaluate(t.Context(), []float64{0})
	assert.ErrorContains(t, err, "exit status 143")
}

func TestErrorsHoldNoSecret(t *testing.T) {
	const token = "Zq81mmTt0pLw4vXy"
	t.Setenv("SOLVER_TOKEN", token)
	for _, text := range []string{
		`set -x; : "$SOLVER_TOKEN" "$2"; exit 1`,
		`printf '%090d %s\n' 0 "$SOLVER_TOKEN"`,
		`{ echo "$SOLVER_TOKEN"; printf '%02040d' 0; } >&2; exit 1`,
	} {
		for _, persistent := range []bool{false, true} {
			p, err := New(line, Config{Persistent: persistent, Command: []string{"sh", "-c", text, "sh", "--api-key", "sk-123", "--max-tokens", "100"}})
			require.NoError(t, err)
			_, err = p.Evaluate(t.Context(), []float64{0})
			p.Close()
			require.ErrorContains(t, err, "--api-key '***' --max-tokens 100")
			for _, part := range []string{"sk-123", token[:5], token[len(token)-5:]} {
				assert.NotContains(t, err.Error(), part)
			}
		}
	}
}

func TestNoChildOutlivesAKilledRun(t *testing.T) {
	const variable = "SAPEO_TEST_FAMILY_FOLDER"
	if folder := os.Getenv(variable); folder != "" {
		_, err := script(t, "read -r input;"+family, Config{Folder: folder}).Evaluate(t.Context(), []float64{0})
		t.Fatal("the run should have been killed: ", err)
	}
	t.Parallel()
	folder := t.TempDir()
	run := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	run.Env = append(os.Environ(), variable+"="+folder)
	require.NoError(t, run.Start())
	pids := awaitFamilies(t, folder, 4)
	require.NoError(t, run.Process.Kill())
	require.Error(t, run.Wait())
	requireGone(t, pids)
}

func TestPersistentProgramIsRestartedOnlyWhenItMustBe(t *testing.T) {
	// It answers with the number of lines that this process has read.
	p := script(t, `while read -r input; do count=$((count+1)); case $input in
		*1}) echo crashed >&2; exit 1;;
		*2}) echo nan;;
		*3}) echo chatter; echo $count;;
		*4}) echo $count; exit;;
		*) echo $count;;
	esac; done`, Config{Persistent: true})
	for i, step := range []struct {
		n, count float64
		failure  string
	}{
		{0, 1, ""}, {2, 0, "not finite"}, {0, 3, ""},
		{1, 0, "stderr:  crashed"}, {0, 1, ""},
		{3, 0, "chatter"}, {0, 1, ""},
		{4, 2, ""}, {0, 1, ""},
	} {
		outcome, err := p.Evaluate(t.Context(), []float64{step.n})
		if step.failure != "" {
			require.ErrorContains(t, err, step.failure, "step %d", i)
			continue
		}
		require.NoError(t, err, "step %d", i)
		assert.Equal(t, []float64{step.count}, outcome.Objectives, "step %d", i)
	}
}

func BenchmarkEvaluate(b *testing.B) {
	for _, mode := range []struct {
		name, script string
		persistent   bool
	}{{"once", "echo 1", false}, {"persistent", "while read -r input; do echo 1; done", true}} {
		b.Run(mode.name, func(b *testing.B) {
			p := script(b, mode.script, Config{Persistent: mode.persistent})
			for b.Loop() {
				_, err := p.Evaluate(b.Context(), []float64{0})
				require.NoError(b, err)
			}
		})
	}
}

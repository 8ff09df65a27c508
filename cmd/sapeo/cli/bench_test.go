//go:build linux

package cli

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// runSapeo runs sapeo in dir.
func runSapeo(b *testing.B, dir, args string) *os.ProcessState {
	var messages bytes.Buffer
	cmd := exec.Command("sapeo", strings.Fields(args)...)
	cmd.Dir, cmd.Stderr = dir, &messages
	require.NoError(b, cmd.Run(), &messages)
	return cmd.ProcessState
}

// measure reports the processor time and the peak memory of a command. Each
// time it starts without the files that match fresh.
func measure(b *testing.B, name, dir, args, fresh string) {
	b.Run(name, func(b *testing.B) {
		var seconds, megabytes float64
		for b.Loop() {
			stale, _ := filepath.Glob(filepath.Join(dir, fresh))
			for _, path := range stale {
				require.NoError(b, os.RemoveAll(path))
			}
			state := runSapeo(b, dir, args)
			seconds += (state.UserTime() + state.SystemTime()).Seconds()
			megabytes = max(megabytes, float64(state.SysUsage().(*syscall.Rusage).Maxrss)/1024)
		}
		b.ReportMetric(seconds/float64(b.N), "cpu-s")
		b.ReportMetric(megabytes, "peak-MB")
	})
}

func BenchmarkCommandStart(b *testing.B) {
	measure(b, "version", b.TempDir(), "--version", "out")
	measure(b, "algorithms", b.TempDir(), "algorithms", "out")
}

// Each report reads the logs of the run before it.
func BenchmarkCommandBench(b *testing.B) {
	dir := b.TempDir()
	measure(b, "default", dir, "bench --out out", "out")
	for _, suite := range []string{"bbob", "bbob-biobj"} {
		for _, instances := range []string{"1", "1-10"} {
			bench := "bench --algorithm random --dimensions 2,3,5,10,20 --out logs --suite " + suite + " --instances " + instances
			measure(b, suite+"/instances="+instances+"/run", dir, bench, "logs")
			measure(b, suite+"/instances="+instances+"/report", dir, "report logs --out out", "out")
		}
	}
}

func BenchmarkCommandCompare(b *testing.B) {
	for _, budget := range []string{"50", "500"} {
		measure(b, "budget="+budget, b.TempDir(), "compare --functions 8,15 --dimensions 5 --instances 1 --out out --budget "+budget, "out")
	}
}

func BenchmarkCommandTrace(b *testing.B) {
	for _, budget := range []string{"50", "5000"} {
		measure(b, "budget="+budget, b.TempDir(), "trace --function 24 --algorithm cmaes:selection=tolerant --out out --budget "+budget, "out")
	}
}

// writeDesigns makes a folder with the table designs.csv, whose first rows are measured.
func writeDesigns(b *testing.B, rows, measured int) (dir string) {
	dir, rng := b.TempDir(), rand.New(rand.NewPCG(1, 1))
	file, err := os.Create(filepath.Join(dir, "designs.csv"))
	require.NoError(b, err)
	w := bufio.NewWriter(file)
	fmt.Fprintln(w, "a,b,c,d,e,f,g")
	for row := range rows {
		var f, g float64
		for range 5 {
			x := rng.Float64()
			f, g = f+x*x, g+math.Cos(2*x)
			fmt.Fprintf(w, "%.4f,", x)
		}
		if row < measured {
			fmt.Fprintf(w, "%.4f,%.4f", f, g)
		}
		fmt.Fprintln(w)
	}
	require.NoError(b, errors.Join(w.Flush(), file.Close()))
	return dir
}

func BenchmarkCommandPal(b *testing.B) {
	for _, size := range [][2]int{{1e4, 50}, {1e5, 50}, {1e6, 50}, {1e4, 500}, {1e4, 5000}} {
		measure(b, fmt.Sprintf("rows=%d/measured=%d", size[0], size[1]), writeDesigns(b, size[0], size[1]),
			"pal designs.csv --minimize f --minimize g", "out")
	}
}

// writeStudy saves a study of a suite's function 15 in five dimensions.
func writeStudy(b *testing.B, dir, suite string) {
	text := fmt.Sprintf("persistent = true\ncommand = ['sapeo', 'eval', '--function', '15', '--suite', %q]\n[[objective]]\nname = 'f'\n", suite)
	if suite == "bbob-biobj" {
		text += "[[objective]]\nname = 'g'\n"
	}
	const variables = "variable = [{name='a',min=-5,max=5}, {name='b',min=-5,max=5}, {name='c',min=-5,max=5}, {name='d',min=-5,max=5}, {name='e',min=-5,max=5}]\n"
	require.NoError(b, os.WriteFile(filepath.Join(dir, "study.toml"), []byte(variables+text), 0o600))
}

// The time includes that of the study's program.
func BenchmarkCommandRun(b *testing.B) {
	for _, suite := range []string{"bbob", "bbob-biobj"} {
		for _, budget := range []string{"1000", "10000"} {
			dir := b.TempDir()
			writeStudy(b, dir, suite)
			measure(b, suite+"/budget="+budget, dir, "run --budget "+budget, "*.jsonl")
		}
	}
}

// Each command works on what those before it left.
func BenchmarkCommandJournal(b *testing.B) {
	for _, results := range []int{1e4, 1e5} {
		dir, name := writeDesigns(b, results, results), fmt.Sprint("results=", results)
		writeStudy(b, dir, "bbob-biobj")
		measure(b, name+"/tell", dir, "tell study.toml designs.csv", "*.jsonl")
		measure(b, name+"/ask", dir, "ask", "out")
		measure(b, name+"/status", dir, "status", "out")
		measure(b, name+"/report", dir, "status --out out", "out")
	}
}

//go:build linux

package main

import (
	"bufio"
	"bytes"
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

// The table has six features, and 50 rows are measured.
func BenchmarkCommandPal(b *testing.B) {
	for _, rows := range []int{1e3, 1e4, 1e5, 1e6} {
		dir, rng := b.TempDir(), rand.New(rand.NewPCG(1, 1))
		file, err := os.Create(filepath.Join(dir, "designs.csv"))
		require.NoError(b, err)
		w := bufio.NewWriter(file)
		fmt.Fprintln(w, "a,b,c,d,e,f,cost,loss")
		for row := range rows {
			var cost, loss float64
			for range 6 {
				x := rng.Float64()
				cost, loss = cost+x*x, loss+math.Cos(2*x)
				fmt.Fprintf(w, "%.4f,", x)
			}
			if row < 50 {
				fmt.Fprintf(w, "%.4f,%.4f", cost, loss)
			}
			fmt.Fprintln(w)
		}
		require.NoError(b, w.Flush())
		require.NoError(b, file.Close())
		measure(b, fmt.Sprint("rows=", rows), dir, "pal designs.csv --minimize cost --minimize loss", "out")
	}
}

// The time of a run includes that of its program.
func BenchmarkCommandStudy(b *testing.B) {
	const variables = `{name="a",min=-5,max=5}, {name="b",min=-5,max=5}, {name="c",min=-5,max=5}, {name="d",min=-5,max=5}, {name="e",min=-5,max=5}`
	for _, c := range [][2]string{{"bbob", `{name="f"}`}, {"bbob-biobj", `{name="f"}, {name="g"}`}} {
		for _, budget := range []int{1000, 10_000} {
			dir, name := b.TempDir(), fmt.Sprint(c[0], "/evaluations=", budget)
			require.NoError(b, os.WriteFile(filepath.Join(dir, "study.toml"), fmt.Appendf(nil, `persistent = true
command = ["sapeo", "eval", "--function", "15", "--suite", %q]
variable = [%s]
objective = [%s]
`, c[0], variables, c[1]), 0o600))
			measure(b, name+"/run", dir, fmt.Sprint("run --budget ", budget), "*.jsonl")
			measure(b, name+"/report", dir, "status --out out", "out")
		}
	}
}

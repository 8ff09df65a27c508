//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm/study"
)

// killedStudy logs each call, and crashes in a part of the box.
const killedStudy = `budget = 60
workers = %d
command = ["awk", "-v", "x={x}", "-v", "y={y}", '''BEGIN {
	printf "%%s\n", "[{x} {y}]" >> "calls"; close("calls")
	if (x < -1) exit 1
	printf "%%.17g\n", (1 - x)^2 + 100 * (y - x^2)^2
}''']
variable = [{name = "x", min = -3, max = 3}, {name = "y", min = -3, max = 3}]
objective = [{name = "f"}]
`

type victim struct {
	*testing.T
	*study.Definition
}

func newVictim(t *testing.T, workers int) victim {
	path := filepath.Join(t.TempDir(), "study.toml")
	require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, killedStudy, workers), 0o600))
	definition, err := study.Load(path)
	require.NoError(t, err)
	return victim{t, definition}
}

// history gives each result as the point in the log's form, then what it measured.
func (v victim) history() (results []string) {
	h, err := study.Read(v.Definition)
	require.NoError(v, err)
	for _, e := range h.Evaluations {
		results = append(results, fmt.Sprintf("[%s %s]=%v %s", e.Variables[0].Text(), e.Variables[1].Text(), e.Outputs, e.Cause()))
	}
	return results
}

func (v victim) calls(result string) int {
	log, err := os.ReadFile(filepath.Join(filepath.Dir(v.Path), "calls"))
	require.NoError(v, err)
	point, _, _ := strings.Cut(result, "=")
	return strings.Count(string(log), point)
}

func (v victim) journalSize() int64 {
	if info, err := os.Stat(v.JournalPath()); err == nil {
		return info.Size()
	}
	return 0
}

// runAndKill reports whether the kill came before the run's end. One kill in four
// falls into the start-up or the replay, the others among the evaluations.
func (v victim) runAndKill(random *rand.Rand) bool {
	size, run := v.journalSize(), exec.Command("sapeo", "run", v.Path)
	require.NoError(v, run.Start())
	ended := make(chan error, 1)
	go func() { ended <- run.Wait() }()
	window := 20 * time.Millisecond
	if random.IntN(4) > 0 {
		for window = 8 * time.Millisecond; v.journalSize() == size && len(ended) == 0; {
			time.Sleep(time.Millisecond)
		}
	}
	time.Sleep(time.Duration(random.Int64N(int64(window))))
	_ = run.Process.Kill() // it may have ended
	<-ended
	require.LessOrEqual(v, run.ProcessState.ExitCode(), 0)
	return !run.ProcessState.Success()
}

func TestStudySurvivesAHundredKills(t *testing.T) {
	if testing.Short() {
		t.Skip("starts hundreds of processes")
	}
	unbroken := newVictim(t, 1)
	require.NoError(t, exec.Command("sapeo", "run", unbroken.Path).Run())

	for _, workers := range []int{1, 4} {
		random := rand.New(rand.NewPCG(1, uint64(workers)))
		for kills := 0; kills < 100; {
			v := newVictim(t, workers)
			var recorded []string
			callsWhenRecorded := map[string]int{}
			for ; v.runAndKill(random); kills++ {
				history := v.history()
				require.GreaterOrEqual(t, len(history), len(recorded), "a result was lost")
				require.LessOrEqual(t, len(history), v.Budget)
				for i, result := range history {
					if i < len(recorded) {
						require.Equal(t, recorded[i], result)
					} else {
						require.NotContains(t, callsWhenRecorded, result, "recorded twice")
						callsWhenRecorded[result] = v.calls(result)
					}
				}
				recorded = history
			}
			require.Len(t, v.history(), v.Budget)
			for result, calls := range callsWhenRecorded {
				require.Positive(t, calls)
				require.Equal(t, calls, v.calls(result), "evaluated again: %s", result)
			}
			if workers == 1 {
				require.Equal(t, unbroken.history(), v.history())
			}
		}
	}
}

// A limit on the size of files stands in for a full disk.
func TestStudySurvivesAFullDisk(t *testing.T) {
	unbroken, v := newVictim(t, 1), newVictim(t, 1)
	output, err := exec.Command("sh", "-c", `trap '' XFSZ; ulimit -f 8; exec sapeo run "$0"`, v.Path).CombinedOutput()
	require.EqualError(t, err, "exit status 1")
	require.Contains(t, string(output), "cannot write the journal")
	require.NotEmpty(t, v.history())

	require.NoError(t, exec.Command("sapeo", "run", v.Path).Run())
	require.NoError(t, exec.Command("sapeo", "run", unbroken.Path).Run())
	require.Equal(t, unbroken.history(), v.history())
}

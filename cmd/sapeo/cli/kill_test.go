//go:build unix

package cli

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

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
func (v victim) runAndKill(random *rand.Rand, meanwhile func()) bool {
	size, run := v.journalSize(), exec.Command("sapeo", "run", v.Path)
	require.NoError(v, run.Start())
	ended := make(chan error, 1)
	go func() { ended <- run.Wait() }()
	var others sync.WaitGroup
	defer others.Wait()
	others.Go(meanwhile)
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
	t.Parallel()
	unbroken := newVictim(t, 1)
	require.NoError(t, exec.Command("sapeo", "run", unbroken.Path).Run())

	for _, workers := range []int{1, 4} {
		random := rand.New(rand.NewPCG(1, uint64(workers)))
		for kills := 0; kills < 100; {
			v := newVictim(t, workers)
			var recorded []string
			callsWhenRecorded := map[string]int{}
			for ; v.runAndKill(random, func() {}); kills++ {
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

// Each round tells two results and retracts one of the round before, while a run is
// started and killed. Whatever a command has acknowledged must stand.
func TestStudySurvivesKillsWhileOthersTellAndRetract(t *testing.T) {
	if testing.Short() {
		t.Skip("starts hundreds of processes")
	}
	t.Parallel()
	random := rand.New(rand.NewPCG(2, 0))
	for kills := 0; kills < 40; {
		v := newVictim(t, 4)
		standing := map[int]float64{}
		var retracted []int
		for round, killed := 0, true; killed; round++ {
			killed = v.runAndKill(random, func() {
				for id, value := range standing {
					if value == told(round-1) {
						assert.NoError(t, exec.Command("sapeo", "retract", v.Path, strconv.Itoa(id)).Run())
						retracted = append(retracted, id)
						delete(standing, id)
					}
				}
				sheet := exec.Command("sapeo", "tell", v.Path)
				sheet.Stdin = strings.NewReader(fmt.Sprintf("x,y,f\n%v,0.123,%v\n%[1]v,0.456,%[3]v", 1/float64(round+7), told(round), told(round)+0.5))
				assert.NoError(t, sheet.Run())
			})
			if killed {
				kills++
			}
			h, err := study.Read(v.Definition)
			require.NoError(t, err)
			values := map[int]float64{}
			for _, e := range h.Evaluations {
				require.NotContains(t, values, e.ID, "recorded twice")
				values[e.ID] = 0
				if !e.Failed() {
					values[e.ID] = e.Outputs[0]
				}
			}
			for id, value := range values {
				if _, known := standing[id]; !known {
					standing[id] = value
				}
			}
			require.Equal(t, standing, values, "a result was lost or changed")
			require.Subset(t, slices.Collect(maps.Values(values)), []float64{told(round), told(round) + 0.5})
			require.Len(t, h.Retracted, round)
			for _, id := range retracted {
				require.NotContains(t, values, id)
			}
		}
		require.GreaterOrEqual(t, len(standing), v.Budget)
	}
}

// told is a value that marks the results told in a round.
func told(round int) float64 { return 1000 + float64(round) }

func TestSixteenAsksAtOnceGetSixteenPoints(t *testing.T) {
	v := newVictim(t, 1)
	lines := make([][]byte, 16)
	var askers errgroup.Group
	for i := range lines {
		askers.Go(func() (err error) {
			lines[i], err = exec.Command("sapeo", "ask", v.Path).Output()
			return err
		})
	}
	require.NoError(t, askers.Wait())
	batch, err := exec.Command("sapeo", "ask", newVictim(t, 1).Path, "--count", "16").Output()
	require.NoError(t, err)
	assert.ElementsMatch(t, slices.Collect(bytes.Lines(batch)), lines)
}

// The program never ends by itself, so only the other commands can move this run.
func TestRunHearsOthersAndLogsItsProgress(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "study.toml"), []byte(`budget = 2
command = ["sleep", "600"]
variable = [{name = "x", min = 0, max = 1}]
objective = [{name = "f"}]`), 0o600))
	isPending := func(id int) func() bool {
		return func() bool {
			pending, _ := exec.Command("sapeo", "ask", "--pending", filepath.Join(dir, "study.toml")).Output()
			return bytes.Contains(pending, fmt.Appendf(nil, `"id":%d,`, id))
		}
	}
	run := spawn(t, dir, "sapeo run")
	eventually(t, "the first point", isPending(1))
	second := spawn(t, dir, "sapeo run --fresh")
	assert.Equal(t, 1, second.status())
	assert.Contains(t, second.output(), "another process")

	require.Zero(t, spawn(t, dir, "sapeo retract 1").status())
	eventually(t, "the second point", isPending(2))
	require.Zero(t, spawn(t, dir, `sapeo tell '{"variables": {"x": 0.123}, "outputs": [4.5]}'`).status())
	run.await(`1/2 evaluations +best f 4.5`)
	require.Zero(t, spawn(t, dir, `sapeo tell '{"id": 2, "outputs": [6]}'`).status())
	assert.Zero(t, run.status())
	assert.Contains(t, run.output(), "2 of 2 evaluations, 0 failed, 0 pending, 1 retracted")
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

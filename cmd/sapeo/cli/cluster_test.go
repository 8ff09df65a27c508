//go:build unix

package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm/study"
)

const (
	clusterBudget = 12
	ackWait       = 2 * time.Second
	clusterStudy  = `budget = 12
workers = 4
command = ["sh", "simulate.sh", "{x}"]
variable = [{name = "x", min = 0, max = 1, start = 0.5}]
objective = [{name = "f"}]
`
	// The simulator logs its calls, lasts while the file hold exists and does not
	// list its point, and answers with that point. If the file deadly exists,
	// one point kills the worker. It fails if $BROKEN is set, and at the point $BAD.
	clusterSimulator = `[ "$BROKEN" ] && echo "$1" >> broken && exit 1
echo "$1" >> started
[ "$1" = "$BAD" ] && exit 3
[ -e deadly ] && [ "$1" = 0.5 ] && sleep 0.2 && kill -9 $SELF && sleep 9
while [ -e hold ] && ! grep -qsxF "$1" hold; do sleep 0.1; done
echo "$1" >> finished
echo "$1"`
)

// site is the folder of a study whose evaluations are held until release.
type site struct {
	*testing.T
	dir string
}

func newSite(t *testing.T) site {
	if testing.Short() {
		t.Skip("waits for several timeouts")
	}
	t.Parallel()
	s := site{t, t.TempDir()}
	s.write("study.toml", clusterStudy)
	s.write("simulate.sh", clusterSimulator)
	s.write("hold", "")
	return s
}

func (s site) write(name, text string) {
	require.NoError(s, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600))
}

func (s site) release() { require.NoError(s, os.Remove(filepath.Join(s.dir, "hold"))) }

func (s site) spawn(line string) *process { return spawn(s.T, s.dir, line) }

func (s site) coordinator(flags string) *process {
	return s.spawn(fmt.Sprintf("sapeo run --ack-wait %v %s", ackWait, flags))
}

// server starts one with that configuration, and returns the flag that uses it.
func (s site) server(configuration string) (flag string) {
	s.write("nats.conf", configuration)
	return "--nats nats://" + s.spawn("nats-server -1").await(`client connections on (127.0.0.1:\d+)\n`)
}

func (s site) history() *study.History {
	definition, err := study.Load(filepath.Join(s.dir, "study.toml"))
	require.NoError(s, err)
	history, err := study.Read(definition)
	require.NoError(s, err)
	return history
}

// read returns nothing for a file that is not there.
func (s site) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(s.dir, name))
	return string(text)
}

func (s site) calls(log string) []string { return strings.Fields(s.read(log)) }

func (s site) awaitCalls(log string, count int) {
	s.Helper()
	eventually(s.T, fmt.Sprint(count, " calls ", log), func() bool { return len(s.calls(log)) >= count })
}

// finish checks that all end well, and that the journal holds exactly the
// budget, each point once and with its own value. It returns the failures.
func (s site) finish(processes ...*process) (failures []study.Evaluation) {
	s.Helper()
	for _, p := range processes {
		require.Zero(s, p.status())
	}
	history := s.history()
	require.Len(s, history.Evaluations, clusterBudget)
	assert.Empty(s, history.Pending())
	ids, points := map[int]bool{}, map[float64]bool{}
	for _, e := range history.Evaluations {
		if ids[e.ID], points[e.X[0]] = true, true; e.Failed() {
			failures = append(failures, e)
		} else {
			assert.Equal(s, e.X, e.Outputs)
		}
	}
	assert.Len(s, ids, clusterBudget)
	assert.Len(s, points, clusterBudget)
	return failures
}

func TestClusterSurvivesKilledWorkers(t *testing.T) {
	s := newSite(t)
	coordinator := s.coordinator("--listen :0")
	join := coordinator.workerCommand() + " --slots 2"
	killed, dismissed := s.spawn(join), s.spawn(join)
	s.awaitCalls("started", 4)
	coordinator.await("workers: 2, slots: 4")
	killed.kill()
	require.NoError(t, dismissed.cmd.Process.Signal(syscall.SIGTERM))
	require.Zero(t, dismissed.status())
	coordinator.await("workers: 0, slots: 0")
	heir := s.spawn(join)
	s.awaitCalls("started", 6)
	s.release()
	assert.Empty(t, s.finish(coordinator, heir))
	assert.Len(t, s.calls("started"), clusterBudget+4)
}

func TestClusterKeepsLongJobsAlive(t *testing.T) {
	s := newSite(t)
	coordinator := s.coordinator("--listen :0")
	worker := s.spawn(coordinator.workerCommand() + " --slots 8")
	s.awaitCalls("started", 4)
	time.Sleep(5 * ackWait / 2)
	s.release()
	assert.Empty(t, s.finish(coordinator, worker))
	assert.Len(t, s.calls("started"), clusterBudget)
}

func TestClusterGivesUpOnlyTheDeadlyJob(t *testing.T) {
	s := newSite(t)
	s.write("deadly", "")
	coordinator := s.coordinator("--listen :0")
	join := coordinator.workerCommand() + " --slots 4"
	// The other jobs last until the first two workers are dead, and so die with them.
	for deaths := 0; ; deaths++ {
		if deaths == 2 {
			s.release()
		}
		if s.spawn(join).status() == 0 {
			break
		}
		require.Less(t, deaths, 4)
	}
	failures := s.finish(coordinator)
	require.Len(t, failures, 1)
	assert.Equal(t, []float64{0.5}, failures[0].X)
	assert.Contains(t, failures[0].Error, "4 workers in turn died")
}

func TestClusterSurvivesAKilledCoordinator(t *testing.T) {
	s := newSite(t)
	coordinator := s.coordinator("--listen :0")
	join := coordinator.workerCommand() + " --slots 2"
	patient, impatient := s.spawn(join), s.spawn(join+" --patience 1s")
	s.awaitCalls("started", 4)
	coordinator.kill()
	s.release()
	require.Equal(t, 1, impatient.status())
	s.awaitCalls("finished", 4)

	assert.Empty(t, s.finish(s.coordinator("--listen :0"), patient))
	assert.Len(t, s.calls("started"), clusterBudget, "what finished meanwhile is not paid for again")
}

func TestClusterJobsOutlastACoordinatorsRestart(t *testing.T) {
	s := newSite(t)
	coordinator := s.coordinator("--listen :0")
	worker := s.spawn(coordinator.workerCommand() + " --slots 4")
	s.awaitCalls("started", 4)
	coordinator.kill()
	time.Sleep(ackWait)
	coordinator = s.coordinator("--listen :0")
	coordinator.await("workers: 1")
	time.Sleep(ackWait)
	s.release()
	assert.Empty(t, s.finish(coordinator, worker))
	assert.Len(t, s.calls("started"), clusterBudget)
}

func TestClusterSurvivesRestartsWithAnExternalServer(t *testing.T) {
	s := newSite(t)
	nats := s.spawn("nats-server -1")
	port := nats.await(`client connections on 127.0.0.1:(\d+)\n`)
	flags := "--nats nats://127.0.0.1:" + port
	coordinator := s.coordinator(flags)
	worker := s.spawn(coordinator.workerCommand() + " --slots 4")
	s.awaitCalls("started", 4)

	coordinator.kill()
	s.release()
	s.awaitCalls("finished", 4)
	s.write("hold", "")
	coordinator = s.coordinator(flags)
	s.awaitCalls("started", 8)

	nats.kill()
	s.release()
	s.awaitCalls("finished", 8)
	s.spawn("nats-server " + port)
	assert.Empty(t, s.finish(coordinator, worker))
	assert.Len(t, s.calls("started"), clusterBudget)
}

func TestClusterCountsACutOffWorkersResultsOnce(t *testing.T) {
	s := newSite(t)
	coordinator := s.coordinator("--listen :0")
	join, address := coordinator.workerCommand()+" --slots 4", coordinator.await(`--join (\S+) `)
	cable := newCable(t, address)
	cutOff := s.spawn(strings.Replace(join, address, cable.Addr().String(), 1))
	s.awaitCalls("started", 4)
	cable.Lock()
	other := s.spawn(join)
	s.awaitCalls("started", 8) // The acknowledgement wait has passed.
	coordinator.await(`(?s)workers: 2.*workers: 1|workers: 0`)
	s.write("hold", strings.Join(s.calls("started"), "\n"))
	s.awaitCalls("finished", 8)
	s.awaitCalls("started", 12) // The other worker's four results are recorded.
	cable.Unlock()
	coordinator.await(`(?s)workers: 0.*workers: 2|workers: 2.*workers: 1.*workers: 2`)
	s.release()
	assert.Empty(t, s.finish(coordinator, cutOff, other))
	assert.Len(t, s.calls("finished"), clusterBudget+4)
}

func TestClusterRefusesOtherStudies(t *testing.T) {
	s := newSite(t)
	s.release()
	coordinator := s.coordinator("--listen :0")
	join := strings.TrimSuffix(coordinator.workerCommand(), "study.toml")
	s.write("wider.toml", strings.Replace(clusterStudy, "max = 1", "max = 2", 1))
	s.write("own.toml", strings.Replace(clusterStudy, "simulate.sh", "own.sh", 1))
	s.write("own.sh", `echo "$1" >> own; echo "$1"`)
	s.write("guess", strings.Repeat("0", 64))
	for flags, reason := range map[string]string{
		"wider.toml":                "different study",
		"own.toml":                  "different command",
		"study.toml --secret guess": "another secret",
	} {
		refused := s.spawn(join + flags)
		assert.Equal(t, 2, refused.status())
		assert.Contains(t, refused.output(), reason)
	}
	assert.Empty(t, s.finish(s.spawn(join+"own.toml --own-command"), coordinator))
	assert.Len(t, s.calls("own"), clusterBudget)
	assert.Empty(t, s.calls("started"))
}

func TestClusterRefusesAnotherVersionForABenchmark(t *testing.T) {
	assert.ErrorContains(t, serveBenchmark(work{Command: "bench", Version: "v0.0.1"}, nil, nil), "coordinator is sapeo v0.0.1")
}

func TestClusterBenchmarkEqualsLocal(t *testing.T) {
	s := newSite(t)
	cpuSeconds := regexp.MustCompile(`,\d+\.\d{6},`)
	for i, command := range []string{"bench", "bench --suite bbob-biobj", "compare --chain uf --chain up"} {
		line := fmt.Sprintf("sapeo %s --functions 1,7 --dimensions 2 --instances 1-2 --budget 15 --out %d", command, i)
		coordinator := s.spawn(line + "remote --listen :0")
		join := coordinator.workerCommand()
		for _, p := range []*process{s.spawn(join), s.spawn(join), coordinator, s.spawn(line + "local")} {
			require.Zero(t, p.status())
		}
		var tables []string
		for _, out := range []string{"local", "remote"} {
			text, err := os.ReadFile(filepath.Join(s.dir, fmt.Sprint(i, out), "runs.csv"))
			require.NoError(t, err)
			tables = append(tables, cpuSeconds.ReplaceAllString(string(text), ","))
		}
		assert.Greater(t, strings.Count(tables[0], "\n"), 8)
		assert.Equal(t, tables[0], tables[1])
	}
}

func TestOnlyTheCommandLinksNATS(t *testing.T) {
	list, err := exec.Command("go", "list", "-f", "{{.ImportPath}} {{.Deps}}", "../../../...").Output()
	require.NoError(t, err)
	require.Contains(t, string(list), "nats-io")
	for line := range strings.Lines(string(list)) {
		if path, dependencies, _ := strings.Cut(line, " "); strings.Contains(dependencies, "nats-io") {
			assert.Regexp(t, "/cmd/sapeo|/examples/relation$", path)
		}
	}
}

// BenchmarkClusterBusy runs a study of one-second evaluations on 8 worker
// processes with 32 slots each. Busy is the seconds slept over the slot-seconds
// from their start to the last result, so it includes joining, filling and draining.
func BenchmarkClusterBusy(b *testing.B) {
	const workers, slots, rounds = 8, 32, 30
	for b.Loop() {
		dir := b.TempDir()
		path := filepath.Join(dir, "study.toml")
		require.NoError(b, os.WriteFile(path, fmt.Appendf(nil, `budget = %d
workers = %d
algorithm = "random"
persistent = true
command = ["sh", "-c", "while read point; do sleep 1; echo 1; done"]
variable = [{name = "x", min = 0, max = 1}]
objective = [{name = "f"}]
`, workers*slots*rounds, workers*slots), 0o600))
		coordinator := spawn(b, dir, "sapeo run --listen :0")
		join, began := coordinator.workerCommand()+" --slots "+strconv.Itoa(slots), time.Now()
		for range workers {
			spawn(b, dir, join)
		}
		require.Zero(b, coordinator.status())
		definition, err := study.Load(path)
		require.NoError(b, err)
		history, err := study.Read(definition)
		require.NoError(b, err)
		require.Zero(b, history.Failures())
		last := slices.MaxFunc(history.Evaluations, func(a, b study.Evaluation) int { return a.Time.Compare(b.Time) })
		b.ReportMetric(100*rounds/last.Time.Sub(began).Seconds(), "%busy")
	}
}

func TestClusterCarriesResiduals(t *testing.T) {
	s := newSite(t)
	s.write("study.toml", strings.Replace(clusterStudy, `name = "f"`, `name = "f", residuals = 2000`, 1))
	s.write("simulate.sh", `echo "$1" $(seq 1999)`)
	coordinator := s.coordinator("--listen :0")
	worker := s.spawn(coordinator.workerCommand() + " --slots 2")
	require.Zero(t, coordinator.status())
	require.Zero(t, worker.status())
	evaluations := s.history().Evaluations
	require.Len(t, evaluations, clusterBudget)
	for _, e := range evaluations {
		require.Len(t, e.Residuals[0], 2000)
		assert.Equal(t, []float64{e.X[0], 1, 2}, e.Residuals[0][:3])
		assert.InDelta(t, e.X[0]*e.X[0]+1999*2000*3999/6, e.Outputs[0], 1e-3)
	}
}

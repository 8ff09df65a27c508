//go:build unix

package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/bbob/bench"
)

const workerName = ` as (\S+);`

func TestClusterSetsABrokenWorkerAside(t *testing.T) {
	s := newSite(t)
	s.release()
	coordinator := s.spawn("sapeo run --listen :0 --ack-wait 1m")
	join := coordinator.workerCommand()
	broken := s.spawn("env BROKEN=1 " + join + " --slots 1")
	name := broken.await(workerName)
	s.awaitCalls("broken", 4)
	good := s.spawn(join + " --slots 3")
	assert.Empty(t, s.finish(coordinator, good))
	assert.Len(t, s.calls("started"), clusterBudget)
	assert.Contains(t, coordinator.output(), "Worker "+name+" is set aside")
	assert.Equal(t, 1, broken.status())
	assert.Contains(t, broken.output(), "exit status 1")
	for _, e := range s.history().Evaluations {
		assert.Equal(t, good.await(workerName), e.Worker)
	}
	status := s.spawn("sapeo status --csv history.csv")
	require.Zero(t, status.status())
	assert.Equal(t, clusterBudget, strings.Count(s.read("history.csv"), ","+good.await(workerName)))
}

func TestClusterRetractsTheFailuresOfAWorkerThatWasAlone(t *testing.T) {
	s := newSite(t)
	s.release()
	s.write("simulate.sh", `[ "$BROKEN" ] || exec echo "$1"
[ "$1" = 0.5 ] || until [ -e company ]; do sleep 0.1; done
exit 1`)
	coordinator := s.spawn("sapeo run --listen :0 --ack-wait 1s")
	s.spawn("env BROKEN=1 " + coordinator.workerCommand() + " --slots 4")
	coordinator.await("Evaluation 1 failed")
	good := s.spawn(coordinator.workerCommand())
	coordinator.await("workers: 2")
	s.write("company", "")
	assert.Empty(t, s.finish(coordinator, good))
	assert.Contains(t, coordinator.output(), "evaluations [1] are retracted")
}

func TestClusterSetsABrokenWorkerAsideWhileTheGoodAreAway(t *testing.T) {
	s := newSite(t)
	s.write("hold", "0.5")
	s.write("study.toml", strings.Replace(clusterStudy, "workers = 4", "workers = 1", 1))
	coordinator := s.coordinator("--listen :0")
	good := s.spawn(coordinator.workerCommand())
	s.awaitCalls("started", 2)
	require.NoError(t, good.cmd.Process.Signal(os.Interrupt))
	require.Zero(t, good.status())
	assert.Equal(t, 1, s.spawn("env BROKEN=1 "+coordinator.workerCommand()).status())
	s.release()
	assert.Empty(t, s.finish(s.spawn(coordinator.workerCommand()), coordinator))
}

// stopAndEdit lets four jobs finish without their coordinator, and then changes the command.
func (s site) stopAndEdit(flags, secretFolder string) {
	coordinator := s.coordinator(flags)
	join := coordinator.workerCommand()
	if secretFolder != "" {
		require.NoError(s, os.Mkdir(filepath.Join(s.dir, secretFolder), 0o700))
		s.write(secretFolder+"/secret", s.read("study.cluster/secret"))
		join += " --secret " + secretFolder + "/secret"
	}
	worker := s.spawn(join + " --slots 4 --patience 2s")
	s.awaitCalls("started", 4)
	require.NoError(s, coordinator.cmd.Process.Signal(os.Interrupt))
	coordinator.status()
	s.release()
	require.Equal(s, 1, worker.status())
	require.Len(s, s.calls("finished"), 4)
	s.write("study.toml", strings.Replace(clusterStudy, `"sh"`, `"/bin/sh"`, 1))
}

func TestClusterKeepsResultsFinishedUnderAnEarlierCommand(t *testing.T) {
	for _, server := range []string{"embedded", "existing"} {
		for _, answer := range []string{"--keep", "--fresh"} {
			t.Run(server+answer, func(t *testing.T) {
				s, flags := newSite(t), "--listen :0"
				if server == "existing" {
					flags = s.server("jetstream {}")
				}
				s.stopAndEdit(flags, "")
				if answer == "--keep" {
					unanswered := s.coordinator(flags)
					assert.Equal(t, 2, unanswered.status())
					assert.Contains(t, unanswered.output(), "the command has changed")
				}
				coordinator := s.coordinator(flags + " " + answer)
				assert.Empty(t, s.finish(s.spawn(coordinator.workerCommand()), coordinator))
				if answer == "--keep" {
					assert.Len(t, s.calls("started"), clusterBudget)
				} else {
					assert.Equal(t, 4, strings.Count(s.read("study.earlier-1.journal.jsonl"), `"outputs"`))
				}
				left, _ := filepath.Glob(filepath.Join(s.dir, "study.cluster/results/*"))
				assert.Empty(t, left)
			})
		}
	}
}

// Without a shared disk, the results come only with the next worker.
func TestClusterCountsAnEarlierCommandsLateResultsOnlyWithKeep(t *testing.T) {
	for answer, calls := range map[string]int{"--keep": clusterBudget, "": clusterBudget + 4} {
		t.Run(answer, func(t *testing.T) {
			s := newSite(t)
			s.stopAndEdit("--listen :0", "node")
			coordinator := s.coordinator("--listen :0 " + answer)
			assert.Empty(t, s.finish(s.spawn(coordinator.workerCommand()+" --secret node/secret"), coordinator))
			assert.Len(t, s.calls("started"), calls)
			left, _ := filepath.Glob(filepath.Join(s.dir, "study.cluster/results/*"))
			assert.Len(t, left, calls-clusterBudget, "what does not count is not deleted")
		})
	}
}

func TestALocalRunTakesInWhatWorkersFinished(t *testing.T) {
	s := newSite(t)
	s.stopAndEdit("--listen :0", "")
	assert.Empty(t, s.finish(s.spawn("sapeo run --keep")))
	assert.Len(t, s.calls("started"), clusterBudget)
}

func TestALocalRunAcceptsAFolderThatOthersCanRead(t *testing.T) {
	s := newSite(t)
	s.stopAndEdit("--listen :0", "")
	require.NoError(t, os.Chmod(filepath.Join(s.dir, "study.cluster/secret"), 0o644))
	assert.Empty(t, s.finish(s.spawn("sapeo run --keep")))
	assert.Len(t, s.calls("started"), clusterBudget)
	assert.Equal(t, 2, s.coordinator("--listen :0").status(), "that secret may not guard new work")
}

func TestClusterTakesTellAndRetract(t *testing.T) {
	s := newSite(t)
	coordinator := s.coordinator("--listen :0")
	worker := s.spawn(coordinator.workerCommand() + " --slots 4")
	s.awaitCalls("started", 4)
	s.write("told.jsonl", `{"id": 1, "outputs": {"f": 0.5}}
{"variables": {"x": 0.123}, "outputs": {"f": 0.123}}`)
	require.Zero(t, s.spawn("sapeo tell study.toml told.jsonl").status())
	require.Zero(t, s.spawn("sapeo retract study.toml 2").status())
	s.awaitCalls("started", 6) // The worker has ended those two, and has their slots again.
	s.release()
	assert.Empty(t, s.finish(coordinator, worker))
	assert.Len(t, s.history().Retracted, 1)
	assert.Len(t, s.calls("finished"), clusterBudget-2)
}

func TestClusterRecordsAPointThatFailsEverywhere(t *testing.T) {
	for _, workers := range []int{1, 2} {
		t.Run(strings.Repeat("worker ", workers), func(t *testing.T) {
			s := newSite(t)
			processes := []*process{s.spawn("sapeo run --listen :0")}
			for range workers {
				processes = append(processes, s.spawn("env BAD=0.5 "+processes[0].workerCommand()+" --slots 4"))
			}
			processes[0].await("slots: " + []string{"4", "8"}[workers-1])
			s.release()
			failures := s.finish(processes...)
			require.Len(t, failures, 1)
			assert.Equal(t, []float64{0.5}, failures[0].X)
			assert.Len(t, s.calls("started"), clusterBudget+workers-1)
		})
	}
}

func TestClusterRefusesAnOlderScript(t *testing.T) {
	s := newSite(t)
	s.release()
	require.NoError(t, os.Mkdir(filepath.Join(s.dir, "copy"), 0o700))
	s.write("copy/study.toml", clusterStudy)
	s.write("copy/simulate.sh", `echo "$1"`)
	coordinator := s.coordinator("--listen :0")
	join := strings.TrimSuffix(coordinator.workerCommand(), "study.toml") + "copy/study.toml"
	stale := s.spawn(join)
	assert.Equal(t, 2, stale.status())
	assert.Contains(t, stale.output(), "refused: its simulate.sh differs")
	coordinator.await("is refused: its simulate.sh differs")
	assert.Empty(t, s.history().Evaluations)
	assert.Empty(t, s.finish(s.spawn(join+" --own-file simulate.sh"), coordinator))
}

func TestClusterAdmitsANodeAgainWhoseLogHasGrown(t *testing.T) {
	s := newSite(t)
	s.release()
	require.NoError(t, os.Mkdir(filepath.Join(s.dir, "node"), 0o700))
	for _, folder := range []string{".", "node"} {
		s.write(folder+"/study.toml", strings.Replace(clusterStudy, `"simulate.sh", "{x}"`, `"-c", "echo {x} | tee -a sim.log"`, 1))
		s.write(folder+"/sim.log", "from a first try\n")
	}
	for _, budget := range []string{"4", "12"} {
		coordinator := s.coordinator("--listen :0 --budget " + budget)
		require.Zero(t, s.spawn(strings.TrimSuffix(coordinator.workerCommand(), "study.toml")+"node/study.toml").status())
		require.Zero(t, coordinator.status())
	}
	assert.Empty(t, s.finish())
}

func TestClusterOnAStrictServer(t *testing.T) {
	const strict = `jetstream { max_file_store: 100KB, limits { max_request_batch: 1000 } }
max_payload: 4KB
no_auth_user: me
accounts { A { users: [{user: me}], jetstream { max_bytes_required: true } } }`
	s := newSite(t)
	s.release()
	flag := s.server(strict)
	coordinator := s.coordinator(flag)
	assert.Empty(t, s.finish(s.spawn(coordinator.workerCommand()), coordinator))

	coordinator = s.spawn("sapeo bench --algorithm random --dimensions 2 --instances 1-5 --budget 20 --out results " + flag)
	worker := s.spawn(coordinator.workerCommand())
	require.Zero(t, coordinator.status())
	runs, err := filepath.Glob(filepath.Join(s.dir, "results/.runs/*.json"))
	require.NoError(t, err)
	require.Len(t, runs, 120)
	size := 0
	for _, path := range runs {
		var result bench.Result
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(text, &result))
		require.Equal(t, worker.await(workerName), result.Record.Worker)
		size += len(text)
	}
	assert.Greater(t, size, 100<<10, "more than the server holds")
	left, _ := filepath.Glob(filepath.Join(s.dir, "results/.cluster/results/*"))
	assert.Empty(t, left)
}

func TestClusterShowsAServersRefusal(t *testing.T) {
	s := newSite(t)
	flag := s.server(`no_auth_user: me
authorization { users: [{user: me, permissions: {publish: {deny: "sapeo.>"}}}] }`)
	for _, command := range []string{"run", "bench"} {
		coordinator := s.spawn("sapeo " + command + " " + flag)
		assert.Equal(t, 2, coordinator.status(), command)
		assert.Contains(t, coordinator.output(), `Permissions Violation for Publish to "sapeo.`)
	}
	assert.Empty(t, s.history().Evaluations)
}

// shiftedStudy has a persistent program with a line left when its input ends. Its third
// answer lasts while the file hold exists.
var shiftedStudy = strings.Replace(clusterStudy, `["sh", "simulate.sh", "{x}"]`, `["sh", "-c", """
while read -r point; do
	[ $((n+=1)) = 3 ] && echo 3 > reached && while [ -e hold ]; do sleep 0.05; done
	echo 1
done
echo 4"""]
persistent = true`, 1)

func TestClusterRetractsTheShiftedAnswersOfEveryWorker(t *testing.T) {
	s := newSite(t)
	s.write("study.toml", shiftedStudy)
	coordinator := s.coordinator("--listen :0")
	join := coordinator.workerCommand() + " --slots 1"
	workers := []*process{s.spawn(join), s.spawn(join)}
	coordinator.await("workers: 2")
	s.release()
	assert.Equal(t, 1, coordinator.status())
	assert.Contains(t, coordinator.output(), "surplus line")
	assert.Equal(t, 1, max(workers[0].status(), workers[1].status()))
	assert.Len(t, s.history().Retracted, clusterBudget)
	assert.Empty(t, s.history().Evaluations)
}

func TestClusterRetractsShiftedAnswersThatComeToLightLater(t *testing.T) {
	s := newSite(t)
	s.write("study.toml", shiftedStudy)
	coordinator := s.coordinator("--listen :0")
	worker := s.spawn(coordinator.workerCommand() + " --slots 1 --patience 2s")
	s.awaitCalls("reached", 1)
	coordinator.kill()
	require.NotEmpty(t, s.history().Evaluations)
	s.release()
	require.Equal(t, 1, worker.status())

	s.write("study.toml", clusterStudy)
	next := s.spawn("sapeo run")
	assert.Empty(t, s.finish(next))
	assert.Contains(t, next.output(), "retracting")
}

//go:build unix

package main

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

func TestClusterSetsABrokenWorkerAside(t *testing.T) {
	s := newSite(t)
	s.release()
	coordinator := s.spawn("sapeo run --listen :0")
	join := coordinator.workerCommand()
	broken := s.spawn("env BROKEN=1 " + join + " --slots 1")
	name := broken.await(` as (\S+);`)
	coordinator.await("workers: 1")
	assert.Empty(t, s.finish(coordinator, s.spawn(join+" --slots 3")))
	assert.Len(t, s.calls("started"), clusterBudget)
	assert.Contains(t, coordinator.output(), "Worker "+name+" is set aside")
	assert.Equal(t, 1, broken.status())
	assert.Contains(t, broken.output(), "exit status 1")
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
		require.Equal(t, worker.await(` as (\S+);`), result.Record.Worker)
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

//go:build unix

package cli

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestClusterKeepsNoShiftedAnswer(t *testing.T) {
	for _, server := range []string{"embedded", "existing"} {
		// The last is found only when the input ends, and later than a worker may be silent.
		for _, stray := range []int{0, 3, clusterBudget} {
			t.Run(fmt.Sprint(server, stray), func(t *testing.T) {
				s, flags := newSite(t), "--listen :0"
				if server == "existing" {
					flags = s.server("jetstream {}")
				}
				s.write("study.toml", "persistent = true\n"+strings.Replace(clusterStudy, `, "{x}"`, "", 1))
				s.write("simulate.sh", fmt.Sprintf(`[ $STRAY = 0 ] && echo 4
while read -r input; do
	n=$((n+1)); [ $STRAY = $n ] && echo 4
	if [ $STRAY = %d ] && [ $n = 2 -o $n = $STRAY ]; then sleep %g; fi
	sleep 0.02; echo "$input" | sed s/x/f/
done`, clusterBudget, 1.5*ackWait.Seconds()))
				coordinator := s.coordinator(flags)
				worker := s.spawn(fmt.Sprintf("env STRAY=%d %s --slots 1", stray, coordinator.workerCommand()))
				require.Equal(t, 1, coordinator.status())
				assert.Contains(t, coordinator.output(), "surplus line")
				worker.status()
				for _, e := range s.history().Evaluations {
					assert.Equal(t, e.X, e.Outputs)
				}

				coordinator = s.coordinator(flags)
				assert.Empty(t, s.finish(s.spawn("env STRAY=never "+coordinator.workerCommand()), coordinator))
			})
		}
	}
}

func TestClusterHoldsNoSecretOfAWorker(t *testing.T) {
	s := newSite(t)
	study := strings.Replace(clusterStudy, `"{x}"`, `"{x}", "--api-key", "sk-123"`, 1)
	s.write("study.toml", study)
	s.write("own.toml", strings.Replace(study, "sk-123", "sk-456", 1))
	s.write("simulate.sh", `[ $1 = 0.5 ] || exec echo $1; set -x; : login "$NODE_TOKEN" "$3"; exit 1`)
	coordinator := s.coordinator("--listen :0")
	worker := s.spawn("env NODE_TOKEN=Zq81mmTt0p " + strings.Replace(coordinator.workerCommand(), "study.toml", "own.toml", 1))
	failures := s.finish(coordinator, worker)
	require.Len(t, failures, 1)
	assert.Contains(t, failures[0].Error, "login *** ***")

	shown := coordinator.output() + worker.output()
	require.NoError(t, filepath.WalkDir(s.dir, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) != ".toml" {
			shown += s.read(strings.TrimPrefix(path, s.dir))
		}
		return err
	}))
	assert.NotRegexp(t, "sk-123|sk-456|Zq81", shown)
}

func TestClusterFillsTemplatesAndRefusesAnOlderOne(t *testing.T) {
	s := newSite(t)
	require.NoError(t, os.Mkdir(filepath.Join(s.dir, "copy"), 0o700))
	study := "templates = ['simulate.sh']\n" + strings.Replace(clusterStudy, `name = "f"`, `name = "f", file = "log", pattern = 'f is (\S+)'`, 1)
	for _, folder := range []string{".", "copy"} {
		s.write(folder+"/study.toml", study)
		s.write(folder+"/simulate.sh", "echo f is {x} in "+folder+" > log")
	}
	coordinator := s.coordinator("--listen :0")
	join := strings.TrimSuffix(coordinator.workerCommand(), "study.toml") + "copy/study.toml"
	stale := s.spawn(join)
	assert.Equal(t, 2, stale.status())
	assert.Contains(t, stale.output(), "refused: its simulate.sh differs")
	assert.Empty(t, s.finish(s.spawn(join+" --own-file simulate.sh"), coordinator))
}

func TestClusterKeepsToStepsAndEndsAtATarget(t *testing.T) {
	s := newSite(t)
	s.release()
	s.write("study.toml", strings.NewReplacer("start = 0.5", "step = 0.1", `name = "f"`, `name = "f", target = 0.1`).Replace(clusterStudy))
	coordinator := s.coordinator("--listen :0 --out report")
	worker := s.spawn(coordinator.workerCommand())
	require.Zero(t, coordinator.status())
	assert.Zero(t, worker.status())
	assert.Contains(t, s.read("report/report.html"), "0 pending. The target is reached")
	assert.Regexp(t, `^(\d\.\d\n)+$`, s.read("started"))
}

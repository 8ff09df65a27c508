//go:build unix

package algorithm_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/program"
)

func TestRunReturnsNoShiftedAnswer(t *testing.T) {
	task := problems.Task{Space: problems.Cube(1, 0, 1), Objectives: 1}
	for _, stray := range []string{"2", "5"} {
		simulator, err := program.New(task, program.Config{Persistent: true, Command: []string{
			"sh", "-c", `while read -r input; do n=$((n+1)); [ $n = $0 ] && echo 0; sleep 0.02; echo $n; done`, stray,
		}})
		require.NoError(t, err)
		defer simulator.Close()
		optimizer, err := catalog.New().Build("random", catalog.Run{Task: task, Seed: 1})
		require.NoError(t, err)

		result, err := algorithm.Run(t.Context(), simulator, optimizer, algorithm.Settings{Budget: 5})
		require.ErrorAs(t, err, new(*program.SurplusError))
		assert.Equal(t, algorithm.Failed, result.Stop)
		assert.NotEmpty(t, result.Trials)
		assert.Empty(t, result.Best())
	}
}

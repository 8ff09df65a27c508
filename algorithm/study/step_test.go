package study

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/problems"
)

// forEveryAlgorithm runs each algorithm of the catalog on each kind of task that it
// takes. pose gives a task at least four variables, and returns the check of an ask.
func forEveryAlgorithm(t *testing.T, pose func(*problems.Task, *rand.Rand) (allowed func(x []float64) bool)) {
	t.Helper()
	parts, random := catalog.New(), rand.New(rand.NewPCG(1, 2))
	for _, entry := range append(parts.Sections()[0].Entries, parts.Sections()[1].Entries...) {
		runs := 0
		for _, task := range []problems.Task{
			{Objectives: 1, Constraints: 1}, {Objectives: 2}, {Objectives: 1, Noisy: true}, {Objectives: 1, Residuals: []int{2}},
		} {
			allowed := pose(&task, random)
			truth := func(x []float64) []float64 { return []float64{math.Hypot(x[0]-x[3], x[1]-2), math.Abs(x[2]-9) - 99} }
			optimizer, err := parts.Build(entry.Name, catalog.Run{Task: task, Seed: random.Uint64(), Budget: 30, Truth: truth})
			if err != nil {
				continue
			}
			runs++
			problem := problems.New(task, func(_ context.Context, x []float64) (problems.Outcome, error) {
				assert.True(t, allowed(x), "%s asks %v of %+v", entry.Name, x, task)
				y := truth(x)
				if task.Residuals != nil {
					return problems.Outcome{Residuals: [][]float64{y}}, nil
				}
				return problems.Outcome{Objectives: y[:task.Objectives], Constraints: y[2-task.Constraints:]}, nil
			})
			result, err := algorithm.Run(t.Context(), problem, optimizer, algorithm.Settings{Budget: 30})
			require.NoError(t, err, entry.Name)
			require.NotEmpty(t, result.Best(), entry.Name)
		}
		assert.Positive(t, runs, entry.Name)
	}
}

func TestNoAskBreaksAStep(t *testing.T) {
	forEveryAlgorithm(t, func(task *problems.Task, random *rand.Rand) func([]float64) bool {
		// In hundredths.
		least, step := []int{random.IntN(999) - 500, 1 + random.IntN(99), 100}, []int{1 + random.IntN(70), 1 + random.IntN(70), 300}
		for i := range least {
			most := least[i] + step[i]*(3+random.IntN(200)) + 100
			task.Space = append(task.Space, problems.Variable{Min: float64(least[i]) / 100, Max: float64(most) / 100, Step: float64(step[i]) / 100})
		}
		task.Space[1].Log, task.Space[2].Kind = true, problems.Integer
		task.Space = append(task.Space, problems.Variable{Max: 1})
		return func(x []float64) bool {
			for i := range least {
				hundredths := math.Round(100 * x[i])
				if x[i] != hundredths/100 || (int(hundredths)-least[i])%step[i] != 0 || x[i] < task.Space[i].Min || x[i] > task.Space[i].Max {
					return false
				}
			}
			return true
		}
	})
}

func TestAStudyKeepsToItsSteps(t *testing.T) {
	folder := t.TempDir()
	stepped := []string{"max = 1", "max = 1, step = 0.15, start = 0.44999999999999996"}
	d := define(t, folder, dial, stepped...)
	for _, d.Budget = range []int{3, 60} {
		finish(t, d, func(_ context.Context, x []float64) []float64 { return x })
	}
	s := open(t, d)
	var asked []string
	for _, e := range s.Evaluations {
		asked = append(asked, e.Variables[0].Text())
	}
	assert.ElementsMatch(t, []string{"0.0", "0.15", "0.3", "0.45", "0.6", "0.75", "0.9"}, asked)
	assert.Equal(t, "0.45", asked[0])
	assert.Equal(t, algorithm.Exhausted, stopOf(s.History))
	assert.Empty(t, restarts(t, d))

	const told = `{"variables": {"x": %v}, "outputs": [0.3]}`
	_, recorded, err := tellAnew(t, d, fmt.Sprintf(told, "0.30000000000000004"))
	require.NoError(t, err)
	assert.Zero(t, recorded)
	_, _, err = tellAnew(t, d, fmt.Sprintf(told, 0.31))
	assert.ErrorIs(t, err, ErrOutside)
	assert.ErrorContains(t, err, "in steps of 0.15")

	h, _ := finish(t, define(t, folder, dial, "max = 1", "max = 1, step = 0.1"), func(_ context.Context, x []float64) []float64 { return x })
	assert.Len(t, h.Evaluations, 11+3, "0.15, 0.45 and 0.75 are now outside")

	_, err = parse("dial.toml", []byte("variable = [{name = 'x', min = 0, max = 1,\nstep = 2}]\nobjective = [{name = 'f'}]"))
	assert.ErrorContains(t, err, `line 2: variable "x": its step 2 is larger than its range; change the step`)
}

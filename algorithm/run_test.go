package algorithm_test

import (
	"context"
	"errors"
	"math"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/problems"
)

// counter asks for 0, 1, 2, … up to its limit.
type counter struct {
	asked, told, limit int
	tellErr            error
}

func (c *counter) Ask() (algorithm.Request, error) {
	if c.limit > 0 && c.asked == c.limit {
		return algorithm.Request{Stop: algorithm.Exhausted}, nil
	}
	c.asked++
	return algorithm.Request{X: []float64{float64(c.asked - 1)}}, nil
}

func (c *counter) Tell(algorithm.Trial) error {
	c.told++
	return c.tellErr
}

var line = problems.Cube(1, 0, 100)

func TestRunSpendsExactlyItsBudget(t *testing.T) {
	for _, workers := range []int{0, 1, 4, 50} {
		var calls atomic.Int64
		problem := problems.Scalar(line, func(x []float64) float64 { calls.Add(1); return math.Sqrt(x[0] - 2) })
		optimizer := &counter{}
		result, err := algorithm.Run(t.Context(), problem, optimizer, algorithm.Settings{Budget: 5, Workers: workers})
		require.NoError(t, err)
		assert.Equal(t, []int{5, 5, 5}, []int{int(calls.Load()), optimizer.told, len(result.Trials)})
		assert.Equal(t, []float64{2}, result.Best()[0].X, "the NaNs before it count, as failures")
	}
}

func TestRunDoesNotWaitForTheSlowest(t *testing.T) {
	release := make(chan struct{})
	problem := problems.Scalar(line, func(x []float64) float64 {
		switch x[0] {
		case 0:
			<-release
		case 20:
			close(release)
		}
		return 0
	})
	result, err := algorithm.Run(t.Context(), problem, &counter{limit: 21}, algorithm.Settings{Budget: 99, Workers: 2})
	require.NoError(t, err)
	assert.Len(t, result.Trials, 21)
	assert.Equal(t, algorithm.Exhausted, result.Stop)
}

func TestInterruptedRunKeepsWhatFinished(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	problem := problems.New(problems.Task{Space: line, Objectives: 1}, func(ctx context.Context, x []float64) (problems.Outcome, error) {
		if x[0] == 3 {
			cancel()
		}
		return problems.Outcome{Objectives: x}, ctx.Err()
	})
	result, err := algorithm.Run(ctx, problem, &counter{}, algorithm.Settings{Budget: 9})
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, algorithm.Interrupted, result.Stop)
	assert.Len(t, result.Trials, 3, "an abandoned evaluation is no failure")
}

func TestRunStopsOnErrorsAndOnRequest(t *testing.T) {
	problem := problems.Scalar(line, func(x []float64) float64 { return x[0] })
	full := errors.New("disk full")
	result, err := algorithm.Run(t.Context(), problem, &counter{tellErr: full}, algorithm.Settings{Budget: 9})
	require.ErrorIs(t, err, full)
	assert.Equal(t, algorithm.Failed, result.Stop)
	assert.Len(t, result.Trials, 1)

	reached := func(algorithm.Trial) algorithm.Reason { return algorithm.TargetReached }
	result, err = algorithm.Run(t.Context(), problem, &counter{}, algorithm.Settings{Budget: 9, Observe: reached})
	require.NoError(t, err)
	assert.Equal(t, algorithm.TargetReached, result.Stop)

	_, err = algorithm.Run(t.Context(), problem, &counter{}, algorithm.Settings{})
	require.ErrorContains(t, err, "budget")
}

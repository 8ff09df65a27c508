package sapeo_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/cmaes"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/problems"
)

// stubborn proposes the same point in every generation.
type stubborn []float64

func (s stubborn) Propose(*sapeo.View) sapeo.Proposal {
	return sapeo.Proposal{Points: [][]float64{s}, Measure: true}
}

var originTask = problems.Task{Space: problems.Cube(2, 0, 1), Objectives: 1}

// askedPoints drives a run, and reads each origin if watch is set.
func askedPoints(t *testing.T, config sapeo.Config, count int, watch bool) (points [][]float64, origins []sapeo.Origin) {
	optimizer, err := sapeo.New(originTask, config)
	require.NoError(t, err)
	for range count {
		request, err := optimizer.Ask()
		require.NoError(t, err)
		if points = append(points, request.X); watch {
			origins = append(origins, optimizer.Origin())
		}
		outcome := problems.Outcome{Objectives: []float64{math.Hypot(request.X[0]-0.3, 3*(request.X[1]-0.6))}}
		require.NoError(t, optimizer.Tell(algorithm.NewTrial(originTask, request.X, outcome, nil)))
	}
	return points, origins
}

func TestOriginNamesAnyProposerAndChangesNoAsk(t *testing.T) {
	point := stubborn{0.125, 0.875}
	config := func() sapeo.Config {
		c := sapeo.Default(originTask)
		c.Proposers = append(c.Proposers, point)
		return c
	}
	watched, origins := askedPoints(t, config(), 60, true)
	unwatched, _ := askedPoints(t, config(), 60, false)
	assert.Equal(t, unwatched, watched)

	i := slices.IndexFunc(watched, func(x []float64) bool { return slices.Equal(x, point) })
	require.GreaterOrEqual(t, i, 0)
	assert.Equal(t, len(config().Proposers), origins[i].Proposer)
	assert.Equal(t, sapeo.Proposed, origins[i].Cause)
	assert.Less(t, origins[i].Low[0], origins[i].High[0])
}

func TestOriginFollowsStepsAndRestarts(t *testing.T) {
	_, origins := askedPoints(t, sapeo.Config{Host: cmaes.Config{Step: 0.1}.New}, 3000, true)
	assert.InDelta(t, 0.1, origins[0].Step, 1e-12)
	assert.Nil(t, origins[0].Predicted)
	i := slices.IndexFunc(origins, func(o sapeo.Origin) bool { return o.Restarts == 1 })
	require.Positive(t, i)
	assert.Less(t, origins[i-1].Step, 1e-4)
	assert.InDelta(t, cmaes.DefaultStep, origins[i].Step, 1e-12)
}

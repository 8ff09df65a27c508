package sapeo_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/cmaes"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/es"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/algorithm/smsemoa"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

func byRisk(level float64) *dominance.Fronts {
	return &dominance.Fronts{Chain: []dominance.Relation{dominance.Risk{Level: level}, dominance.Exact{}}}
}

func sphereAt(x []float64, center float64) (sum float64) {
	for _, v := range x {
		sum += (v - center) * (v - center)
	}
	return sum
}

func TestLateResultsCalibrateToo(t *testing.T) {
	least := math.Inf(1)
	optimizer := mustNew(t, problems.Task{Space: problems.Cube(3, -2, 2), Objectives: 1}, sapeo.Config{
		Host: cmaes.Config{}.New, Model: &kriging.Local{Trend: kriging.Quadratic}, Selection: byRisk(0.1),
		Trace: func(trace sapeo.Trace) {
			if trace.Predicted != nil {
				least = min(least, trace.Widening)
			}
		},
	})
	drive(t, optimizer, func(x []float64) float64 { return sphereAt(x, 1) }, 16, 120)
	require.Less(t, least, 3.0)
}

func TestTheRelationAsksForRepeatsUnderNoise(t *testing.T) {
	for _, trusting := range []bool{false, true} {
		task, rng := oneNoisy(problems.Cube(2, -2, 2)), rand.New(rand.NewPCG(1, 2))
		optimizer := mustNew(t, task, sapeo.Config{
			Host: es.Config{Plus: true}.New, Model: &kriging.Local{}, Selection: byRisk(0.2), Trusting: trusting,
		})
		asked, _ := drive(t, optimizer, func(x []float64) float64 { return sphereAt(x, 1) * math.Exp(0.1*rng.NormFloat64()) }, 1, 300)
		slices.SortFunc(asked, slices.Compare)
		repeats := len(asked) - len(slices.CompactFunc(asked, slices.Equal))
		require.Equal(t, !trusting, repeats > 0, "%d repeats", repeats)
		require.Less(t, repeats, 60)
	}
}

func TestTolerantSelectionHalvesTheEvaluationsOfSeveralObjectives(t *testing.T) {
	volume := func(config sapeo.Config, budget int) (sum float64) {
		task := problems.Task{Space: problems.Cube(4, -3, 3), Objectives: 2}
		config.Host = smsemoa.Config{}.New
		optimizer := mustNew(t, task, config)
		var values [][]float64
		for range budget {
			request, err := optimizer.Ask()
			require.NoError(t, err)
			objectives := []float64{sphereAt(request.X, -1), sphereAt(request.X, 1)}
			require.NoError(t, optimizer.Tell(algorithm.Trial{ID: request.ID, X: request.X, Outcome: problems.Outcome{Objectives: objectives}}))
			values = append(values, objectives)
		}
		return archive.Hypervolume(values, []float64{16, 16})
	}
	for seed := range uint64(3) {
		tolerant := sapeo.Config{Model: new(kriging.Adaptive), Selection: new(dominance.Tolerant), Seed: seed}
		require.Greater(t, volume(tolerant, 50), volume(sapeo.Config{Seed: seed}, 100))
	}
}

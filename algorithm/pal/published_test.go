package pal

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/table"
	"github.com/sapeo-go/sapeo/problems/table/example"
)

func springs(tb testing.TB) *table.Table {
	tb.Helper()
	springs, err := example.Table()
	require.NoError(tb, err)
	return springs
}

func replay(tb testing.TB, t *table.Table, config Config, budget int) Run {
	tb.Helper()
	r, err := NewReplay(t)
	require.NoError(tb, err)
	r.Budget = budget
	run, err := r.Run(tb.Context(), config)
	require.NoError(tb, err)
	return run
}

func tell(tb testing.TB, s *Search, row int, values ...float64) {
	tb.Helper()
	require.NoError(tb, s.Tell(algorithm.Trial{X: []float64{float64(row)}, Outcome: problems.Outcome{Objectives: values}}))
}

func TestPublishedRulesClassifyAndClaimNothingOnRealData(t *testing.T) {
	for _, spec := range []string{"pal", "epal", "safe", "safe:mode=theory", "epal:sampling=random", "epal:noisy=true"} {
		config, err := ParseRule(spec)
		require.NoError(t, err)
		run := replay(t, springs(t), config, 0)
		assert.Equal(t, Classified, run.Stop, spec)
		assert.Contains(t, run.Caveat, "no guarantee", spec)
		assert.Nil(t, run.Claim, spec)
		assert.Less(t, run.Last.Union.HypervolumeError, run.Steps[4].Union.HypervolumeError, spec)
	}
}

func TestParEGOBeatsRandomOrder(t *testing.T) {
	parEGO, random := replay(t, springs(t), Config{Rule: ParEGO}, 40), replay(t, springs(t), Config{Rule: RandomOrder}, 40)
	assert.Equal(t, algorithm.BudgetSpent, parEGO.Stop)
	assert.Equal(t, random.Measured[:15], parEGO.Measured[:15], "the rules share their initial rows")
	assert.Less(t, parEGO.Last.HypervolumeError, random.Last.HypervolumeError/2)
}

func TestTheoryModeKeepsNestedRectanglesAroundTheTruth(t *testing.T) {
	line := table.Feature{Values: make([]float64, 30)}
	for row := range line.Values {
		line.Values[row] = float64(row) / 29
	}
	truth := func(row int) []float64 {
		return []float64{math.Sin(4 * line.Values[row]), math.Cos(4 * line.Values[row])}
	}
	config := Config{Rule: Safe, Prior: &Prior{Length: 0.3, Noise: 0.05}, Initial: -1, Epsilon: []Tolerance{{Absolute: 0.2}}}
	s, err := New([]table.Feature{line}, 2, config)
	require.NoError(t, err)
	random, last := rand.New(rand.NewPCG(3, 4)), unbounded(30, 2)
	for rows := []int{}; rows != nil; {
		now, err := s.Snapshot()
		require.NoError(t, err)
		for row := range 30 {
			assert.True(t, atMost(last.lo(row), now.lo(row)) && atMost(now.lo(row), truth(row)) && atMost(truth(row), now.up(row)) && atMost(now.up(row), last.up(row)))
		}
		last = now.Rectangles
		rows, err = s.Next(1)
		require.NoError(t, err)
		for _, row := range rows {
			tell(t, s, row, truth(row)[0]+0.05*random.NormFloat64(), truth(row)[1]+0.05*random.NormFloat64())
		}
	}
	result, err := s.Result()
	require.NoError(t, err)
	assert.Equal(t, algorithm.Converged, result.Stop)
	assert.Less(t, len(slices.Compact(slices.Sorted(slices.Values(result.Measured)))), len(result.Measured), "noisy rows are measured again")
}

func TestBadRulesAreErrors(t *testing.T) {
	for _, spec := range []string{"", "best", "pal:mode=fast", "default:scale=2", "safe:scale=-1", "safe:noise=0.1", "epal:initial=1", "random:initial=9", "pal:scale=NaN"} {
		_, err := ParseRule(spec)
		assert.Error(t, err, spec)
	}
	_, err := Config{Noisy: true}.resolve(10, 2)
	assert.ErrorContains(t, err, "measures each row once")
}

func FuzzParseRule(f *testing.F) {
	f.Add("safe:mode=theory,length=0.2,noise=0.1,initial=-1")
	f.Fuzz(func(t *testing.T, spec string) {
		if config, err := ParseRule(spec); err == nil {
			_, err = config.resolve(10, 2)
			require.NoError(t, err)
		}
	})
}

package sampler

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems"
)

type objective func(suggest func(Parameter) float64) float64

func ranged(name string, low, high float64) Parameter {
	return Parameter{Name: name, Min: low, Max: high}
}

func newSampler(t require.TestingT) *Sampler {
	s, err := New(Config{Objectives: 1, Seed: 1})
	require.NoError(t, err)
	return s
}

// optimize adds trials, and returns the best of their values.
func optimize(t require.TestingT, s *Sampler, count int, f objective) float64 {
	best := math.Inf(1)
	for range count {
		trial := Trial{Number: len(s.trials), State: Complete}
		value := f(func(p Parameter) float64 {
			var err error
			p.Value, err = s.Suggest(trial.Number, p)
			require.NoError(t, err)
			trial.Parameters = append(trial.Parameters, p)
			return p.Value
		})
		trial.Objectives, best = []float64{value}, min(best, value)
		require.NoError(t, s.Record(trial))
	}
	return best
}

func TestConditionsAreInferred(t *testing.T) {
	s := newSampler(t)
	best := optimize(t, s, 80, func(suggest func(Parameter) float64) float64 {
		suggest(Parameter{Name: "seed", Integer: true, Max: 1e6})
		if suggest(Parameter{Name: "model", Choices: []string{"tree", "net", "line"}}) != 1 {
			return 2
		}
		layers, loss := suggest(Parameter{Name: "layers", Integer: true, Min: 1, Max: 2}), 1.0
		for i := range int(layers) {
			loss += math.Pow(suggest(ranged(fmt.Sprint("units", i), 0, 1))-0.3, 2) - 0.5
		}
		return loss
	})
	assert.Less(t, best, 1e-2)
	space, _ := s.infer()
	assert.Equal(t, []string{"", "", "p1 in [1]", "p1 in [1]", "p2 >= 2"}, list.Map(space, func(v problems.Variable) string { return v.When }))
}

func TestAnEditedRangeReplacesTheOldAndAParameterIsForgotten(t *testing.T) {
	s := newSampler(t)
	optimize(t, s, 10, func(suggest func(Parameter) float64) float64 {
		return suggest(ranged("x", 0, 10)) + suggest(ranged("old", 0, 1))
	})
	best := optimize(t, s, 40, func(suggest func(Parameter) float64) float64 {
		return math.Pow(suggest(ranged("x", 20, 30))-27, 2)
	})
	assert.Less(t, best, 1e-6)
	space, _ := s.infer()
	assert.Equal(t, problems.Space{{Name: "p0", Min: 20, Max: 30}}, space)
}

func TestAPointThatRunsElsewhereIsNotSuggested(t *testing.T) {
	p, taken := Parameter{Name: "n", Integer: true, Max: 3}, []Trial{}
	for n, state := range []State{Complete, Running, Running} {
		p.Value = float64(n)
		taken = append(taken, Trial{Number: n, State: state, Parameters: []Parameter{p}, Objectives: []float64{1}})
	}
	for seed := range uint64(10) {
		s, err := New(Config{Objectives: 1, Seed: seed})
		require.NoError(t, err)
		require.NoError(t, s.Record(taken...))
		value, err := s.Suggest(3, p)
		require.NoError(t, err)
		assert.Equal(t, 3.0, value)
	}
}

func TestEveryValueFitsTheRangeOfItsTrial(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		optimize(t, newSampler(t), 8, func(suggest func(Parameter) float64) (sum float64) {
			for _, name := range rapid.SliceOfDistinct(rapid.SampledFrom([]string{"a", "b", "c"}), rapid.ID).Draw(t, "names") {
				p := Parameter{Name: name, Integer: name == "a", Log: rapid.Bool().Draw(t, "log")}
				p.Step, p.Min = float64(rapid.IntRange(0, 3).Draw(t, "step")), float64(rapid.IntRange(1, 9).Draw(t, "min"))
				p.Max = p.Min + max(p.Step, 1)*float64(rapid.IntRange(0, 4).Draw(t, "steps"))
				if name == "c" {
					p = Parameter{Name: name, Choices: []string{"2", "1", "x"}[:rapid.IntRange(1, 3).Draw(t, "choices")]}
				}
				value := suggest(p)
				require.True(t, p.span().variable("").Allows(value), "%v for %+v", value, p)
				sum += value
			}
			return sum
		})
	})
}

func TestBadInput(t *testing.T) {
	_, err := New(Config{Objectives: 1, Algorithm: "sapoe"})
	assert.ErrorContains(t, err, "sapeo")
	s := newSampler(t)
	assert.ErrorContains(t, s.Record(Trial{State: Complete}), "0 objectives")
	assert.ErrorContains(t, s.Record(Trial{State: Failed, Parameters: []Parameter{{Choices: []string{"a"}, Value: 1}}}), "no choice 1")
	_, err = s.Suggest(0, ranged("x", 1, 0))
	assert.ErrorContains(t, err, `parameter "x"`)
}

func TestAPrunedTrialCountsWithTheValueThatItWasHeadingFor(t *testing.T) {
	s := newSampler(t)
	require.NoError(t, s.Record(Trial{State: Complete, Objectives: []float64{1}, Curve: map[int]float64{0: 9, 5: 3}}))
	pruned := func(curve map[int]float64) []float64 { return s.objectives(Trial{State: Pruned, Curve: curve}) }
	assert.Equal(t, []float64{5}, pruned(map[int]float64{0: 20, 5: 7}))
	assert.Equal(t, []float64{1}, pruned(map[int]float64{0: 2}))
	assert.Nil(t, pruned(nil))
}

package studyreport

import (
	"context"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems"
)

func TestRecommendationSeesThroughLuck(t *testing.T) {
	for name, variable := range map[string]problems.Variable{
		"real":     {Name: "x", Max: 4},
		"repeated": {Name: "x", Kind: problems.Integer, Max: 4},
	} {
		s, err := study.Open(&study.Definition{
			Path: filepath.Join(t.TempDir(), name), Budget: 120, Noisy: true,
			Variables:  []study.Variable{{Variable: variable}},
			Objectives: []study.Objective{{Name: "yield", Maximize: true}},
		})
		require.NoError(t, err)
		t.Cleanup(func() { _ = s.Close() })
		assert.Nil(t, Summarize(s.History).Recommended)

		noise := rand.New(rand.NewPCG(1, 2))
		mean := func(x []float64) float64 { return 80 - (x[0]-3)*(x[0]-3) }
		require.NoError(t, s.Run(t.Context(), problems.New(s.Task(), func(_ context.Context, x []float64) (problems.Outcome, error) {
			return problems.Outcome{Objectives: []float64{mean(x) + noise.NormFloat64()}}, nil
		}), study.RunSettings{}))

		summary := Summarize(s.History)
		r := summary.Recommended
		require.NotNil(t, r, name)
		assert.Greater(t, s.Best()[0].Outputs[0], 81.5, "the best measurement flatters")
		x, err := strconv.ParseFloat(r.Variables[0].Text(), 64)
		require.NoError(t, err)
		truth := mean([]float64{x})
		assert.Greater(t, truth, 79.8, name)
		assert.True(t, r.Low < truth && truth < r.High, name)
		if r.ID != 0 {
			assert.Equal(t, s.Evaluations[r.ID-1].Variables, r.Variables)
		}
		assert.InDelta(t, 80, r.Predicted, 0.4, name)
		assert.InDelta(t, 1, r.Noise, 0.25, name)
		assert.Contains(t, strings.Join(summary.remarks(), " "), "predicts a mean yield of")
	}
}

func TestPlateauOfPenaltiesGivesNoRecommendation(t *testing.T) {
	s, err := study.Open(&study.Definition{
		Path: filepath.Join(t.TempDir(), "study"), Noisy: true,
		Variables:  []study.Variable{{Variable: problems.Variable{Name: "x", Max: 30}}},
		Objectives: []study.Objective{{Name: "cost"}},
	})
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Close() })
	results := []study.Measurement{{X: []float64{30}, Outputs: []float64{9}}}
	for x := range 30 {
		results = append(results, study.Measurement{X: []float64{float64(x)}, Outputs: []float64{1e50}})
	}
	_, err = s.Tell(results...)
	require.NoError(t, err)
	assert.Nil(t, Summarize(s.History).Recommended)
}

// summarizeRun runs a study of x and y in [0, 4], and returns its summary.
func summarizeRun(t *testing.T, d study.Definition, measure func(x, y float64) []float64) Summary {
	t.Helper()
	d.Path = filepath.Join(t.TempDir(), "study")
	d.Variables = []study.Variable{{Variable: problems.Variable{Name: "x", Max: 4}}, {Variable: problems.Variable{Name: "y", Max: 4}}}
	s, err := study.Open(&d)
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Close() })
	require.NoError(t, s.Run(t.Context(), problems.New(s.Task(), func(_ context.Context, x []float64) (problems.Outcome, error) {
		outputs := measure(x[0], x[1])
		return problems.Outcome{Objectives: outputs[:len(d.Objectives)], Constraints: outputs[len(d.Objectives):]}, nil
	}), study.RunSettings{}))
	return Summarize(s.History)
}

func TestRecommendedSetInTheUsersUnits(t *testing.T) {
	truth := func(x, y float64) []float64 { return []float64{10 + x, 20 + x*x + y, 100 + 5*y, 50 - x} }
	noise := rand.New(rand.NewPCG(1, 2))
	least, most, ceiling := 105.0, 115.0, 49.0
	summary := summarizeRun(t, study.Definition{
		Budget: 60, Noisy: true,
		Objectives:  []study.Objective{{Name: "yield", Maximize: true}, {Name: "cost"}},
		Constraints: []study.Constraint{{Name: "heat", Min: &least, Max: &most}, {Name: "mass", Max: &ceiling}},
	}, func(x, y float64) []float64 {
		return list.Map(truth(x, y), func(v float64) float64 { return v + 0.1*noise.NormFloat64() })
	})
	assert.Nil(t, summary.Recommended)
	require.Greater(t, len(summary.RecommendedSet), 5)
	for _, r := range summary.RecommendedSet {
		x, _ := strconv.ParseFloat(r.Variables[0].Text(), 64)
		y, _ := strconv.ParseFloat(r.Variables[1].Text(), 64)
		for k, name := range []string{"yield", "cost", "heat", "mass"} {
			e := r.Outputs[name]
			assert.InDelta(t, truth(x, y)[k], e.Mean, 0.2, name)
			assert.True(t, e.Low < e.Mean && e.Mean < e.High, name)
		}
	}
	var text strings.Builder
	require.NoError(t, summary.Print(&text))
	assert.Contains(t, text.String(), "with predicted means and 95 % intervals")
}

func TestUndeclaredNoiseIsTold(t *testing.T) {
	noise := rand.New(rand.NewPCG(1, 2))
	bowl := func(x, y float64) float64 { return (x-1)*(x-1) + (y-2.5)*(y-2.5) }
	for name, f := range map[string]func(x, y float64) float64{
		"noisy":   func(x, y float64) float64 { return bowl(x, y) + 0.05*noise.NormFloat64() },
		"smooth":  bowl,
		"rugged":  func(x, y float64) float64 { return bowl(x, y) + math.Sin(40*x)*math.Sin(55*y) },
		"stepped": func(x, y float64) float64 { return math.Floor(20 * bowl(x, y)) },
	} {
		summary := summarizeRun(t, study.Definition{Budget: 150, Objectives: []study.Objective{{Name: "cost"}}},
			func(x, y float64) []float64 { return []float64{f(x, y)} })
		if name != "noisy" {
			assert.Empty(t, summary.UndeclaredNoise, name)
			continue
		}
		assert.InDelta(t, 0.05, summary.UndeclaredNoise["cost"], 0.035)
		assert.Contains(t, strings.Join(summary.remarks(), " "), "set noisy = true")
	}
}

package studyreport

import (
	"context"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm/study"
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
		assert.Greater(t, mean(s.Evaluations[r.ID-1].X), 79.8, name)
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

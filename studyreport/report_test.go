package studyreport_test

import (
	"context"
	"errors"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/studyreport"
)

func Example() {
	folder, _ := os.MkdirTemp("", "study")
	defer os.RemoveAll(folder)
	s, err := study.Open(&study.Definition{
		Path:       filepath.Join(folder, "oven"),
		Variables:  []study.Variable{{Variable: problems.Variable{Name: "celsius", Min: 100, Max: 300}}},
		Objectives: []study.Objective{{Name: "yield", Maximize: true}},
	})
	if err != nil {
		log.Panic(err)
	}
	defer s.Close()
	_, err = s.Tell(
		study.Measurement{X: []float64{150}, Outputs: []float64{81}},
		study.Measurement{X: []float64{280}, Error: "burnt"},
	)
	if err := errors.Join(err, studyreport.Write(s.History, folder), studyreport.Summarize(s.History).Print(os.Stdout)); err != nil {
		log.Panic(err)
	}
	// Output:
	// 2 evaluations, 1 failed, 0 pending. Unfinished.
	// Latest failure (evaluation 2): burnt
	//
	// Best (evaluation 1):
	// name     value
	// yield       81
	// celsius    150
}

const markup = "<script>alert(1)</script>"

// page returns the report of a random search whose second objective is given.
func page(t *testing.T, budget int, second func(x []float64) float64) string {
	t.Helper()
	folder := t.TempDir()
	s, err := study.Open(&study.Definition{
		Path: filepath.Join(folder, "study"), Budget: budget, Algorithm: "random",
		Variables: []study.Variable{
			{Variable: problems.Variable{Name: "x", Max: 1}},
			{Variable: problems.Variable{Name: "kind", Kind: problems.Categorical, Values: []string{"plain", markup}}},
		},
		Objectives:  []study.Objective{{Name: "first"}, {Name: "second", Maximize: true}},
		Constraints: []study.Constraint{{Name: markup, Min: new(0.2)}},
	})
	require.NoError(t, err)
	defer s.Close()
	if budget > 0 {
		require.NoError(t, s.Run(t.Context(), problems.New(s.Task(), func(_ context.Context, x []float64) (problems.Outcome, error) {
			if x[0] > 0.9 {
				return problems.Outcome{}, errors.New("exit status 1\nstderr: " + markup)
			}
			return problems.Outcome{Objectives: []float64{1 + x[0], second(x)}, Constraints: x[:1]}, nil
		}), study.RunSettings{}))
	}
	require.NoError(t, studyreport.Write(s.History, folder))
	html, err := os.ReadFile(filepath.Join(folder, "report.html"))
	require.NoError(t, err)
	return string(html)
}

func TestReportHasEverySectionAndKeepsTextAsText(t *testing.T) {
	html := page(t, 60, func(x []float64) float64 { return x[0] + x[1] })
	for _, part := range []string{"Pareto set", "hypervolume", "Front", "Parallel coordinates", "exit status 1", "&lt;script&gt;"} {
		assert.Contains(t, html, part)
	}
	assert.NotContains(t, html, markup)
}

func TestModelCheckTellsSmoothFromPatternless(t *testing.T) {
	html := page(t, 100, func(x []float64) float64 { return float64(1000 + int(x[0]*1e9)%1000) })
	ordered := func(output string) float64 {
		match := regexp.MustCompile(`>` + output + `</t[dh]>\s*<td[^>]*>([\d.]+)%`).FindStringSubmatch(html)
		require.NotNil(t, match)
		percent, err := strconv.ParseFloat(match[1], 64)
		require.NoError(t, err)
		return percent
	}
	assert.Greater(t, ordered("first"), 95.0)
	assert.Less(t, ordered("second"), 70.0)
}

func TestReportOfLittleOrNothing(t *testing.T) {
	constant := func([]float64) float64 { return 7 }
	assert.Contains(t, page(t, 0, constant), "too few results")
	assert.NotContains(t, page(t, 30, constant), "NaN")
}

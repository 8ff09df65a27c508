package studyreport

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sapeo-go/sapeo/algorithm/study"
)

func TestLogScaleIsSuggestedForATinyBestValue(t *testing.T) {
	for optimum, want := range map[float64][]string{3e-5: {"x"}, 0.5: nil, -1: nil} {
		summary := summarizeRun(t, study.Definition{Budget: 120, Objectives: []study.Objective{{Name: "cost"}}},
			func(x, y float64) []float64 { return []float64{math.Hypot(x-optimum, y-2)} })
		assert.Equal(t, want, summary.WantLogScale, optimum)
		assert.Equal(t, want != nil, strings.Contains(strings.Join(summary.remarks(), " "), `scale = "log"`), optimum)
	}
}

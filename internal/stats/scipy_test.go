package stats

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAgreementWithSciPy(t *testing.T) {
	var cases struct {
		Friedman []struct {
			Blocks [][]float64
			Ranking
			Difference float64
		}
		Signed []struct {
			Differences []float64
			P           float64
		}
	}
	text, err := os.ReadFile("testdata/cases.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &cases))
	require.NotEmpty(t, cases.Friedman)
	require.NotEmpty(t, cases.Signed)

	for _, want := range cases.Friedman {
		got := Friedman(want.Blocks)
		assert.InDeltaSlice(t, want.Ranks, got.Ranks, 1e-12)
		assert.InEpsilon(t, want.Statistic, got.Statistic, 1e-10)
		assert.InEpsilon(t, want.P, got.P, 1e-9)
		assert.InEpsilon(t, want.Difference, CriticalDifference(len(got.Ranks), len(want.Blocks), 0.05), 1e-7)
	}
	for _, want := range cases.Signed {
		assert.InEpsilon(t, want.P, SignedRank(want.Differences).P, 1e-9)
	}
}

func TestFriedmanFindsNothingAmongEquals(t *testing.T) {
	assert.Equal(t, Ranking{Ranks: []float64{2, 2, 2}, P: 1}, Friedman([][]float64{{1, 1, 1}, {5, 5, 5}}))
}

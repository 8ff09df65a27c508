package pal

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseTolerance(t *testing.T) {
	for text, want := range map[string]Tolerance{
		"5%": {Share: 0.05}, "2,5 %": {Share: 0.025}, "0": {}, "1e3": {Absolute: 1000}, "0,125": {Absolute: 0.125},
	} {
		for _, typed := range []string{text, " " + text + " "} {
			got, err := ParseTolerance(typed)
			require.NoError(t, err)
			assert.Equal(t, want, got, typed)
		}
	}
	for _, text := range []string{"", "%", "-1", "101%", "inf", "NaN", "1,000", "1,2,3", "5 kg"} {
		_, err := ParseTolerance(text)
		assert.Error(t, err, text)
	}
}

func FuzzParseTolerance(f *testing.F) {
	f.Add("2,5 %")
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := ParseTolerance(text); err == nil {
			require.True(t, 0 <= got.Share && got.Share <= 1 && 0 <= got.Absolute && got.Absolute <= math.MaxFloat64)
		}
	})
}

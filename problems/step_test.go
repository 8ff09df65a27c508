package problems

import (
	"fmt"
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// The expected values come from whole numbers, which binary arithmetic gets right.
func TestStepsAreWrittenAsAPersonWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		least, step := rapid.IntRange(-1e6, 1e6).Draw(t, "least"), rapid.IntRange(1, 500).Draw(t, "step")
		steps, exponent := rapid.IntRange(1, 1e5).Draw(t, "steps"), rapid.IntRange(-14, 6).Draw(t, "exponent")
		decimal := func(units int) float64 {
			x, _ := strconv.ParseFloat(fmt.Sprint(units, "e", exponent), 64)
			return x
		}
		most := least + steps*step + rapid.IntRange(0, step-1).Draw(t, "rest")
		v := Variable{Min: decimal(least), Max: decimal(most), Step: decimal(step), Log: least > 0 && rapid.Bool().Draw(t, "log")}
		require.NoError(t, v.Validate())
		require.Equal(t, float64(steps+1), Space{v}.Size())

		domain, count := Space{v}.Domain(), rapid.IntRange(0, steps).Draw(t, "count")
		want, computed := decimal(least+count*step), v.Min+float64(count)*v.Step
		u := domain.Encode([]float64{computed})
		require.Equal(t, u, domain.Snap(u))
		require.Equal(t, fmt.Sprint(want), fmt.Sprint(domain.Decode(u)[0]))
		require.Equal(t, want, v.Tidy(computed))
		require.True(t, v.Allows(want))
		require.False(t, v.Allows(want+v.Step/100))
		require.Equal(t, []float64{v.Min, decimal(least + steps*step)}, append(domain.Decode([]float64{0}), domain.Decode([]float64{1})...))
	})
}

func TestAThirdReachesTheBound(t *testing.T) {
	assert.Equal(t, []float64{1}, Space{{Max: 1, Step: 1.0 / 3}}.Domain().Decode([]float64{1}))
}

func TestFaultySteps(t *testing.T) {
	for _, v := range []Variable{
		{Max: 1, Step: -1}, {Max: 1, Step: math.NaN()}, {Max: 1, Step: 2}, {Max: 1, Step: 1e-15},
		{Kind: Integer, Max: 9, Step: 1.5}, {Kind: Categorical, Values: []string{"a"}, Step: 1},
	} {
		assert.ErrorIs(t, v.Validate(), ErrStep, "%+v", v)
	}
}

func TestRoundingAgreesWithPrinting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		decimals := rapid.IntRange(0, 30).Draw(t, "decimals")
		x := float64(rapid.Int64().Draw(t, "digits")) / math.Pow10(decimals+rapid.IntRange(0, 2).Draw(t, "spare"))
		want, err := strconv.ParseFloat(fmt.Sprintf("%.*f", decimals, x), 64)
		require.NoError(t, err)
		require.Equal(t, want, roundTo(x, decimals))
	})
}

package problems

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var mixed = Space{
	{Min: -1e-9, Max: 3e-9},
	{Min: 0.1, Max: 1e4, Log: true},
	{Kind: Integer, Min: -2, Max: 2},
	{Kind: Integer, Min: 1, Max: 1000, Log: true},
	{Min: 7, Max: 7},
	{Kind: Categorical, Values: []string{"off", "on"}},
	{Kind: Categorical, Values: []string{"steel", "brass", "oak"}},
}

func TestDecodeGivesAllowedValuesThatEncodeBack(t *testing.T) {
	require.NoError(t, mixed.Validate())
	domain := mixed.Domain()
	require.Equal(t, []int{4, 2}, []int{domain.Ordered(), domain.Choices})
	require.Equal(t, []int{2, 3, 4, 5}, domain.Discrete())
	rapid.Check(t, func(t *rapid.T) {
		x := domain.Decode(rapid.SliceOfN(rapid.Float64Range(-1, 2), 6, 6).Draw(t, "u"))
		require.NoError(t, mixed.Check(x))
		require.False(t, x[2] == 0 && math.Signbit(x[2]), "a program must not see -0")
		for i, v := range domain.Decode(domain.Encode(x)) {
			require.InDelta(t, x[i], v, 1e-12*(mixed[i].Max-mixed[i].Min))
		}
	})
}

func TestWholeNumbersGetEqualShares(t *testing.T) {
	counts := map[float64]int{}
	for i := range 100 {
		counts[mixed[2:3].Domain().Decode([]float64{(float64(i) + 0.5) / 100})[0]]++
	}
	assert.Equal(t, map[float64]int{-2: 20, -1: 20, 0: 20, 1: 20, 2: 20}, counts)
	assert.InDelta(t, 5*1000*2*3, mixed[2:].Size(), 0)
	assert.True(t, math.IsInf(mixed.Size(), 1))
}

func TestMutationGivesAnotherAllowedValue(t *testing.T) {
	domain, random := mixed.Domain(), rand.New(rand.NewPCG(1, 2))
	rapid.Check(t, func(t *rapid.T) {
		axis := domain.Axes[rapid.SampledFrom(domain.Discrete()).Draw(t, "axis")]
		u := rapid.Float64Range(0, 1).Draw(t, "u")
		other := axis.Mutate(u, random)
		require.NotEqual(t, axis.Snap(u), other)
		require.Equal(t, other, axis.Snap(other))
	})
}

func TestBadDeclarationsNameTheCause(t *testing.T) {
	for cause, task := range map[string]Task{
		"at least one variable":              {Objectives: 1},
		`"w": its lower bound 2 is above`:    {Space: Space{{Name: "w", Min: 2, Max: 1}}, Objectives: 1},
		"variable 2: its range from 0 to Na": {Space: Box([]float64{0, 0}, []float64{1}), Objectives: 1},
		"positive lower bound":               {Space: Space{{Max: 1, Log: true}}, Objectives: 1},
		"whole numbers":                      {Space: Space{{Kind: Integer, Max: 1.5}}, Objectives: 1},
		"repeat":                             {Space: Space{{Kind: Categorical, Values: []string{"a", "a"}}}, Objectives: 1},
		"at least one objective":             {Space: Cube(1, 0, 1)},
		"starting point: variable 1":         {Space: Cube(1, 0, 1), Objectives: 1, Start: []float64{2}},
	} {
		assert.ErrorContains(t, task.Validate(), cause)
	}
}

package genetic

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm/host"
)

const draws = 40_000

// Far from the bounds, the spread β = |child − middle| / half has P(β ≤ b) = b^(index+1) / 2 for b ≤ 1.
func TestCrossoverSpread(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var crossed, near, outside float64
	for range draws {
		child := crossover(rng, []float64{0.49}, []float64{0.51}, 2)[0]
		if child == 0.49 {
			continue
		}
		crossed++
		if spread := math.Abs(child-0.5) / 0.01; spread <= 0.8 {
			near++
		} else if spread > 1 {
			outside++
		}
	}
	require.InDelta(t, crossoverRate/2, crossed/draws, 0.01)
	require.InDelta(t, math.Pow(0.8, 3)/2, near/crossed, 0.01)
	require.InDelta(t, 0.5, outside/crossed, 0.01)
}

// Far from the bounds, the mean length of a polynomial step is 1/(index + 2).
func TestMutationStep(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 1))
	var length float64
	for range draws {
		x := []float64{0.5, 0.5, 0.5, 0.5}
		mutate(rng, x, 20)
		for _, v := range x {
			length += math.Abs(v - 0.5)
		}
	}
	require.InEpsilon(t, 1.0/22, length/draws, 0.03)
}

func TestChildrenAreNewAndInsideTheCube(t *testing.T) {
	setup := host.Setup{Dimension: 2, Objectives: 2, Rand: rand.New(rand.NewPCG(3, 1))}
	draw := func([]*host.Individual) func(i, j int) int { return func(int, int) int { return 0 } }
	h, err := Config{Population: 2, CrossoverIndex: 0.1, MutationIndex: 0.1}.New(setup, Rules{Tournament: draw})
	require.NoError(t, err)
	require.Len(t, h.Generation().Offspring, 2)
	h.Update([]*host.Individual{{X: []float64{0, 1}}, {X: []float64{1, 1}}, {X: []float64{0.5, 0.5}}})
	generation := h.Generation()
	require.Len(t, generation.Parents, 2)
	require.Len(t, generation.Offspring, 1)
	for range 2000 {
		child := h.Sample()
		require.NotEqual(t, []float64{0, 1}, child)
		require.InDeltaSlice(t, []float64{0.5, 0.5}, child, 0.5)
	}
}

func TestBadOptions(t *testing.T) {
	for _, c := range []Config{{Population: 1}, {Population: 1e6}, {Offspring: -1}, {CrossoverIndex: -1}, {MutationIndex: math.NaN()}} {
		_, err := c.New(host.Setup{}, Rules{})
		require.Error(t, err, "%+v", c)
	}
}

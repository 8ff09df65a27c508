package problems

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
)

func TestSnapMeetsTheRulesAndThenStays(t *testing.T) {
	whole := slices.Repeat(Space{{Kind: Integer, Min: 1, Max: 9}}, 9)
	var different []string
	for i := range 9 {
		for j := range i {
			different = append(different, fmt.Sprintf("x%d != x%d", i+1, j+1))
		}
	}
	for _, task := range []Task{
		{Space: Cube(20, 0, 100), Rules: []string{"x1+x2+x3+x4+x5+x6+x7+x8+x9+x10+x11+x12+x13+x14+x15+x16+x17+x18+x19+x20 == 100", "x1 == 2*x20"}},
		{Space: Cube(3, 0, 1), Rules: []string{"x1 + x2 == 1", "2*x1 + 2*x2 == 2", "x1 < x3"}},
		{Space: Cube(2, 0, 1), Rules: []string{"x1 + x2 == 1", "x1 - x2 == 0.5"}},
		{Space: Cube(2, 0, 1), Rules: []string{"x1 + x2 >= 2"}},
		{Space: Cube(3, -1, 1), Rules: []string{"(x1 - 0.7)^2 + x2^2 + x3^2 < 1e-6"}},
		{Space: Cube(2, -1, 1), Rules: []string{"log(x1) > -1", "x2 == 0 or x2 > 0.9"}},
		{Space: Space{{Min: 1e-9, Max: 1, Log: true}, {Min: 1, Max: 1e9, Log: true}}, Rules: []string{"x1 * x2 == 1e-3"}},
		{Space: whole, Rules: []string{"2*x1 + 3*x2 == 23", "x3 * x4 == 24"}},
		{Space: whole, Rules: different},
	} {
		task.Objectives = 1
		require.NoError(t, task.Validate())
		random := rand.New(rand.NewPCG(1, 2))
		for _, d := range []Domain{task.Domain(), task.Domain().Whole()} {
			for range 30 {
				point := d.Snap(d.uniform(random))
				require.NoError(t, task.Space.Check(d.Decode(point)), task.Rules)
				require.NoError(t, d.Check(d.Decode(point)), task.Rules)
				require.InDeltaSlice(t, point, d.Snap(point), 1e-9, task.Rules)
			}
		}
	}
}

func TestRepairIsTheNearestPoint(t *testing.T) {
	d := Task{Space: Cube(2, 0, 1), Rules: []string{"x1^2 + x2^2 <= 0.25"}}.Domain()
	assert.InDeltaSlice(t, []float64{0.3, 0.4}, d.Snap([]float64{0.6, 0.8}), 1e-6)
	assert.InDeltaSlice(t, []float64{0.4, 0.3}, d.Hold([]float64{0.4, 0.8}, 0), 1e-6)
}

func TestMixtureLosesAnAxisAndIsDrawnEvenly(t *testing.T) {
	const draws = 1000
	d := Task{Space: Cube(6, 0, 1), Rules: []string{"x1 + x2 + x3 + x4 + x5 + x6 == 1"}}.Domain()
	require.Len(t, d.Axes, 5)
	random, mean, squares := rand.New(rand.NewPCG(1, 2)), make([]float64, 6), 0.0
	for range draws {
		x := d.Decode(d.Draw(random))
		floats.AddScaled(mean, 1.0/draws, x)
		squares += math.Pow(floats.Norm(x, 2), 2) / draws
	}
	// The moments of the flat Dirichlet law.
	assert.InDeltaSlice(t, slices.Repeat([]float64{1.0 / 6}, 6), mean, 0.02)
	assert.InDelta(t, 2.0/7, squares, 0.01)
}

func TestAMoveIsJudgedByTheRulesThatFollowIt(t *testing.T) {
	task := Task{Space: Cube(5, 0, 1), Rules: []string{"x1 + x2 + x3 == 1", "x3 < x4", "x4 * x5 < 0.3"}}
	random, verdicts := rand.New(rand.NewPCG(1, 2)), map[bool]int{}
	for _, d := range []Domain{task.Domain(), task.Domain().Whole()} {
		for range 200 {
			point, axis := d.Draw(random), random.IntN(len(d.Axes))
			x := d.Decode(point)
			point[axis] = random.Float64()
			require.Equal(t, d.Allows(point), d.stillAllows(point, x, axis))
			verdicts[d.Allows(point)]++
		}
	}
	assert.Len(t, verdicts, 2)
}

func BenchmarkDrawAMixture(b *testing.B) {
	for _, step := range []float64{0, 0.01} {
		b.Run(fmt.Sprint("step=", step), func(b *testing.B) {
			parts := make([]string, 50)
			for i := range parts {
				parts[i] = fmt.Sprint("x", i+1)
			}
			space := slices.Repeat(Space{{Max: 1, Step: step}}, len(parts))
			d := Task{Space: space, Rules: []string{strings.Join(parts, " + ") + " == 1"}}.Domain()
			random := rand.New(rand.NewPCG(1, 2))
			for b.Loop() {
				d.Draw(random)
			}
		})
	}
}

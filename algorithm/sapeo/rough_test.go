package sapeo_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sapeo-go/sapeo/problems"
)

func wideBox(dimension int) problems.Space {
	return problems.Box(slices.Repeat([]float64{-5}, dimension), slices.Repeat([]float64{5}, dimension))
}

// All five curved constraints are active at the optimum, where every variable is 1.
func TestVertexOfCurvedConstraintsIsFoundPrecisely(t *testing.T) {
	const n = 5
	result := optimize(t, problems.New(problems.Task{Space: wideBox(n), Objectives: 1, Constraints: n},
		func(_ context.Context, x []float64) (problems.Outcome, error) {
			excesses := make([]float64, n)
			for i := range x {
				excesses[i] = math.Expm1(x[i]-1) + 0.2*math.Sin(x[(i+1)%n]-1)
			}
			return problems.Outcome{Objectives: []float64{bowl(x)}, Constraints: excesses}, nil
		}), 12*n)
	assert.InDelta(t, 15, least(t, result), 1e-6)
}

func TestNoiseWithWildOutliersIsSeenThrough(t *testing.T) {
	const n = 4
	random := rand.New(rand.NewPCG(1, 2))
	closest := math.Inf(1)
	optimize(t, problems.New(problems.Task{Space: wideBox(n), Objectives: 1, Noisy: true},
		func(_ context.Context, x []float64) (problems.Outcome, error) {
			closest = min(closest, bowl(x))
			y := bowl(x) * math.Exp(0.01*random.NormFloat64())
			if random.Float64() < 0.15 {
				y += 100 * random.NormFloat64() / random.NormFloat64()
			}
			return problems.Outcome{Objectives: []float64{y}}, nil
		}), 30*n)
	assert.Less(t, closest, 1e-6)
}

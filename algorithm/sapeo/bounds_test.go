package sapeo_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/problems"
)

// onAnEdge returns a skewed bowl on the unit cube. Its least value, 0, has all variables but the last at 0.
func onAnEdge(random *rand.Rand, dimension int) func(x []float64) float64 {
	best, rows := make([]float64, dimension), make([][]float64, dimension)
	best[dimension-1] = 0.1 + 0.8*random.Float64()
	for i := range rows {
		for range dimension {
			rows[i] = append(rows[i], random.NormFloat64()/math.Sqrt(float64(dimension)))
		}
		rows[i][i] += 1.5
	}
	return func(x []float64) (sum float64) {
		for _, row := range rows {
			z := floats.Dot(row, x) - floats.Dot(row, best)
			sum += math.Exp(z) - z - 1
		}
		for _, v := range x[:dimension-1] {
			sum += 30 * math.Sin(1.5*v)
		}
		return sum
	}
}

func TestSearchLeavesAWrongVertexQuickly(t *testing.T) {
	const dimension = 10
	task := problems.Task{Space: problems.Cube(dimension, 0, 1)}
	mean := meanEvaluations(t, task, 1e-6, func(random *rand.Rand) func([]float64) float64 { return onAnEdge(random, dimension) })
	assert.Less(t, mean, 3.5*dimension)
}

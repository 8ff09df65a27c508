package trustregion

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mat"
)

// quadratic is Σ curvatureᵢ·(xᵢ − vertexᵢ)²/2.
type quadratic struct{ vertex, curvature []float64 }

func (q quadratic) Derivatives(_ int, x, gradient []float64, hessian *mat.SymDense) (mean float64) {
	if hessian != nil {
		*hessian = *mat.NewSymDense(len(x), nil)
	}
	for i, c := range q.curvature {
		gradient[i] = c * (x[i] - q.vertex[i])
		mean += gradient[i] * (x[i] - q.vertex[i]) / 2
		if hessian != nil {
			hessian.SetSym(i, i, c)
		}
	}
	return mean
}

var (
	skewed = mat.NewDense(2, 2, []float64{10, 4, 0, 20})
	middle = []float64{0.5, 0.5}
)

func TestWideRegionGivesTheOptimumOfTheCube(t *testing.T) {
	x, _ := new(Solver).Minimize(quadratic{[]float64{0.3, 1.5}, []float64{1, 50}}, skewed, middle, 100)
	assert.InDeltaSlice(t, []float64{0.3, 1}, x, 1e-9)
}

func TestStepsStayInsideAndComeNearAGridSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var s Solver
	for range 30 {
		q := quadratic{[]float64{random.Float64(), random.Float64()}, []float64{random.ExpFloat64(), random.NormFloat64()}}
		value := func(x []float64) float64 { return q.Derivatives(0, x, make([]float64, 2), nil) }
		least := value(middle)
		for i := range 101 * 101 {
			if x := []float64{float64(i/101) / 100, float64(i%101) / 100}; s.Distance(skewed, x, middle) <= 1 {
				least = min(least, value(x))
			}
		}
		x, mean := s.Minimize(q, skewed, middle, 1)
		assert.LessOrEqual(t, s.Distance(skewed, x, middle), 1.0)
		assert.Equal(t, value(x), mean)
		assert.GreaterOrEqual(t, value(middle)-mean, (value(middle)-least)/2)
	}
}

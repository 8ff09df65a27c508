package sqp

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/internal/linalg"
)

func pointwise(f func(x []float64) []float64) func([][]float64) [][]float64 {
	return func(points [][]float64) [][]float64 {
		values := make([][]float64, len(f(points[0])))
		for _, x := range points {
			for k, v := range f(x) {
				values[k] = append(values[k], v)
			}
		}
		return values
	}
}

func TestMinimize(t *testing.T) {
	var solver Solver
	for name, test := range map[string]struct {
		f                         func(x []float64) []float64
		start, lower, upper, want []float64
	}{
		"Rosenbrock's valley": {
			func(x []float64) []float64 { return []float64{100*math.Pow(x[1]-x[0]*x[0], 2) + math.Pow(1-x[0], 2)} },
			[]float64{0, 0}, []float64{0, 0}, []float64{1.2, 1.2}, []float64{1, 1},
		},
		"Hock and Schittkowski 71, as inequalities, in odd units": {
			func(x []float64) []float64 {
				return []float64{
					1e9 * (x[0]*x[3]*(x[0]+x[1]+x[2]) + x[2]),
					1e-9 * (25 - x[0]*x[1]*x[2]*x[3]),
					x[0]*x[0] + x[1]*x[1] + x[2]*x[2] + x[3]*x[3] - 40,
				}
			},
			[]float64{1, 5, 5, 1}, []float64{1, 1, 1, 1}, []float64{5, 5, 5, 5}, []float64{1, 4.7430, 3.8211, 1.3794},
		},
		"a fixed coordinate and a level constraint": {
			func(x []float64) []float64 { return []float64{-x[0] - x[1], x[0]*x[0] + x[1]*x[1] - 1, 3} },
			[]float64{0, 0.6}, []float64{0, 0.6}, []float64{1, 0.6}, []float64{0.8, 0.6},
		},
		"nothing feasible": {
			func(x []float64) []float64 { return []float64{x[0] - x[1], 5 - x[0]} },
			[]float64{0.5, 0.5}, []float64{0, 0}, []float64{1, 1}, []float64{1, 1},
		},
		"NaN": {
			func([]float64) []float64 { return []float64{math.NaN(), math.Inf(1)} },
			[]float64{0.5}, []float64{0}, []float64{1}, []float64{0.5},
		},
	} {
		x := slices.Clone(test.start)
		region := Region{Lower: test.lower, Upper: test.upper, Center: test.start, Radius: floats.Distance(test.lower, test.upper, 2)}
		solver.Minimize(Problem{Functions: pointwise(test.f), Region: region}, x, 50)
		assert.InDeltaSlice(t, test.want, x, 2e-3, name)
	}
}

var (
	skewed = mat.NewDense(2, 2, []float64{10, 4, 0, 20})
	middle = []float64{0.5, 0.5}
)

// quadratic is Σ curvatureᵢ·(xᵢ − vertexᵢ)²/2 on the unit square.
func quadratic(vertex, curvature []float64, radius float64) (Problem, func([]float64) float64) {
	f := func(x []float64) float64 {
		return (curvature[0]*math.Pow(x[0]-vertex[0], 2) + curvature[1]*math.Pow(x[1]-vertex[1], 2)) / 2
	}
	return Problem{
		Functions: pointwise(func(x []float64) []float64 { return []float64{f(x)} }),
		Hessian:   func([]float64) *mat.SymDense { return mat.NewSymDense(2, []float64{curvature[0], 0, 0, curvature[1]}) },
		Region:    Region{Lower: []float64{0, 0}, Upper: []float64{1, 1}, Center: middle, Metric: skewed, Radius: radius},
	}, f
}

func TestOneNewtonStepGivesTheOptimumOfTheCube(t *testing.T) {
	problem, _ := quadratic([]float64{0.3, 1.5}, []float64{1, 50}, 100)
	x := slices.Clone(middle)
	new(Solver).Minimize(problem, x, 1)
	assert.InDeltaSlice(t, []float64{0.3, 1}, x, 1e-6)
}

func TestStepsStayInsideAndComeNearAGridSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var s Solver
	for range 30 {
		problem, f := quadratic([]float64{random.Float64(), random.Float64()}, []float64{random.ExpFloat64(), random.NormFloat64()}, 1)
		least := f(middle)
		for i := range 101 * 101 {
			if x := []float64{float64(i/101) / 100, float64(i%101) / 100}; linalg.SquaredDistances(skewed, middle, x)[0] <= 1 {
				least = min(least, f(x))
			}
		}
		x := slices.Clone(middle)
		s.Minimize(problem, x, 4)
		assert.LessOrEqual(t, linalg.SquaredDistances(skewed, middle, x)[0], 1+1e-9)
		assert.GreaterOrEqual(t, f(middle)-f(x), 0.8*(f(middle)-least))
	}
}

// A model whose sample lies on a face of the cube can have any curvature across it.
func TestNegativeCurvatureAcrossABoundDoesNotShortenTheStepAlongIt(t *testing.T) {
	problem, _ := quadratic([]float64{0.3, 0.999}, []float64{1, -1e4}, 1)
	problem.Center, problem.Metric = []float64{0.5, 1}, nil
	x := []float64{0.5, 1}
	new(Solver).Minimize(problem, x, 1)
	assert.InDeltaSlice(t, []float64{0.3, 1}, x, 1e-3)
}

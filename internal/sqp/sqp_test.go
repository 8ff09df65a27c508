package sqp

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func pointwise(f func(x []float64) []float64) Functions {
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
		solver.Minimize(pointwise(test.f), x, test.lower, test.upper, 50)
		assert.InDeltaSlice(t, test.want, x, 2e-3, name)
	}
}

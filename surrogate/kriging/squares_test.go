package kriging

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/surrogate"
)

func TestCondenseKeepsInnerProducts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	vectors := make([][]float64, 5)
	for i := range vectors[:4] {
		for range 200 {
			vectors[i] = append(vectors[i], random.NormFloat64())
		}
	}
	vectors[4] = vectors[1]
	columns := condense(vectors)
	require.Len(t, columns, len(vectors))
	for i, a := range vectors {
		for j, b := range vectors {
			var product float64
			for _, column := range columns {
				product += column[i] * column[j]
			}
			assert.InDelta(t, floats.Dot(a, b), product, 1e-11)
		}
	}
}

// The residuals are linear in the root of the first input, whose zero lies at −1.
func TestSquaresAreExactForLinearResiduals(t *testing.T) {
	entry := func(x ...float64) archive.Entry {
		root := math.Sqrt(x[0] + 1)
		r := []float64{root - x[1], 2 * x[1], 3 - root}
		return archive.Entry{X: x, Objectives: []float64{floats.Dot(r, r)}, Constraints: []float64{x[1] - root}, Residuals: [][]float64{r}}
	}
	var measured archive.Archive
	for _, x := range [][]float64{{0.5, 0.5}, {0.6, 0.5}, {0.5, 0.7}, {0.1, 0.2}, {0.9, 0.3}} {
		measured.Add(entry(x...))
	}
	measured.Add(archive.Entry{X: []float64{0.5, 0.51}, Failed: true})
	model := Squares{Zeros: []float64{-1, math.NaN()}}
	posterior, err := model.Fit(&measured, surrogate.Region{Center: []float64{0.5, 0.5}, Metric: mat.NewDense(2, 2, []float64{10, 0, 0, 10})})
	require.NoError(t, err)

	want := entry(0, 1)
	var prediction surrogate.Prediction
	posterior.Predict(&prediction, [][]float64{want.X}, surrogate.Deviations)
	assert.InDelta(t, want.Objectives[0], prediction.Mean[0][0], 1e-8)
	assert.InDelta(t, want.Constraints[0], prediction.Mean[1][0], 1e-8)

	smooth, ok := posterior.(surrogate.Smooth)
	require.True(t, ok)
	var hessian mat.SymDense
	gradient := make([]float64, 2)
	smooth.Derivatives(0, want.X, gradient, &hessian)
	assert.InDeltaSlice(t, []float64{-2, 8}, gradient, 1e-5)
	assert.InDeltaSlice(t, []float64{1, -1, 10}, []float64{hessian.At(0, 0), hessian.At(0, 1), hessian.At(1, 1)}, 1e-5)
	smooth.Derivatives(1, want.X, gradient, &hessian)
	assert.InDeltaSlice(t, []float64{-0.5, 1}, gradient, 1e-5)
}

func TestSquaresNeedResiduals(t *testing.T) {
	var measured archive.Archive
	for _, x := range []float64{0, 0.5, 1} {
		measured.Add(archive.Entry{X: []float64{x}, Objectives: []float64{x}})
	}
	_, err := new(Squares).Fit(&measured, surrogate.Region{Center: []float64{0}, Metric: mat.NewDense(1, 1, []float64{1})})
	require.ErrorIs(t, err, surrogate.ErrTooLittleData)
}

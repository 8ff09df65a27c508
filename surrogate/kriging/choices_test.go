package kriging

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"
)

// withChoice returns points of two inputs and one of three values, the same with
// that value as a corner of a triangle of side 1, and their outputs.
func withChoice(n int) (x, embedded [][]float64, y []float64) {
	random := rand.New(rand.NewPCG(uint64(n), 2))
	corners := [][]float64{{0, 0}, {1, 0}, {0.5, math.Sqrt(0.75)}}
	for _, point := range uniformPoints(random, n, 2) {
		choice := random.IntN(3)
		x = append(x, []float64{point[0], point[1], float64(choice)})
		embedded = append(embedded, append(point, corners[choice]...))
		y = append(y, wavy(point)+float64(choice%2))
	}
	return x, embedded, y
}

func TestChoicesAreEquallyFarApart(t *testing.T) {
	x, embedded, y := withChoice(30)
	p := Process{Choices: 1, Lengths: []float64{0.7, 2}, Nugget: 1e-4}
	want := Process{Lengths: []float64{0.7, 0.7, 2, 2}, Nugget: 1e-4}
	require.NoError(t, p.Fit(x[:29], y[:29]))
	require.NoError(t, p.Add(x[29], y[29]))
	require.NoError(t, want.Fit(embedded, y))

	at, embeddedAt, _ := withChoice(11)
	means, wantMeans := make([]float64, len(at)), make([]float64, len(at))
	var joint, wantJoint mat.SymDense
	p.Covariance(0, at, means, &joint)
	want.Covariance(0, embeddedAt, wantMeans, &wantJoint)
	assert.InDeltaSlice(t, wantMeans, means, 1e-9)
	assert.True(t, mat.EqualApprox(&wantJoint, &joint, 1e-9))

	gradient, wantGradient := make([]float64, 2), make([]float64, 4)
	p.Derivatives(0, at[0], gradient, &joint)
	want.Derivatives(0, embeddedAt[0], wantGradient, &wantJoint)
	assert.InDeltaSlice(t, wantGradient[:2], gradient, 1e-9)

	var slopes likelihoodGradient
	p.differentiate(&slopes)
	assert.InDelta(t, fd.Derivative(func(h float64) float64 {
		p.Lengths[1] = 2 * math.Exp(h)
		require.NoError(t, p.Refit())
		return p.LogLikelihood(0)
	}, 0, &fd.Settings{Formula: fd.Central, Step: 1e-5}), slopes.Lengths[1], 1e-5)
}

package kriging

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// mixedPoints returns points whose third input is one of three choices.
func mixedPoints(random *rand.Rand, n int) [][]float64 {
	x := uniformPoints(random, n, 3)
	for _, point := range x {
		point[2] = float64(random.IntN(3))
	}
	return x
}

// A product of squared exponentials is the squared exponential of the whole distance.
func TestHugeCouplingsGiveThePlainKernel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	x, at := mixedPoints(random, 30), mixedPoints(random, 11)
	var means [2][]float64
	var covariances [2]mat.SymDense
	for i, couplings := range [][]float64{nil, {1e13, 1e13, 1e13}} {
		p := &Process{Kernel: SquaredExponential, Choices: 1, Lengths: []float64{0.7, 0.4, 2}, Couplings: couplings, Nugget: 1e-3}
		require.NoError(t, p.Fit(x[1:], valuesOf(wavy, x[1:])))
		require.NoError(t, p.Add(x[0], wavy(x[0])))
		means[i] = make([]float64, len(at))
		p.Covariance(0, at, means[i], &covariances[i])
	}
	assert.InDeltaSlice(t, means[0], means[1], 1e-7)
	assert.True(t, mat.EqualApprox(&covariances[0], &covariances[1], 1e-7))
}

func TestCoupledGradientMatchesDifferences(t *testing.T) {
	x := mixedPoints(rand.New(rand.NewPCG(1, 2)), 30)
	for _, p := range []*Process{
		{Kernel: Matern52}, {Kernel: Matern32}, {Kernel: SquaredExponential},
		{Kernel: Matern52, Solos: []float64{2, 0.1, 0.5}}, {Kernel: SquaredExponential, Solos: []float64{2, 0.1, 0.5}},
	} {
		p.Choices, p.Lengths, p.Couplings, p.Nugget = 1, []float64{0.7, 0.4, 2}, []float64{0.3, 1, 4}, 1e-3
		require.NoError(t, p.Fit(x, valuesOf(wavy, x)))
		var got likelihoodGradient
		p.differentiate(&got)
		slope := func(parameter *float64) float64 {
			start := *parameter
			defer func() { *parameter = start }()
			return fd.Derivative(func(h float64) float64 {
				*parameter = start * math.Exp(h)
				require.NoError(t, p.Refit())
				return p.LogLikelihood(0)
			}, 0, &fd.Settings{Formula: fd.Central, Step: 1e-5})
		}
		assert.InDelta(t, slope(&p.Nugget), got.Nugget, 1e-5)
		for a := range p.Lengths {
			assert.InDelta(t, slope(&p.Lengths[a]), got.Lengths[a], 1e-5)
			assert.InDelta(t, slope(&p.Couplings[a]), got.Couplings[a], 1e-5)
		}
		for a := range p.Solos {
			assert.InDelta(t, slope(&p.Solos[a]), got.Solos[a], 1e-5)
		}
	}
}

// tunedMiss tunes p on 60 values of f in three inputs, and returns its error at others.
func tunedMiss(t *testing.T, p *Process, f func([]float64) float64) float64 {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	x, at := uniformPoints(random, 60, 3), uniformPoints(random, 200, 3)
	p.Lengths, p.Nugget = []float64{0.3, 0.3, 0.3}, 1e-3
	require.NoError(t, p.Fit(x, valuesOf(f, x)))
	require.NoError(t, p.Tune(Tuning{}))
	mean := make([]float64, len(at))
	p.Predict(0, at, mean, nil)
	return floats.Distance(mean, valuesOf(f, at), 2)
}

func TestCouplingsLearnASumFromFewPoints(t *testing.T) {
	sum := func(x []float64) float64 { return math.Sin(6*x[0]) + math.Cos(7*x[1]) + math.Sin(5*x[2]) }
	assert.Less(t, tunedMiss(t, &Process{Couplings: []float64{1, 1, 1}}, sum), tunedMiss(t, &Process{}, sum)/5)
}

func TestSolosLearnATermBesideAProduct(t *testing.T) {
	f := func(x []float64) float64 { return math.Sin(6*x[0])*math.Cos(5*x[1]) + math.Sin(12*x[2]) }
	miss := func(solos ...float64) float64 {
		return tunedMiss(t, &Process{Kernel: SquaredExponential, Couplings: []float64{1, 1, 1}, Solos: solos}, f)
	}
	assert.Less(t, miss(1, 1, 1), miss()/2)
}

func TestFaultyCouplingsAndSolosAreRefused(t *testing.T) {
	x, y := [][]float64{{0, 0}, {1, 1}}, []float64{0, 1}
	assert.ErrorContains(t, (&Process{Couplings: []float64{1, 0}}).Fit(x, y), "couplings")
	assert.ErrorContains(t, (&Process{Couplings: []float64{1, 1}, Solos: []float64{1, 0}}).Fit(x, y), "solos")
	assert.ErrorContains(t, (&Process{Solos: []float64{1, 1}}).Fit(x, y), "solos")
}

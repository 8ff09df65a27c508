package cmaes

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/number"
)

func start(t *testing.T, config Config, n int) *strategy {
	t.Helper()
	h, err := config.New(host.Setup{Dimension: n, Objectives: 1, Measured: &archive.Archive{}, Rand: rand.New(rand.NewPCG(1, 2))})
	require.NoError(t, err)
	s, _ := h.(*strategy)
	return s
}

// evolve runs one generation and returns its best value.
func evolve(s *strategy, f func([]float64) float64) float64 {
	var ranked []*host.Individual
	for _, x := range s.Generation().Offspring {
		inside := make([]float64, len(x))
		for i, u := range x {
			inside[i] = number.ClampUnit(u)
		}
		ranked = append(ranked, &host.Individual{X: x, Objectives: []float64{f(inside)}, Measured: true})
		s.setup.Measured.Add(archive.Entry{X: inside, Objectives: []float64{f(inside)}})
	}
	slices.SortStableFunc(ranked, func(a, b *host.Individual) int { return cmp.Compare(a.Objectives[0], b.Objectives[0]) })
	best := ranked[0].Objectives[0]
	s.Update(ranked)
	return best
}

// The values are those of pycma 4.4 in ten dimensions.
func TestRecombinationWeights(t *testing.T) {
	p := newParameters(10, 10, 1)
	assert.InDeltaSlice(t, []float64{0.45627, 0.27075, 0.16223, 0.08523, 0.02551}, p.weights[:p.mu], 1e-5)
	assert.InDelta(t, 3.1673, p.muEff, 1e-4)
	assert.InDelta(t, 0, p.c1+p.cMu*floats.Sum(p.weights), 1e-12, "the negative weights offset the decay")
	assert.Equal(t, []float64{p.weights[5], 0, p.weights[9]}, []float64{p.weight(7, 12), p.weight(6, 12), p.weight(11, 12)})
}

func TestLearnsTheInverseHessian(t *testing.T) {
	s := start(t, Config{}, 4)
	valley := func(x []float64) float64 {
		return 1e6*math.Pow(x[0]-x[1], 2) + math.Pow(x[0]+x[1]-0.6, 2) + 2*math.Pow(x[2]-0.7, 2) + 2*math.Pow(x[3]-0.2, 2)
	}
	for evolve(s, valley) > 1e-12 {
		require.Less(t, s.setup.Measured.Len(), 2000)
	}
	assert.InDelta(t, 3, math.Log10(s.run.scales[3]/s.run.scales[0]), 0.5)
}

func TestReachesACorner(t *testing.T) {
	s := start(t, Config{}, 10)
	for evolve(s, floats.Sum) > 0 {
		require.Less(t, s.setup.Measured.Len(), 1000)
	}
}

func TestRestartsOnAPlateau(t *testing.T) {
	level := func([]float64) float64 { return 1 }
	ipop, mixed := start(t, Config{}, 2), start(t, Config{Mixed: true}, 2)
	for range 14 {
		evolve(ipop, level)
		evolve(mixed, level)
	}
	assert.GreaterOrEqual(t, ipop.run.lambda, 4*6)
	assert.Zero(t, ipop.spent[far]+ipop.spent[near])
	assert.Positive(t, min(mixed.spent[far], mixed.spent[near]))
}

func TestPredictionsEndNoRun(t *testing.T) {
	var p progress
	for range 20 {
		p.record([]*host.Individual{{X: []float64{0.5, 0.5}, Objectives: []float64{1}}})
	}
	assert.False(t, p.stalled(newDistribution([]float64{0.5, 0.5}, 0.1, 6, 1), 3))
}

func TestSteer(t *testing.T) {
	s := start(t, Config{Step: 0.01}, 2)
	evolve(s, floats.Sum)
	before := mat.DenseCopyOf(s.Generation().Metric)
	stretch := mat.NewDense(2, 2, []float64{2, 1, 0, 0.5})
	s.Steer(host.Move{Center: []float64{0.2, 0.3}, Stretch: stretch})

	var root, got, want mat.Dense
	require.NoError(t, root.Inverse(s.Generation().Metric))
	root.Mul(before, &root)
	got.Mul(&root, root.T())
	want.Mul(stretch, stretch.T())
	assert.True(t, mat.EqualApprox(&want, &got, 1e-12))
	assert.Equal(t, []float64{0.2, 0.3}, s.Generation().Center)

	width := s.run.width()
	s.Steer(host.Move{Stretch: mat.NewDense(2, 2, []float64{1, 0, 0, 0})})
	assert.InDelta(t, width, s.run.width(), 0, "a singular shape is refused")
}

func TestRestartsAreDrawnFromTheWholeBox(t *testing.T) {
	s, outer := start(t, Config{}, 1), 0
	for range 1000 {
		s.restart()
		if math.Abs(s.run.mean[0]-0.5) > 0.4 {
			outer++
		}
	}
	assert.InDelta(t, 200, outer, 50)
}

func TestKnownResultsGiveTheShapeAndTheStep(t *testing.T) {
	valley := func(x []float64) float64 {
		return 1e6*math.Pow(x[0]-x[1], 2) + math.Pow(x[0]+x[1]-0.6, 2) + math.Pow(x[2]-0.7, 2)
	}
	s := start(t, Config{}, 3)
	for evolve(s, valley) > 1e-8 {
		require.Less(t, s.setup.Measured.Len(), 2000)
	}
	best, _ := s.setup.Measured.Best()
	s.setup.Start = best.X
	h, err := Config{}.New(s.setup)
	require.NoError(t, err)
	warm := h.(*strategy).run
	assert.InDelta(t, 3, math.Log10(warm.scales[2]/warm.scales[0]), 0.5)
	assert.InDelta(t, math.Log10(s.run.width()), math.Log10(warm.width()), 1)
}

func TestChoicesAreInheritedAndNoPartOfTheMetric(t *testing.T) {
	h, err := Config{}.New(host.Setup{Dimension: 3, Choices: 1, Objectives: 1, Measured: &archive.Archive{}, Rand: rand.New(rand.NewPCG(1, 2))})
	require.NoError(t, err)
	s := h.(*strategy)
	lastOfFour := func(x []float64) float64 { return math.Hypot(x[0]-0.3, x[1]-0.6) - math.Floor(x[2]+0.25) }
	for evolve(s, lastOfFour) > -1+1e-6 {
		require.Less(t, s.setup.Measured.Len(), 1000)
	}
	assert.Equal(t, 2, s.Generation().Metric.RawMatrix().Cols)
}

package bounds_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
)

func TestOutOfRangeIsNaN(t *testing.T) {
	flat := bounds.Sphere{Dimension: 2, Distance: 1, Epsilon: 0.5}
	good := bounds.ScaledSphere(2, 1, 1)
	noiseless := bounds.PAL{Objectives: 2, Designs: 10, Delta: 0.05}
	for i, value := range []float64{
		bounds.NormalQuantile(1.1), bounds.Z(0), bounds.Z(1.5), bounds.Z(math.NaN()),
		bounds.DifferenceDeviation(-1, 4, 0), bounds.DifferenceDeviation(1, 1, 1.01),
		bounds.RankingError(1, -1), bounds.RankingError(math.NaN(), 0),
		bounds.IntervalRankingError(0.05, 1, 2, 0), bounds.IntervalRankingError(0.05, 1, 0, -1),
		bounds.IndependentOrder(0.05, -1).Upper, bounds.SelectionErrors(3, 2, 0.5), bounds.SelectionErrors(1, 2, 2),
		bounds.MarcumQ(0, 1, 1), bounds.MarcumQ(1, -1, 1), bounds.MarcumP(1, 1, -1), bounds.MarcumQ(1, 2e4, 2e4),
		bounds.NoncentralChi{K: 2}.CDF(math.NaN()), bounds.NoncentralChi{K: 2, Lambda: -1}.Prob(-1),
		flat.Acceptance().Lower, flat.Rejection().Upper, flat.Incomparability().Lower, flat.MaxCost(),
		flat.Progress(bounds.LogGain, bounds.KeepParent).Lower, flat.Chain().Cost(), good.LipschitzEvaluation(0, 0.05),
		good.Progress(9, bounds.Evaluate).Upper, good.Progress(bounds.LogGain, 9).Upper,
		bounds.LimitProgress(1, -1, bounds.Evaluate).Upper, bounds.CriticalEpsilon(0),
		bounds.Beta(2, 10, 0, 0.05), bounds.Beta(2, 10, 1, 1), bounds.MeasurementGain(-1, 1),
		noiseless.Width(1, 1), noiseless.MaxGain(1), noiseless.Tolerance(1), bounds.HypervolumeError(2, -1, 1),
	} {
		assert.True(t, math.IsNaN(value), "case %d gives %v", i, value)
	}
	require.ErrorContains(t, flat.Validate(), "sigma")
	_, err := noiseless.StoppingTime(1)
	require.ErrorContains(t, err, "out of range")
	_, err = bounds.InformationGain(mat.NewSymDense(2, []float64{1, 2, 2, 1}), 10)
	require.ErrorContains(t, err, "semidefinite")
}

// In fitness the gain has a closed form in χ² laws of N, N+2 and N+4 degrees.
func TestProgressMatchesTheClosedForm(t *testing.T) {
	for _, s := range []bounds.Sphere{
		{Dimension: 1, Distance: 0.3, Sigma: 1}, {Dimension: 7, Distance: 1, Sigma: 3},
		{Dimension: 2, Distance: 500, Sigma: 1}, bounds.ScaledSphere(1000, 1.224, 0), bounds.ScaledSphere(300, 15, 0),
	} {
		n, r2, v := float64(s.Dimension), s.Distance*s.Distance, s.Sigma*s.Sigma
		f := func(k float64) float64 {
			return bounds.NoncentralChi{K: k, Lambda: s.Distance / s.Sigma}.CDF(s.Distance / s.Sigma)
		}
		want := r2*f(n) - n*v*f(n+2) - r2*f(n+4)
		assert.InEpsilon(t, want, s.Progress(bounds.FitnessGain, bounds.Evaluate).Upper, 1e-7, "%+v", s)
	}
}

func TestProgressTendsToItsLimit(t *testing.T) {
	const n = 5000
	for _, policy := range []bounds.Policy{bounds.Evaluate, bounds.KeepParent, bounds.FollowMeans} {
		finite := bounds.ScaledSphere(n, 1.224, 0.5).Progress(bounds.LogGain, policy)
		assert.InEpsilon(t, bounds.LimitProgress(1.224, 0.5, policy).Lower, n*finite.Lower, 1e-3)
	}
}

func TestCostOfProgress(t *testing.T) {
	for epsilonStar, want := range map[float64]float64{0.05: 0.218, 0.25: 0.848, 1: 1.834} {
		s := bounds.ScaledSphere(5, 1.224, epsilonStar)
		assert.InDelta(t, want, s.Chain().Cost()/5, 1e-3)
		assert.Less(t, s.Chain().Cost(), s.MaxCost())
	}
}

func TestStoppingTimeIsTheFirstCrossing(t *testing.T) {
	for _, noise := range []float64{0.05, 1, 10} {
		p := bounds.PAL{Objectives: 2, Designs: 5, Delta: 0.05, Noise: noise}
		for _, tolerance := range []float64{100, 11, 5} {
			want := 1
			for p.Width(want, p.MaxGain(want)) >= tolerance {
				want++
			}
			got, err := p.StoppingTime(tolerance)
			require.NoError(t, err)
			assert.Equal(t, want, got)
		}
	}
}

func TestGreedyGainBracketsTheBestPair(t *testing.T) {
	const noise = 0.3
	kernel := mat.NewSymDense(3, []float64{1, 0.7, 0.7, 0.7, 1, 0.1, 0.7, 0.1, 1})
	gains, err := bounds.GreedyGain(kernel, noise, 2)
	require.NoError(t, err)
	var greedy, best mat.SymDense
	greedy.SubsetSym(kernel, []int{0, 1})
	best.SubsetSym(kernel, []int{1, 2})
	greedyGain, err := bounds.InformationGain(&greedy, noise)
	require.NoError(t, err)
	bestGain, err := bounds.InformationGain(&best, noise)
	require.NoError(t, err)
	assert.InDelta(t, greedyGain, gains[1].Lower, 1e-12)
	assert.Less(t, bestGain, gains[1].Upper)
}

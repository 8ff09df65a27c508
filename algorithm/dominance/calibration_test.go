package dominance_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
)

func TestOnlyAPromiseIsCalibrated(t *testing.T) {
	z := bounds.Z(0.05)
	require.NotNil(t, dominance.NewCalibration(chainOf(dominance.Risk{Level: 0.4}), 1, z))
	require.NotNil(t, dominance.NewCalibration(new(dominance.Certified), 2, z))
	for _, selection := range []dominance.Selection{
		new(dominance.Fronts), new(dominance.Tolerant), chainOf(dominance.Optimistic{}),
		&dominance.Fronts{Chain: []dominance.Relation{dominance.Separated{}, dominance.Means{}}},
	} {
		require.Nil(t, dominance.NewCalibration(selection, 1, z))
	}
}

// generation selects four of eight standard normal values, which the model misses by
// so much while it claims a deviation of 0.001.
func generation(c *dominance.Calibration, rng *rand.Rand, miss float64) (evaluations int) {
	pool, truth := &dominance.Pool{Z: bounds.Z(0.05)}, [][]float64{}
	for range 8 {
		value := rng.NormFloat64()
		truth = append(truth, []float64{value})
		pool.Members = append(pool.Members, dominance.Prediction([]float64{value + miss*rng.NormFloat64()}, []float64{0.001}))
	}
	predicted := pool.Clone()
	c.Begin(pool)
	_, evaluations = settle(c, pool, truth, 4)
	c.Observe(predicted, pool.Members)
	return evaluations
}

func TestTrustIsEarnedCheckedAndLost(t *testing.T) {
	c, rng := dominance.NewCalibration(chainOf(dominance.Risk{}), 1, bounds.Z(0.05)), rand.New(rand.NewPCG(1, 2))
	spend := func(generations int, miss float64) (evaluations int) {
		for range generations {
			evaluations += generation(c, rng, miss)
		}
		return evaluations
	}
	require.Equal(t, 8, spend(1, 0), "nothing is ordered without a record")
	spend(40, 0)
	require.InDelta(t, 25, spend(160, 0), 8, "an exact model is checked in one generation of 8")
	spend(25, 3)
	require.Equal(t, 80, spend(10, 3), "the checks have found it out")
	spend(150, 0)
	require.Less(t, spend(10, 0), 20, "and it can recover")
}

func TestANoisyMemberIsRepeatedOnlyIfThatCanSettleIt(t *testing.T) {
	for name, c := range map[string]struct {
		gap, noise float64
		repeated   bool
	}{
		"settled":       {3, 1, false},
		"nearly":        {2.6, 1, true},
		"a tie":         {0.1, 1, false},
		"far too noisy": {2.6, 10, false},
	} {
		pool := &dominance.Pool{Z: 2}
		for _, mean := range []float64{c.gap, 0} {
			m := dominance.Prediction([]float64{mean}, []float64{1})
			m.Measured, m.Noise = true, []float64{c.noise}
			pool.Members = append(pool.Members, m)
		}
		calibration := dominance.NewCalibration(chainOf(dominance.Risk{}), 1, pool.Z)
		require.Equal(t, c.repeated, len(calibration.Select(pool, 1, nil).Evaluate) == 1, name)
		require.Equal(t, []int{1, 0}, calibration.Select(pool, 1, nil).Order, "%s: the repeats of a generation are limited", name)
	}
}

package bbob

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/engineering"
)

func mustNew(tb testing.TB, id ID) *Problem {
	p, err := New(id)
	require.NoError(tb, err)
	return p
}

// The values are the output of COCO 2.8.1, by the NumBBO team. In 80 dimensions
// bbob-mixint is built on bbob-largescale.
func TestSomeValuesOfEachSuite(t *testing.T) {
	var middle []float64
	for _, v := range []float64{1, 2, 4, 8, 0} {
		middle = append(middle, slices.Repeat([]float64{v}, 16)...)
	}
	for _, c := range []struct {
		id      ID
		x, want []float64
	}{
		{ID{Boxed, 8, 1, 2}, []float64{1.6299, -5}, []float64{11860.49075115}},
		{ID{Boxed, 12, 2, 2}, []float64{5, 3.2468}, []float64{1969495.639544}},
		{ID{Boxed, 22, 3, 3}, []float64{5, 4.8052, -3.2716}, []float64{34.64213784598}},
		{ID{Noisy, 113, 2, 2}, []float64{-0.6719, 1.7258}, []float64{86.98360873958}},
		{ID{Noisy, 117, 1, 3}, []float64{1.9119, -2.5071, 1.8168}, []float64{21761.60366676}},
		{ID{Noisy, 125, 3, 2}, []float64{-1.657, 3.162}, []float64{216.3795815609}},
		{ID{MixedInteger, 13, 2, 5}, []float64{1, 2, 4, 8, 0}, []float64{86.8934655779}},
		{ID{MixedInteger, 19, 1, 5}, []float64{1, 2, 4, 8, 0}, []float64{-924.8152490587}},
		{ID{MixedInteger, 20, 3, 5}, []float64{1, 2, 4, 8, 0}, []float64{555.7538054517}},
		{ID{Constrained, 2, 1, 2}, []float64{-2.6684, -2.0866}, []float64{-1621.2256012, -142702.3323474, 4891.73664644, 4433.520205857}},
		{ID{Constrained, 14, 2, 2}, []float64{-4.7584, 4.6627}, []float64{-731.546, -5238.102920124, -1990.898718649, -2330.542001533}},
		{ID{Constrained, 25, 3, 3}, []float64{-4.631689658846062, -3.601944960405154, 2.3620351666844206}, []float64{13888.31862843, -168697.5488526}},
		{ID{Constrained, 32, 2, 2}, []float64{-3.6005, 0.1916}, []float64{1855.981015987, -126193.4163393, -131041.2131485, -4681.472845397}},
		{ID{Constrained, 38, 1, 2}, []float64{1.0319, 3.97}, []float64{3043.253635544, -32020.39690233, -23996.98731031, -49200.03974239}},
		{ID{Constrained, 50, 1, 2}, []float64{-2.6692, -1.6194}, []float64{861.3314946277, -11814.28562898, -245374.9582724, -62933.53970298}},
		{ID{MixedInteger, 7, 2, 80}, middle, []float64{1649.679685238}},
		{ID{MixedInteger, 9, 1, 80}, middle, []float64{2075.950235791}},
		{ID{MixedInteger, 13, 3, 80}, middle, []float64{167.8975563521}},
		{ID{MixedInteger, 24, 3, 80}, middle, []float64{67.89288019}},
		{ID{LargeScale, 9, 1, 20}, []float64{
			5.9, 6.8, -2.1, 4.7, -6.5, 6.1, -1.9, 1.5, 5.4, 0.6, 6.4, 0.5, 3.9, 2.7, -5.8, -4, 6.1, 5.2, -3.5, 8.9,
		}, []float64{9825175.832952}},
	} {
		assertAgrees(t, c.id, c.want, mustNew(t, c.id).Values(nil, c.x))
	}
	outcome, values, err := mustNew(t, ID{Noisy, 101, 1, 2}).Measure([]float64{0.3554, 2.9224})
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{96.17501580954897, 96.1303994}, append(outcome.Objectives, values...), 1e-9)
	assert.InDeltaSlice(t, []float64{0.06738133392, -3.67017615078}, mustNew(t, ID{Constrained, 2, 1, 2}).Task().Start, 1e-9)
}

func TestIdentifiersAreCOCOs(t *testing.T) {
	assert.Equal(t, "[bbob-boxed_f001_i01_d02 bbob_noisy_f101_i01_d02 bbob_f001_i01_d0020 bbob-mixint_f001_i01_d05]",
		fmt.Sprint([]ID{{Boxed, 1, 1, 2}, {Noisy, 101, 1, 2}, {LargeScale, 1, 1, 20}, {MixedInteger, 1, 1, 5}}))
}

func TestTasksGiveNothingAway(t *testing.T) {
	box := problems.Cube(5, -Bound, Bound)
	whole := func(highest float64) problems.Variable {
		return problems.Variable{Kind: problems.Integer, Max: highest}
	}
	for id, want := range map[ID]problems.Task{
		{Boxed, 3, 1, 5}:        {Space: box, Objectives: 1},
		{Noisy, 103, 1, 5}:      {Space: box, Objectives: 1, Noisy: true},
		{MixedInteger, 3, 1, 5}: {Space: problems.Space{whole(1), whole(3), whole(7), whole(15), box[0]}, Objectives: 1},
		{Engineering, 2, 1, 3}:  engineering.Spring().Task(),
	} {
		assert.Equal(t, want, mustNew(t, id).Task(), id)
	}
}

func TestConstrainedRunsStartFeasibly(t *testing.T) {
	for _, function := range Constrained.Numbers() {
		p := mustNew(t, ID{Constrained, function, 1000 * function, 7})
		require.NoError(t, p.Task().Validate())
		outcome, err := p.Evaluate(t.Context(), p.Task().Start)
		require.NoError(t, err)
		require.NoError(t, p.Task().Check(outcome))
		assert.LessOrEqual(t, slices.Max(outcome.Constraints), 0.0, p.ID)
		assert.Greater(t, outcome.Objectives[0], p.Ideal[0], p.ID)
	}
}

func TestTheBoxedSuiteEndsAtItsFaces(t *testing.T) {
	p := mustNew(t, ID{Boxed, 1, 1, 2})
	assert.Less(t, p.Values(nil, []float64{5, -5})[0], 1000.0)
	assert.True(t, math.IsInf(p.Values(nil, []float64{0, -5.001})[0], 1))
}

func TestLargeScaleOptimaHoldWithAShortLastBlock(t *testing.T) {
	for _, function := range LargeScale.Numbers() {
		for _, dimension := range []int{41, 100, 640} {
			f := variant{largeScale: true}.function(function, 7, dimension)
			assert.InDelta(t, f.OptimalValue(), f.Value(f.Optimum()), 1e-8, f.Name())
		}
	}
}

func TestViolationsCount(t *testing.T) {
	p := mustNew(t, ID{Constrained, 2, 1, 2})
	scorer := p.NewScorer()
	scorer.Observe(p.Ideal[0]-50, 0.25, -9, 0.5)
	assert.InDelta(t, 0.75, scorer.Delta(), 1e-9)
	assert.Len(t, scorer.Hits(), 41)

	p = mustNew(t, ID{Engineering, 4, 1, 5}) // Its best value is negative.
	scorer = p.NewScorer()
	assert.False(t, scorer.Observe(p.Ideal[0], 1e-9))
	assert.False(t, scorer.Observe(p.Ideal[0], math.NaN()))
	scorer.Observe(0.99*p.Ideal[0], 0)
	assert.InDelta(t, 0.01, scorer.Delta(), 1e-9)
}

func BenchmarkLargeScale(b *testing.B) {
	x := slices.Repeat([]float64{1.3}, 640)
	for _, function := range LargeScale.Numbers() {
		p := mustNew(b, ID{LargeScale, function, 1, len(x)})
		b.Run(fmt.Sprint("f", function), func(b *testing.B) {
			for b.Loop() {
				p.Values(nil, x)
			}
		})
	}
}

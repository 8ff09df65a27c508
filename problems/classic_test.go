package problems_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/problems"
)

func classics(t *testing.T) map[string]*problems.Classic {
	all := map[string]*problems.Classic{}
	var err error
	all["bi-sphere"], err = problems.BiSphere([]float64{1, 2, 3, 4}, []float64{0, -1, 2, 0})
	require.NoError(t, err)
	for _, number := range []int{1, 2, 3, 4, 6} {
		all[fmt.Sprint("zdt", number)], err = problems.ZDT(number, 4)
		require.NoError(t, err)
	}
	for number := 1; number <= 7; number++ {
		for _, objectives := range []int{2, 3} {
			all[fmt.Sprint("dtlz", number, "/", objectives)], err = problems.DTLZ(number, objectives, 4)
			require.NoError(t, err)
		}
	}
	return all
}

func TestFrontsFillTheirStatedBoxAndVolume(t *testing.T) {
	for name, c := range classics(t) {
		steps, gap := 20000, 2e-4
		if len(c.Ideal) == 3 {
			steps, gap = 150, 0.015
		}
		front := c.Front(steps)
		volume := archive.Hypervolume(front, c.Nadir)
		for j := range c.Ideal {
			width := c.Nadir[j] - c.Ideal[j]
			volume /= width
			byObjective := func(a, b []float64) int { return slices.Compare(a[j:j+1], b[j:j+1]) }
			assert.InDelta(t, c.Ideal[j], slices.MinFunc(front, byObjective)[j], gap*width, name)
			assert.InDelta(t, c.Nadir[j], slices.MaxFunc(front, byObjective)[j], gap*width, name)
		}
		assert.Less(t, volume, c.Hypervolume, name)
		assert.InDelta(t, c.Hypervolume, volume, gap, name)
	}
}

func TestNothingDominatesAFront(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, c := range classics(t) {
		front := c.Front(23)
		rivals := slices.Clone(front)
		for range 200 {
			u := []float64{random.Float64(), random.Float64(), random.Float64(), random.Float64()}
			rivals = append(rivals, c.Values(nil, c.Task().Space.Domain().Decode(u)))
		}
		for _, rival := range rivals {
			worse := make([]float64, len(rival))
			for j, v := range rival {
				worse[j] = v + 1e-12
			}
			require.False(t, slices.ContainsFunc(front, func(p []float64) bool { return archive.Dominates(worse, p) }), name)
		}
	}
}

func TestSphere(t *testing.T) {
	c, err := problems.Sphere([]float64{1, -2}, 3, 7)
	require.NoError(t, err)
	assert.Equal(t, []float64{3*(4+9) + 7}, c.Values(nil, []float64{3, 1}))
	assert.Equal(t, [][]float64{{7}}, c.Front(5))
	_, err = c.Evaluate(t.Context(), []float64{1})
	assert.ErrorContains(t, err, "1 values for 2 variables")
}

func TestImpossibleClassicsAreErrors(t *testing.T) {
	second := func(_ *problems.Classic, err error) error { return err }
	assert.ErrorContains(t, second(problems.Sphere(nil, 1, 0)), "at least one variable")
	assert.ErrorContains(t, second(problems.Sphere([]float64{6}, 1, 0)), "cannot be 6")
	assert.ErrorContains(t, second(problems.Sphere([]float64{0}, 0, 0)), "positive α")
	assert.ErrorContains(t, second(problems.BiSphere([]float64{1}, []float64{1})), "different centres")
	assert.ErrorContains(t, second(problems.ZDT(5, 3)), "1, 2, 3, 4 or 6")
	assert.ErrorContains(t, second(problems.DTLZ(5, 4, 8)), "4 objectives")
	assert.ErrorContains(t, second(problems.DTLZ(2, 5, 3)), "at least 4 variables")
}

// The expected values are those of pymoo 0.6.
func TestValuesMatchPymoo(t *testing.T) {
	all := classics(t)
	for name, want := range map[string][]float64{
		"zdt1":    {0.25, 6.05801615281},
		"zdt2":    {0.25, 7.41157681941},
		"zdt3":    {0.25, 5.80801615281},
		"zdt4":    {0.25, 26.966797631},
		"zdt6":    {0.632120558829, 9.22804616231},
		"dtlz1/3": {25.7709375, 0.2603125, 78.09375},
		"dtlz2/3": {0.0155637649757, 0.990738558581, 0.410427981212},
		"dtlz3/3": {3.02205506405, 192.374176992, 79.69382479},
		"dtlz4/3": {0.9000557577, 0.583228842763, 1.04837835317e-60},
		"dtlz5/3": {0.663257907084, 0.736134546757, 0.410427981212},
		"dtlz6/3": {0.742974590825, 2.55886712645, 1.10369162143},
		"dtlz7/3": {0.25, 0.99, 20.0150560745},
	} {
		assert.InEpsilonSlice(t, want, all[name].Values(nil, []float64{0.25, 0.99, 0.4, 0.75}), 1e-10, name)
	}
}

package problems_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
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

// frontOf returns points of the Pareto front of one of the classics, from a grid with
// that many steps along each of its dimensions.
func frontOf(name string, c *problems.Classic, steps int) (front [][]float64) {
	name, _, _ = strings.Cut(name, "/")
	var extend func(position []float64)
	extend = func(position []float64) {
		if len(position) == len(c.Ideal)-1 {
			front = append(front, c.Values(nil, solution(name, position)))
			return
		}
		for i := range steps + 1 {
			if t := float64(i) / float64(steps); !inGap(name, t) {
				extend(append(position, t))
			}
		}
	}
	extend(nil)
	return front
}

// solution maps a position in the unit cube onto a set that holds all Pareto-optimal points.
func solution(name string, position []float64) []float64 {
	x := make([]float64, 4)
	if name >= "dtlz1" && name <= "dtlz5" {
		x = slices.Repeat([]float64{0.5}, 4)
	}
	for i, t := range position {
		switch name {
		case "bi-sphere":
			return []float64{1 - t, 2 - 3*t, 3 - t, 4 - 4*t}
		case "zdt6":
			t = (1 - t) * math.Atan(9*math.Pi) / (6 * math.Pi)
		case "dtlz4":
			t = math.Pow(t, 0.01)
		}
		x[i] = t
	}
	return x
}

// inGap reports whether an earlier piece of a disconnected front dominates a position.
func inGap(name string, t float64) bool {
	var gain func(f float64) float64
	var ends []float64
	switch name {
	case "zdt3":
		gain = func(f float64) float64 { return math.Sqrt(f) + f*math.Sin(10*math.Pi*f) }
		ends = []float64{0.0830015349, 0.2577623634, 0.4538821041, 0.6525117038, 0.8518328654364138}
	case "dtlz7":
		gain = func(f float64) float64 { return f * (1 + math.Sin(3*math.Pi*f)) }
		ends = []float64{0.2514118361, 0.8594008566447239}
	}
	return slices.ContainsFunc(ends, func(end float64) bool { return end < t && gain(t) <= gain(end) })
}

func TestFrontsFillTheirStatedBoxAndVolume(t *testing.T) {
	for name, c := range classics(t) {
		steps, gap := 20000, 2e-4
		if len(c.Ideal) == 3 {
			steps, gap = 150, 0.015
		}
		front := frontOf(name, c, steps)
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
		front := frontOf(name, c, 23)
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
	assert.Equal(t, []float64{7}, c.Values(nil, []float64{1, -2}))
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

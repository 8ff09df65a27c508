package explain_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Further test functions of sensitivity analysis, whose indices withTotals finds.
var others = map[string]known{
	"Friedman": {
		low: make([]float64, 5), high: slices.Repeat([]float64{1}, 5),
		f: func(x []float64) float64 {
			return 10*math.Sin(math.Pi*x[0]*x[1]) + 20*math.Pow(x[2]-0.5, 2) + 10*x[3] + 5*x[4]
		},
	},
	"OTL circuit": {
		low: []float64{50, 25, 0.5, 1.2, 0.25, 50}, high: []float64{150, 70, 3, 2.5, 1.2, 300},
		f: func(x []float64) float64 {
			rb1, rb2, rf, rc1, load := x[0], x[1], x[2], x[3], x[5]*(x[4]+9)
			return ((12*rb2/(rb1+rb2)+0.74)*load + 11.35*rf + 0.74*rf*load/rc1) / (load + rf)
		},
	},
	"piston": {
		low: []float64{30, 0.005, 0.002, 1000, 90000, 290, 340}, high: []float64{60, 0.02, 0.01, 5000, 110000, 296, 360},
		f: func(x []float64) float64 {
			mass, area, v0, spring, pressure := x[0], x[1], x[2], x[3], x[4]
			gas, force := pressure*v0*x[5]/x[6], pressure*area+19.62*mass-spring*v0/area
			volume := area / (2 * spring) * (math.Sqrt(force*force+4*spring*gas) - force)
			return 2 * math.Pi * math.Sqrt(mass/(spring+area*area*gas/(volume*volume)))
		},
	},
	"wing weight": {
		low: []float64{150, 220, 6, -10, 16, 0.5, 0.08, 2.5, 1700, 0.025}, high: []float64{200, 300, 10, 10, 45, 1, 0.18, 6, 2500, 0.08},
		f: func(x []float64) float64 {
			sweep, weight := math.Cos(x[3]*math.Pi/180), 0.036
			powers := []float64{0.758, 0.0035, 0.6, 0.006, 0.04, -0.3, 0.49}
			for i, factor := range []float64{x[0], x[1], x[2] / (sweep * sweep), x[4], x[5], 100 * x[6] / sweep, x[7] * x[8]} {
				weight *= math.Pow(factor, powers[i])
			}
			return weight + x[0]*x[9]
		},
	},
}

// withTotals finds the indices by Monte Carlo on the function itself.
func (k known) withTotals() known {
	random, values := rand.New(rand.NewPCG(5, 5)), make([]float64, 200_000)
	k.total = make([]float64, len(k.low))
	for j := range values {
		x, donor := k.draw(random), k.draw(random)
		values[j] = k.f(x)
		for i := range x {
			moved := slices.Clone(x)
			moved[i] = donor[i]
			k.total[i] += math.Pow(k.f(moved)-values[j], 2) / 2
		}
	}
	floats.Scale(1/(stat.Variance(values, nil)*float64(len(values))), k.total)
	return k
}

func TestKnownIndicesOfOtherFunctions(t *testing.T) {
	if *seeds == 0 {
		t.Skip("this measures a figure of the manual; give -seeds")
	}
	assert.InDeltaSlice(t, ishigami.total, ishigami.withTotals().total, 0.01)
	for name, k := range others {
		t.Run(name, func(t *testing.T) {
			count := k.withTotals().tally(t, "sapeo", *seeds)
			assert.GreaterOrEqual(t, count.Right, *seeds/2)
			assert.LessOrEqual(t, count.Wrong, *seeds/3)
		})
	}
}

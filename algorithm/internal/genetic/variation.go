package genetic

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sapeo-go/sapeo/internal/number"
)

const crossoverRate = 0.9

// crossover returns one child of simulated binary crossover (Deb and Agrawal
// 1995), in the form that keeps to the unit cube. Each variable takes part with
// probability ½, and then lands on either parent's side.
func crossover(rng *rand.Rand, a, b []float64, index float64) []float64 {
	child := slices.Clone(a)
	if rng.Float64() >= crossoverRate {
		return child
	}
	for i := range child {
		middle, half := (a[i]+b[i])/2, math.Abs(a[i]-b[i])/2
		if half == 0 || rng.IntN(2) == 0 {
			continue
		}
		side, room := 1.0, 1-middle
		if rng.IntN(2) == 0 {
			side, room = -1, middle
		}
		// The spread's distribution is cut off where the child would leave the cube.
		u := rng.Float64() * (2 - math.Pow(room/half, -(index+1)))
		if u > 1 {
			u = 1 / (2 - u)
		}
		child[i] = number.ClampUnit(middle + side*half*math.Pow(u, 1/(index+1)))
	}
	return child
}

// mutate applies polynomial mutation (Deb and Goyal 1996) to one variable of x
// on average, and to at most half of them.
func mutate(rng *rand.Rand, x []float64, index float64) {
	for i, v := range x {
		if rng.IntN(max(len(x), 2)) != 0 {
			continue
		}
		side, room := 1.0, 1-v
		if rng.IntN(2) == 0 {
			side, room = -1, v
		}
		u := rng.Float64()
		x[i] = number.ClampUnit(v + side*(1-math.Pow(u+(1-u)*math.Pow(1-room, index+1), 1/(index+1))))
	}
}

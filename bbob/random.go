package bbob

import "math"

// uniforms returns the first n numbers of COCO's stream for a seed: the
// Park–Miller generator behind a shuffle table.
func uniforms(seed int64, n int) []float64 {
	const (
		modulus   = 1<<31 - 1
		slotWidth = 1<<26 + 1
		warmUp    = 40
	)
	state := max(seed%modulus, 1)
	next := func() int64 {
		state = 16807 * state % modulus
		return state
	}
	var table [32]int64
	for j := warmUp - 1; j >= 0; j-- {
		table[min(j, len(table)-1)] = next()
	}
	carried := table[0]
	u := make([]float64, n)
	for i := range u {
		slot := carried / slotWidth
		carried, table[slot] = table[slot], next()
		u[i] = float64(carried) / modulus
	}
	return u
}

func uniform(seed int64) float64 { return uniforms(seed, 1)[0] }

func boxMuller(u, v float64) float64 { return math.Sqrt(-2*math.Log(u)) * math.Cos(2*math.Pi*v) }

// gaussians applies the Box–Muller transform to the two halves of a stream,
// so a longer vector does not start with a shorter one.
func gaussians(seed int64, n int) []float64 {
	u := uniforms(seed, 2*n)
	for i := range n {
		u[i] = boxMuller(u[i], u[n+i])
	}
	return u[:n]
}

// shift returns a point on a grid in [-reach, reach)^d with no zero coordinate.
func shift(seed int64, d int, reach float64) []float64 {
	x := uniforms(seed, d)
	for k, u := range x {
		x[k] = 2*reach*math.Floor(1e4*u)/1e4 - reach
		if x[k] == 0 {
			x[k] = -1e-5
		}
	}
	return x
}

// optimalValue is a Cauchy variate, rounded to two decimals and clipped.
func optimalValue(seed int64) float64 {
	value := roundHalfUp(1e4*gaussians(seed, 1)[0]/gaussians(seed+1, 1)[0]) / 100
	return min(max(value, -1000), 1000)
}

package bounds

import "math"

// Beta returns PAL's β_t = 2·ln(n·|E|·π²t²/(6δ)) for n objectives, |E| designs
// and iteration t ≥ 1. With probability 1−δ every true value stays within √β_t
// posterior deviations of its mean, in all iterations at once (P1).
func Beta(objectives, designs, t int, delta float64) float64 {
	if objectives < 1 || designs < 1 || t < 1 || !(delta > 0 && delta < 1) {
		return math.NaN()
	}
	tests := float64(objectives) * float64(designs) * float64(t) * float64(t)
	return 2 * (math.Log(tests*math.Pi*math.Pi/6) - math.Log(delta))
}

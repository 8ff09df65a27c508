package bounds

import (
	"fmt"
	"math"
	"sort"
)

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

// PAL is the setting of PAL's theorem: independent zero-mean Gaussian processes
// of prior variance at most 1 on a finite set of designs. Outside the ranges
// below the methods return NaN or an error.
type PAL struct {
	Objectives int     // n ≥ 1
	Designs    int     // |E| ≥ 1
	Delta      float64 // δ in (0, 1), the probability that the guarantee fails
	Noise      float64 // σ > 0, the standard deviation of a measurement
}

func (p PAL) beta(t int) float64 {
	if !validNoise(p.Noise) {
		return math.NaN()
	}
	return Beta(p.Objectives, p.Designs, t, p.Delta)
}

// Width bounds the diagonal of the widest live rectangle in iteration t, by
// √(C₁·β_t·gain/t) with C₁ = 8/ln(1+σ⁻²) (P6). The gain is the information of
// the first t evaluations, summed over the objectives, or any bound on it. The
// same number bounds the mean and the root mean square of the widths so far
// (P4, P3).
func (p PAL) Width(t int, gain float64) float64 {
	c1 := 8 / math.Log1p(1/(p.Noise*p.Noise))
	return math.Sqrt(c1 * p.beta(t) * gain / float64(t))
}

// MaxGain bounds γ_t, the most that t evaluations can tell about all objectives,
// for every kernel (P7). [GreedyGain] is tighter for a given one.
func (p PAL) MaxGain(t int) float64 {
	if math.IsNaN(p.beta(t)) {
		return math.NaN()
	}
	designs := float64(p.Designs)
	return float64(p.Objectives) * designs / 2 * math.Log1p(float64(t)/(designs*p.Noise*p.Noise))
}

// StoppingTime returns the first iteration in which the width bound, with
// [PAL.MaxGain], is below the tolerance. The safe rule has stopped by then (P11).
func (p PAL) StoppingTime(tolerance float64) (int, error) {
	if math.IsNaN(p.beta(1)) || !(tolerance > 0) {
		return 0, fmt.Errorf("setting %+v or tolerance %v is out of range", p, tolerance)
	}
	// The bound rises at most once and then falls, so bisection finds the crossing.
	narrow := func(t int) bool { return t > 0 && p.Width(t, p.MaxGain(t)) < tolerance }
	for limit := 1; limit < math.MaxInt/2; limit *= 2 {
		if narrow(limit) {
			return sort.Search(limit, narrow), nil
		}
	}
	return 0, fmt.Errorf("the stopping time for tolerance %v overflows an int", tolerance)
}

// Amplitude returns a = √β₁. With probability 1−δ all values lie in [−a, a].
func (p PAL) Amplitude() float64 { return math.Sqrt(p.beta(1)) }

// Tolerance returns the ε at which the safe rule has a hypervolume error of at
// most η > 0 with probability 1−δ, over the reference point (−a, …, −a) (P11).
func (p PAL) Tolerance(eta float64) float64 {
	if !(eta > 0) {
		return math.NaN()
	}
	return eta / HypervolumeError(p.Objectives, 2*p.Amplitude(), 1)
}

// HypervolumeError returns n·A^(n−1)·h (P10). For n objectives within extent A of
// the reference point, it bounds the volume lost by a set that covers the front
// within h in each objective, and the volume between the optimistic and the
// pessimistic corners of rectangles no wider than h.
func HypervolumeError(objectives int, extent, h float64) float64 {
	if objectives < 1 || !(extent >= 0 && h >= 0) {
		return math.NaN()
	}
	return float64(objectives) * math.Pow(extent, float64(objectives-1)) * h
}

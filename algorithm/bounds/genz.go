package bounds

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// staircase is a set of linear constraints on independent standard normal
// variables, in which step k holds those that involve variables 0 to k only. So
// each variable has an interval that follows from the earlier ones (Genz 1992;
// Genz and Kwong 2000 for steps of several constraints, the singular case).
type staircase [][]affine

// allNonPositive returns the probability that every variable is ≤ 0.
func allNonPositive(variables []affine, tolerance float64) (Estimate, error) {
	if !(tolerance >= 0) {
		return Estimate{}, fmt.Errorf("tolerance is %v; it must not be negative", tolerance)
	}
	var open []constraint
	for _, v := range variables {
		deviation := floats.Norm(v.loading, 2)
		if deviation == 0 && v.mean > 0 {
			return Estimate{}, nil
		}
		if deviation > 0 {
			floats.Scale(1/deviation, v.loading)
			open = append(open, constraint{affine{mean: v.mean / deviation}, v.loading})
		}
	}
	steps := newStaircase(open)
	if len(steps) <= 1 {
		return Estimate{Value: steps.weight(make([]float64, 1), make([]float64, 1))}, nil
	}
	return steps.integrate(cmp.Or(tolerance, 1e-4), len(open)), nil
}

// constraint is an affine variable while it is being rotated: rest is the part
// that the staircase's variables do not explain yet.
type constraint struct {
	affine
	rest []float64
}

// newStaircase orthogonalises the constraints, the likeliest to fail first, which
// moves most of the integrand's variation to its first coordinates.
func newStaircase(open []constraint) (steps staircase) {
	var typical []float64
	slack := func(c constraint) float64 {
		return -(c.mean + floats.Dot(c.loading, typical)) / floats.Norm(c.rest, 2)
	}
	for len(open) > 0 {
		pivot := slices.MinFunc(open, func(a, b constraint) int { return cmp.Compare(slack(a), slack(b)) })
		limit := min(max(slack(pivot), -30), 30)
		typical = append(typical, -NormalPDF(limit)/NormalCDF(limit))
		axis := floats.ScaleTo(make([]float64, len(pivot.rest)), 1/floats.Norm(pivot.rest, 2), pivot.rest)

		var step []affine
		remaining := open[:0]
		for _, c := range open {
			along := floats.Dot(c.rest, axis)
			floats.AddScaled(c.rest, -along, axis)
			c.loading = append(c.loading, along)
			if floats.Norm(c.rest, 2) < 1e-10 {
				step = append(step, c.affine)
			} else {
				remaining = append(remaining, c)
			}
		}
		steps, open = append(steps, step), remaining
	}
	return steps
}

// weight returns the integrand at a point of the unit cube; xi is scratch space.
func (s staircase) weight(point, xi []float64) float64 {
	weight := 1.0
	for k, step := range s {
		lower, upper := math.Inf(-1), math.Inf(1)
		for _, c := range step {
			limit := -(c.mean + floats.Dot(c.loading[:k], xi[:k])) / c.loading[k]
			if c.loading[k] > 0 {
				upper = min(upper, limit)
			} else {
				lower = max(lower, limit)
			}
		}
		start := NormalCDF(lower)
		mass := NormalCDF(upper) - start
		if mass <= 0 {
			return 0
		}
		weight *= mass
		if k+1 < len(s) {
			xi[k] = NormalQuantile(min(max(start+point[k]*mass, 1e-300), 1-1e-16))
		}
	}
	return weight
}

// integrate averages the weight over randomly shifted copies of a Kronecker
// sequence. The spread between the copies gives the error.
func (s staircase) integrate(tolerance float64, constraints int) Estimate {
	const (
		copies   = 12
		studentT = 4.44 // two-sided 99.9 % at 11 degrees of freedom
		maxWork  = 4e9  // roughly, in multiplications
	)
	n := len(s)
	strides, xi, point := primeRoots(n), make([]float64, n), make([]float64, n)
	random := rand.New(rand.NewPCG(1, 1))
	positions := make([]float64, copies*n)
	for i := range positions {
		positions[i] = random.Float64()
	}
	sums := make([]float64, copies)
	for done, batch := 0, 64; ; batch = done / 2 {
		for c := range sums {
			position := positions[c*n : (c+1)*n]
			for range batch {
				for k := range position {
					_, position[k] = math.Modf(position[k] + strides[k])
					point[k] = math.Abs(2*position[k] - 1) // folding makes the integrand periodic
				}
				sums[c] += s.weight(point, xi)
			}
		}
		done += batch
		samples := float64(copies * done)
		mean, deviation := stat.MeanStdDev(sums, nil)
		// A region that no sample has hit does not show in the spread.
		unseen := 7 / samples
		estimate := Estimate{mean / float64(done), max(unseen, studentT*deviation/float64(done)/math.Sqrt(copies))}
		if estimate.Error <= tolerance || samples*float64(n*(constraints+100)) > maxWork {
			return estimate
		}
	}
}

// primeRoots returns the square roots of the first n primes.
func primeRoots(n int) (roots []float64) {
	for p := int64(2); len(roots) < n; p++ {
		if big.NewInt(p).ProbablyPrime(0) {
			roots = append(roots, math.Sqrt(float64(p)))
		}
	}
	return roots
}

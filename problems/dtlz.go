package problems

import (
	"fmt"
	"math"
	"slices"
)

// DTLZ returns problem 1 to 7 of Deb, Thiele, Laumanns and Zitzler (2002), on
// [0, 1]^dimension. The first objectives−1 variables give a position on the
// front, and any others a distance g from it. DTLZ5 and DTLZ6 take two or three
// objectives, since their front is not known for more.
func DTLZ(number, objectives, dimension int) (*Classic, error) {
	switch {
	case number < 1 || number > 7:
		return nil, fmt.Errorf("there is no DTLZ%d: use 1 to 7", number)
	case objectives < 2 || (number == 5 || number == 6) && objectives > 3:
		return nil, fmt.Errorf("DTLZ%d cannot have %d objectives", number, objectives)
	case dimension < objectives-1:
		return nil, fmt.Errorf("DTLZ with %d objectives needs at least %d variables, not %d", objectives, objectives-1, dimension)
	}
	c := &Classic{
		Ideal: make([]float64, objectives), Nadir: slices.Repeat([]float64{1}, objectives),
		space: Cube(dimension, 0, 1),
	}
	switch number {
	case 1:
		c.linearFront()
	case 7:
		c.disconnectedFront()
	default:
		c.sphericalFront(number)
	}
	return c, nil
}

func multimodalDistance(rest []float64) float64 { return 100 * ripple(rest, 0.5, 1, 20*math.Pi) }

// appendProducts appends the objectives scale·a₁⋯a_k·b_{k+1}, from the longest
// product down, where factors gives a and b for each position variable.
func appendProducts(dst []float64, objectives int, scale float64, factors func(i int) (a, b float64)) []float64 {
	start := len(dst)
	for i := range objectives - 1 {
		a, b := factors(i)
		dst, scale = append(dst, scale*b), scale*a
	}
	dst = append(dst, scale)
	slices.Reverse(dst[start:])
	return dst
}

func (c *Classic) linearFront() {
	m := len(c.Ideal)
	c.Nadir, c.Hypervolume = slices.Repeat([]float64{0.5}, m), 1-1/math.Gamma(float64(m+1))
	c.values = func(dst, x []float64) []float64 {
		return appendProducts(dst, m, (1+multimodalDistance(x[m-1:]))/2, func(i int) (a, b float64) { return x[i], 1 - x[i] })
	}
}

func (c *Classic) sphericalFront(number int) {
	m, half := len(c.Ideal), float64(len(c.Ideal))/2
	c.Hypervolume = 1 - math.Pow(math.Pi/4, half)/math.Gamma(half+1)
	distance := func(rest []float64) float64 { return ripple(rest, 0.5, 0, 0) }
	bias, degenerate := 1.0, number >= 5 && m == 3
	switch number {
	case 3:
		distance = multimodalDistance
	case 4:
		bias = 100
	case 6:
		distance = func(rest []float64) (sum float64) {
			for _, v := range rest {
				sum += math.Pow(v, 0.1)
			}
			return sum
		}
	}
	if degenerate {
		c.Nadir, c.Hypervolume = []float64{math.Sqrt2 / 2, math.Sqrt2 / 2, 1}, 5.0/3-math.Pi/2
	}
	c.values = func(dst, x []float64) []float64 {
		g := distance(x[m-1:])
		return appendProducts(dst, m, 1+g, func(i int) (cos, sin float64) {
			turn := math.Pow(x[i], bias)
			if degenerate && i > 0 {
				turn = (0.5 + g*turn) / (1 + g)
			}
			sin, cos = math.Sincos(turn * math.Pi / 2)
			return cos, sin
		})
	}
}

func (c *Classic) disconnectedFront() {
	// The end of the front on each axis, and the volume, come from root finding.
	const end = 0.8594008566447239
	gain := func(f float64) float64 { return f * (1 + math.Sin(3*math.Pi*f)) }
	m := len(c.Ideal)
	c.Hypervolume = 0.3373290098472476
	c.Nadir = append(slices.Repeat([]float64{end}, m-1), float64(2*m))
	c.Ideal[m-1] = float64(2*m) - float64(m-1)*gain(end)
	c.values = func(dst, x []float64) []float64 {
		last := float64(m) * (2 + 9*mean(x[m-1:]))
		for _, f := range x[:m-1] {
			dst, last = append(dst, f), last-gain(f)
		}
		return append(dst, last)
	}
}

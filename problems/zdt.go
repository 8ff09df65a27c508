package problems

import (
	"fmt"
	"math"
)

// ZDT returns problem 1, 2, 3, 4 or 6 of Zitzler, Deb and Thiele (2000), in at
// least two dimensions. Each has the objectives f₁(x₁) and g·h(f₁, g), where g
// depends on the other variables and is 1 on the front.
func ZDT(number, dimension int) (*Classic, error) {
	if dimension < 2 {
		return nil, fmt.Errorf("ZDT needs at least 2 variables, not %d", dimension)
	}
	c := &Classic{
		Ideal: []float64{0, 0}, Nadir: []float64{1, 1}, Hypervolume: 2.0 / 3,
		space: Cube(dimension, 0, 1),
	}
	first := func(x float64) float64 { return x }
	distance := func(rest []float64) float64 { return 1 + 9*mean(rest) }
	shape := func(f, g float64) float64 { return 1 - math.Sqrt(f/g) }
	concave := func(f, g float64) float64 { return 1 - (f/g)*(f/g) }

	switch number {
	case 1:
	case 2:
		shape, c.Hypervolume = concave, 1.0/3
	case 3:
		// The end of the front's five pieces, and the area under them, come from root finding.
		const end = 0.8518328654364138
		shape = func(f, g float64) float64 { return 1 - math.Sqrt(f/g) - f/g*math.Sin(10*math.Pi*f) }
		c.Nadir[0], c.Ideal[1], c.Hypervolume = end, shape(end, 1), 0.517452505136601
	case 4:
		c.space = append(c.space[:1], Cube(dimension-1, -5, 5)...)
		distance = func(rest []float64) float64 { return 1 + ripple(rest, 0, 10, 4*math.Pi) }
	case 6:
		first = func(x float64) float64 { return 1 - math.Exp(-4*x)*math.Pow(math.Sin(6*math.Pi*x), 6) }
		distance = func(rest []float64) float64 { return 1 + 9*math.Pow(mean(rest), 0.25) }
		lowest := first(math.Atan(9*math.Pi) / (6 * math.Pi))
		shape, c.Ideal[0], c.Nadir[1] = concave, lowest, concave(lowest, 1)
		c.Hypervolume = (1 + 2*lowest) / (3 * (1 + lowest))
	default:
		return nil, fmt.Errorf("there is no ZDT%d of real variables: use 1, 2, 3, 4 or 6", number)
	}
	c.values = func(dst, x []float64) []float64 {
		f, g := first(x[0]), distance(x[1:])
		return append(dst, f, g*shape(f, g))
	}
	return c, nil
}

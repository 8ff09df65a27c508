package explain

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// scale is what a process sees of an output: a power of it, in a unit in which squares
// cannot overflow. The power 0 stands for the logarithm.
type scale struct{ unit, power float64 }

// scalesFor lists those that suit the values, the plain one first.
func scalesFor(values []float64) []scale {
	unit := floats.Norm(values, math.Inf(1))
	if slices.Min(values)/unit > 0 {
		return []scale{{unit, 1}, {unit, 0.5}, {unit, 0}}
	}
	return []scale{{unit, 1}}
}

func (s scale) apply(y float64) float64 {
	if s.power == 0 {
		return math.Log(y / s.unit)
	}
	return math.Pow(y/s.unit, s.power)
}

func (s scale) invert(z float64) float64 {
	switch s.power {
	case 0:
		z = math.Exp(z)
	case 0.5:
		z = math.Pow(max(z, 0), 2)
	}
	return min(max(z*s.unit, -math.MaxFloat64), math.MaxFloat64)
}

// slope is that of apply at y, per unit.
func (s scale) slope(y float64) float64 {
	if s.power == 0 {
		return s.unit / y
	}
	return s.power * math.Pow(y/s.unit, s.power-1)
}

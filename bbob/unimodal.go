package bbob

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

func sphere(in *instance) formula {
	return func(x, y, _ []float64) float64 { return sumOfSquares(in.centre(y, x)) }
}

func separableEllipsoid(in *instance) formula {
	weights := in.powers(1e6)
	return func(x, y, _ []float64) float64 { return weightedSquares(weights, oscillate(in.centre(y, x))) }
}

func linearSlope(in *instance) formula {
	in.placeBySigns(Bound, in.optimum, 0)
	slopes := in.powers(10)
	return func(x, _, _ []float64) float64 {
		var sum float64
		for k, corner := range in.optimum {
			sum += slopes[k] * max(0, Bound-math.Copysign(1, corner)*x[k])
		}
		return sum
	}
}

func attractiveSector(in *instance) formula {
	m := in.conditioned(10)
	return func(x, y, z []float64) float64 {
		for k, v := range m.apply(z, in.centre(y, x)) {
			if v*in.optimum[k] > 0 {
				z[k] *= 100
			}
		}
		return math.Pow(oscillation(sumOfSquares(z)), 0.9)
	}
}

func stepEllipsoid(in *instance) formula {
	r, scaled, weights := in.r(), in.q().scaleRows(in.lambda(10)), in.powers(100)
	return func(x, y, z []float64) float64 {
		scaled.apply(z, in.centre(y, x))
		slope := 1e-4 * math.Abs(z[0])
		for k, v := range z {
			if math.Abs(v) > 0.5 {
				z[k] = roundHalfUp(v)
			} else {
				z[k] = roundHalfUp(10*v) / 10
			}
		}
		return 0.1*max(slope, weightedSquares(weights, r.apply(y, z))) + penalty(x)
	}
}

func rosenbrock(in *instance) formula {
	floats.Scale(0.75, in.optimum)
	gamma := in.gamma()
	return func(x, y, _ []float64) float64 {
		for k, v := range in.centre(y, x) {
			y[k] = gamma*v + 1
		}
		return valleys(y)
	}
}

func rotatedRosenbrock(in *instance) formula {
	transform := rosenbrockRotation(in)
	return func(x, _, z []float64) float64 { return valleys(transform(z, x)) }
}

// rosenbrockRotation returns the map x ↦ γQx + ½, and places the optimum
// where that is 1.
func rosenbrockRotation(in *instance) func(dst, x []float64) []float64 {
	q, gamma, d := in.q(), in.gamma(), in.dimension
	clear(in.optimum)
	for i := range d {
		floats.AddScaled(in.optimum, 0.5/gamma, q[i*d:][:d])
	}
	return func(dst, x []float64) []float64 {
		for k, v := range q.apply(dst, x) {
			dst[k] = gamma*v + 0.5
		}
		return dst
	}
}

func valleys(z []float64) float64 {
	var sum float64
	for k, next := range z[1:] {
		sum += valley(z[k], next)
	}
	return sum
}

func ellipsoid(in *instance) formula {
	r, weights := in.r(), in.powers(1e6)
	return func(x, y, z []float64) float64 {
		return weightedSquares(weights, oscillate(r.apply(z, in.centre(y, x))))
	}
}

func discus(in *instance) formula {
	r := in.r()
	return func(x, y, z []float64) float64 {
		oscillate(r.apply(z, in.centre(y, x)))
		return 1e6*square(z[0]) + sumOfSquares(z[1:])
	}
}

func bentCigar(in *instance) formula {
	in.optimum = shift(in.seed+secondSeed, in.dimension)
	r := in.r()
	return func(x, y, z []float64) float64 {
		r.apply(y, skew(r.apply(z, in.centre(y, x)), 0.5))
		return square(y[0]) + 1e6*sumOfSquares(y[1:])
	}
}

func sharpRidge(in *instance) formula {
	m := in.conditioned(10)
	return func(x, y, z []float64) float64 {
		m.apply(z, in.centre(y, x))
		return square(z[0]) + 100*math.Sqrt(sumOfSquares(z[1:]))
	}
}

func differentPowers(in *instance) formula {
	r := in.r()
	return func(x, y, z []float64) float64 {
		var sum float64
		for k, v := range r.apply(z, in.centre(y, x)) {
			sum += math.Exp((2 + 4*ramp(k, len(z))) * math.Log(math.Abs(v)))
		}
		return math.Sqrt(sum)
	}
}

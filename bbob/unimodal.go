package bbob

import (
	"math"
	"slices"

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
	transform, normalisation := in.conditioned(10), in.normalisation()
	return func(x, y, z []float64) float64 {
		for k, v := range transform(z, in.centre(y, x)) {
			if v*in.optimum[k] > 0 {
				z[k] *= 100
			}
		}
		return math.Pow(oscillation(normalisation*sumOfSquares(z)), 0.9)
	}
}

func stepEllipsoid(in *instance) formula {
	r, scaled, weights := in.r(), in.q().scaleRows(in.lambda(10)), in.powers(100)
	in.penalty = 1
	tilt := 1e-4
	if in.largeScale {
		tilt *= float64(in.dimension)
	}
	return func(x, y, z []float64) float64 {
		scaled.apply(z, in.centre(y, x))
		slope := tilt * math.Abs(z[0])
		for k, v := range z {
			if math.Abs(v) > 0.5 {
				z[k] = roundHalfUp(v)
			} else {
				z[k] = roundHalfUp(10*v) / 10
			}
		}
		return 0.1 * max(slope, weightedSquares(weights, r.apply(y, z)))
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
	if in.largeScale {
		floats.Scale(0.75, in.optimum)
		q := in.q()
		return func(x, y, z []float64) float64 {
			floats.AddConst(1, q.apply(z, in.centre(y, x)))
			return valleys(z)
		}
	}
	transform := rosenbrockRotation(in)
	return func(x, _, z []float64) float64 { return valleys(transform(z, x)) }
}

// rosenbrockRotation returns the map x ↦ γQx + ½, and places the optimum
// where that is 1.
func rosenbrockRotation(in *instance) func(dst, x []float64) []float64 {
	q, gamma := in.q(), in.gamma()
	in.optimum = q.transposedTimes(slices.Repeat([]float64{0.5 / gamma}, in.dimension))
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
	if in.noisy {
		weights = in.powers(1e4)
	}
	return func(x, y, z []float64) float64 {
		return weightedSquares(weights, oscillate(r.apply(z, in.centre(y, x))))
	}
}

func discus(in *instance) formula {
	r, axes := in.r(), in.blocks()
	return func(x, y, z []float64) float64 {
		oscillate(r.apply(z, in.centre(y, x)))
		return 1e6*sumOfSquares(z[:axes]) + sumOfSquares(z[axes:])
	}
}

func bentCigar(in *instance) formula {
	in.optimum = in.shift(secondSeed)
	r, axes := in.r(), in.blocks()
	return func(x, y, z []float64) float64 {
		r.apply(y, skew(r.apply(z, in.centre(y, x)), 0.5))
		return sumOfSquares(y[:axes]) + 1e6*sumOfSquares(y[axes:])
	}
}

func sharpRidge(in *instance) formula {
	transform, axes := in.conditioned(10), in.blocks()
	return func(x, y, z []float64) float64 {
		transform(z, in.centre(y, x))
		return sumOfSquares(z[:axes]) + 100*math.Sqrt(sumOfSquares(z[axes:]))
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

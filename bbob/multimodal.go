package bbob

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

func separableRastrigin(in *instance) formula {
	lambda := in.lambda(10)
	return func(x, y, _ []float64) float64 {
		floats.Mul(skew(oscillate(in.centre(y, x)), 0.2), lambda)
		return ripples(y) + sumOfSquares(y)
	}
}

func bucheRastrigin(in *instance) formula {
	for k := 0; k < in.dimension; k += 2 {
		in.optimum[k] = math.Abs(in.optimum[k])
	}
	in.penalty = 100
	lambda := in.lambda(10)
	return func(x, y, _ []float64) float64 {
		floats.Mul(oscillate(in.centre(y, x)), lambda)
		for k := 0; k < len(y); k += 2 {
			if y[k] > 0 {
				y[k] *= 10
			}
		}
		return ripples(y) + sumOfSquares(y)
	}
}

func rastrigin(in *instance) formula {
	r, transform := in.r(), in.conditioned(10)
	return func(x, y, z []float64) float64 {
		transform(y, skew(oscillate(r.apply(z, in.centre(y, x))), 0.2))
		return ripples(y) + sumOfSquares(y)
	}
}

func weierstrass(in *instance) formula {
	r, transform, d := in.r(), in.conditioned(0.01), float64(in.dimension)
	in.penalty = 10 / d
	lowest := weierstrassSeries(0)
	return func(x, y, z []float64) float64 {
		var sum float64
		for _, v := range transform(y, oscillate(r.apply(z, in.centre(y, x)))) {
			sum += weierstrassSeries(v)
		}
		excess := sum/d - lowest
		return 10 * excess * excess * excess
	}
}

// weierstrassSeries is Σ 2^−j cos(2π·3^j·(v + ½)) for j = 0..11. Cubing a
// point on the unit circle triples its angle, which saves eleven cosines.
func weierstrassSeries(v float64) float64 {
	sin, cos := math.Sincos(2 * math.Pi * (v + 0.5))
	sum, weight := cos, 1.0
	for range 11 {
		cos, sin = cos*(cos*cos-3*sin*sin), sin*(3*cos*cos-sin*sin)
		// One Newton step keeps the point on the circle.
		shrink := 1.5 - 0.5*(cos*cos+sin*sin)
		cos, sin, weight = cos*shrink, sin*shrink, weight/2
		sum += weight * cos
	}
	return sum
}

func schaffers(condition float64) func(*instance) formula {
	return func(in *instance) formula {
		r, scaled := in.r(), in.q().scaleRows(in.lambda(condition))
		in.penalty = 10
		return func(x, y, z []float64) float64 {
			scaled.apply(y, skew(r.apply(z, in.centre(y, x)), 0.5))
			var sum float64
			for k, next := range y[1:] {
				q := square(y[k]) + square(next)
				if math.IsInf(q, 1) {
					return q
				}
				sum += math.Sqrt(math.Sqrt(q)) * (1 + square(math.Sin(50*math.Pow(q, 0.1))))
			}
			return square(sum / float64(len(y)-1))
		}
	}
}

func griewankRosenbrock(in *instance) formula {
	transform, height := rosenbrockRotation(in), 10.0
	if in.noisy {
		height = 1
	}
	return func(x, _, z []float64) float64 {
		var sum float64
		for k, next := range transform(z, x)[1:] {
			rho := valley(z[k], next)
			sum += rho/4000 - math.Cos(rho)
		}
		return height + height*sum/float64(len(z)-1)
	}
}

func schwefel(in *instance) formula {
	// COCO's formula and its reported optimum differ in the last digit.
	const centre, reported, depth = 4.2096874637, 4.2096874633, 418.9828872724339
	in.placeBySigns(reported/2, uniforms(in.seed, in.dimension), 0.5)
	lambda := in.lambda(10)
	return func(x, y, _ []float64) float64 {
		var outside, sum float64
		for k, v := range in.mirror(y, x) {
			if k > 0 {
				v += 0.25 * (y[k-1] - centre)
			}
			z := 100 * (lambda[k]*(v-centre) + centre)
			outside += square(max(0, math.Abs(z)-500))
			sum += z * math.Sin(math.Sqrt(math.Abs(z)))
		}
		return 0.01 * (outside + depth - sum/float64(len(x)))
	}
}

// peak is a Gaussian hill in rotated coordinates.
type peak struct {
	logHeight       float64
	centre, weights []float64
}

func gallagher(count int, globalCondition, spread float64) func(*instance) formula {
	return func(in *instance) formula {
		q := in.q()
		in.penalty = 1
		peaks := drawPeaks(in, q, count, globalCondition, spread)
		return func(x, y, _ []float64) float64 {
			q.apply(y, x)
			// Comparing logarithms needs one exponential in all, not one a peak.
			highest := math.Inf(-1)
			for _, p := range peaks {
				level := p.logHeight
				for k := 0; k < len(y) && level > highest; k++ {
					level -= p.weights[k] * square(y[k]-p.centre[k])
				}
				highest = max(highest, level)
			}
			return square(oscillation(10 - math.Exp(highest)))
		}
	}
}

// drawPeaks also places the optimum, on the first peak.
func drawPeaks(in *instance, q matrix, count int, globalCondition, spread float64) []peak {
	d := in.dimension
	conditionOrder, centres := order(uniforms(in.seed, count-1)), uniforms(in.seed, count*d)
	for i, u := range centres {
		centres[i] = spread * (2*u - 1)
	}
	floats.Scale(in.reach()/Bound, centres[:d])
	copy(in.optimum, centres)
	peaks := make([]peak, count)
	for p := range peaks {
		height, condition := 10.0, globalCondition
		if p > 0 {
			height, condition = 1.1+8*ramp(p-1, count-1), math.Pow(1000, ramp(conditionOrder[p-1], count-1))
		}
		weights := uniforms(in.seed+1000*int64(p), d)
		for k, index := range order(weights) {
			weights[k] = math.Pow(condition, ramp(index, d)-0.5) / float64(2*d)
		}
		peaks[p] = peak{math.Log(height), q.apply(make([]float64, d), centres[p*d:][:d]), weights}
	}
	return peaks
}

// order sorts values in place and returns where each came from.
func order(values []float64) []int {
	indices := make([]int, len(values))
	floats.Argsort(values, indices)
	return indices
}

func katsuura(in *instance) formula {
	transform, d := in.conditioned(100), float64(in.dimension)
	in.penalty = 1
	exponent := 10 / math.Pow(d, 1.2)
	return func(x, y, z []float64) float64 {
		var logProduct float64
		for k, v := range transform(z, in.centre(y, x)) {
			sum, weight := 0.0, 1.0
			for range 32 {
				v, weight = 2*v, weight/2
				sum += math.Abs(v-roundHalfUp(v)) * weight
			}
			logProduct += math.Log(1 + float64(k+1)*sum)
		}
		return 10 / (d * d) * (math.Exp(exponent*logProduct) - 1)
	}
}

func lunacek(in *instance) formula {
	const nearCentre = 2.5
	in.placeBySigns(nearCentre/2, gaussians(in.seed, in.dimension), 0)
	transform, d := in.conditioned(100), float64(in.dimension)
	in.penalty = 1e4
	flatness := 1 - 1/(2*math.Sqrt(d+20)-8.2)
	farCentre := -math.Sqrt((nearCentre*nearCentre - 1) / flatness)
	return func(x, y, z []float64) float64 {
		var far float64
		for k, v := range in.mirror(y, x) {
			far += square(v - farCentre)
			y[k] = v - nearCentre
		}
		funnel := min(sumOfSquares(y), d+flatness*far)
		return funnel + ripples(transform(z, y))
	}
}

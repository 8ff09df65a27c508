package bbob

import "math"

// matrix is square and stored by rows. At these sizes a plain loop is faster
// than a call to BLAS.
type matrix []float64

// apply sets dst to m·x and returns it. The two must not overlap.
func (m matrix) apply(dst, x []float64) []float64 {
	for i := range dst {
		var sum float64
		for k, entry := range m[i*len(x):][:len(x)] {
			sum += entry * x[k]
		}
		dst[i] = sum
	}
	return dst
}

// scaleRows turns m into diag(scales)·m.
func (m matrix) scaleRows(scales []float64) matrix {
	for i := range m {
		m[i] *= scales[i/len(scales)]
	}
	return m
}

// roundHalfUp differs from [math.Round] at negative halves.
func roundHalfUp(v float64) float64 { return math.Floor(v + 0.5) }

func square(v float64) float64 { return v * v }

// ramp rises from 0 at the first of d coordinates to 1 at the last.
func ramp(k, d int) float64 { return float64(k) / float64(d-1) }

// oscillation is T_osz, which adds smooth local irregularities.
func oscillation(v float64) float64 {
	if v == 0 || math.IsInf(v, 0) {
		return v
	}
	c1, c2 := 10.0, 7.9
	if v < 0 {
		c1, c2 = 5.5, 3.1
	}
	h := math.Log(math.Abs(v))
	return v * math.Exp(0.049*(math.Sin(c1*h)+math.Sin(c2*h)))
}

// oscillate applies T_osz to each coordinate in place.
func oscillate(z []float64) []float64 {
	for k, v := range z {
		z[k] = oscillation(v)
	}
	return z
}

// skew applies T_asy^β, which stretches positive coordinates, in place.
func skew(z []float64, beta float64) []float64 {
	for k, v := range z {
		if v > 0 {
			z[k] = v * math.Exp(beta*ramp(k, len(z))*math.Sqrt(v)*math.Log(v))
		}
	}
	return z
}

// penalty is the squared distance from x to the search box.
func penalty(x []float64) float64 {
	var sum float64
	for _, v := range x {
		if excess := math.Abs(v) - Bound; excess > 0 {
			sum += excess * excess
		}
	}
	return sum
}

func sumOfSquares(z []float64) float64 {
	var sum float64
	for _, v := range z {
		sum += v * v
	}
	return sum
}

func weightedSquares(weights, z []float64) float64 {
	var sum float64
	for k, v := range z {
		sum += weights[k] * v * v
	}
	return sum
}

// ripples is the periodic part of Rastrigin's function.
func ripples(z []float64) float64 {
	var sum float64
	for _, v := range z {
		sum += math.Cos(2 * math.Pi * v)
	}
	return 10 * (float64(len(z)) - sum)
}

// valley is one term of Rosenbrock's function.
func valley(a, b float64) float64 { return 100*square(a*a-b) + square(a-1) }

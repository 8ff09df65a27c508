package bbob

import "math"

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

// asymmetry stretches a positive number, the more the larger beta is.
func asymmetry(v, beta float64) float64 {
	if v > 0 {
		return v * math.Exp(beta*math.Sqrt(v)*math.Log(v))
	}
	return v
}

// skew applies T_asy^β in place.
func skew(z []float64, beta float64) []float64 {
	for k, v := range z {
		z[k] = asymmetry(v, beta*ramp(k, len(z)))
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

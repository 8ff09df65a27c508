package kriging

import (
	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/internal/linalg"
)

// Trend is the polynomial around which a [Process] varies. Its coefficients
// are estimated. Terms that the points cannot tell apart, such as the square
// of an input with two values, are left out.
type Trend int

// The trends, from the poorest to the richest. Constant is the default.
const (
	ZeroMean  Trend = iota - 1 // simple Kriging
	Constant                   // ordinary Kriging
	Linear                     // adds each input
	Spherical                  // adds the sum of their squares, in the metric
	Diagonal                   // has each input's square instead
	Quadratic                  // adds the product of each pair of inputs
)

// Terms returns the number of coefficients in the given dimension.
func (t Trend) Terms(dimension int) int {
	switch t {
	case Constant:
		return 1
	case Linear:
		return 1 + dimension
	case Spherical:
		return 2 + dimension
	case Diagonal:
		return 1 + 2*dimension
	case Quadratic:
		return (dimension + 1) * (dimension + 2) / 2
	default:
		return 0
	}
}

// expand sets each column of terms to the terms of that column of points.
func (t Trend) expand(terms, points *linalg.Matrix) {
	dimension, count := points.Dims()
	terms.Reset(t.Terms(dimension), count)
	if t >= Constant {
		floats.AddConst(1, terms.Row(0))
	}
	if t >= Linear {
		for a := range dimension {
			copy(terms.Row(1+a), points.Row(a))
		}
	}
	t.eachProduct(dimension, func(term, a, b int) {
		product, left, right := terms.Row(term), points.Row(a), points.Row(b)
		for j := range product {
			product[j] += left[j] * right[j]
		}
	})
}

// eachProduct visits the terms xₐ·x_b of the second degree, the squares first.
func (t Trend) eachProduct(dimension int, visit func(term, a, b int)) {
	term := 1 + dimension
	if t == Spherical {
		for a := range dimension {
			visit(term, a, a)
		}
		return
	}
	for gap := 0; term < t.Terms(dimension); gap++ {
		for a := range dimension - gap {
			visit(term, a, a+gap)
			term++
		}
	}
}

// addDerivatives adds the derivatives of the trend with coefficients beta at
// u, where u is the input times scale.
func (t Trend) addDerivatives(gradient []float64, hessian *linalg.Matrix, beta, u, scale []float64) {
	if t >= Linear {
		for a := range u {
			gradient[a] += beta[1+a] * scale[a]
		}
	}
	t.eachProduct(len(u), func(term, a, b int) {
		gradient[a] += beta[term] * u[b] * scale[a]
		gradient[b] += beta[term] * u[a] * scale[b]
		second := beta[term] * scale[a] * scale[b]
		hessian.Row(a)[b] += second
		hessian.Row(b)[a] += second
	})
}

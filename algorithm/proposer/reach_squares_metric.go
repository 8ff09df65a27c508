package proposer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// metric has the radius as its unit, times a power of each variable's size.
func (d *solve) metric(bySize float64) *mat.Dense {
	metric := scaledIdentity(d.domain.Ordered(), 1/d.radius)
	for a := range d.domain.Ordered() {
		metric.Set(a, a, metric.At(a, a)/math.Pow(d.room(d.center.X, a), bySize))
	}
	return metric
}

// modelMetric expects the residuals to bend most in the directions in which they are steepest.
func (d *solve) modelMetric() *mat.Dense {
	const bySize, bySlope, flattest = 0.5, 0.8, 1e-3
	metric := d.metric(bySize)
	if d.hessian.IsEmpty() || d.hessian.Trace() == 0 {
		return metric
	}
	steepness := make([]float64, d.domain.Ordered())
	for a := range steepness {
		steepness[a] = math.Sqrt(d.hessian.At(a, a)) / metric.At(a, a)
	}
	steepest := slices.Max(steepness)
	for a := range steepness {
		steepness[a] = math.Log(max(steepness[a]/steepest, flattest))
	}
	mean := floats.Sum(steepness) / float64(len(steepness))
	for a := range steepness {
		metric.Set(a, a, metric.At(a, a)*math.Exp(bySlope*(steepness[a]-mean)))
	}
	var factor mat.Cholesky
	if d.rough || !factor.Factorize(d.correlations()) {
		return metric
	}
	var turned mat.Dense
	turned.Mul(factor.RawU(), metric)
	return &turned
}

// correlations says how alike the axes act on the residuals, shrunk towards not at all.
func (d *solve) correlations() *mat.SymDense {
	const belief = 0.7
	n := d.domain.Ordered()
	correlations := mat.NewSymDense(n, nil)
	for a := range n {
		correlations.SetSym(a, a, 1)
		for b := range a {
			if size := math.Sqrt(d.hessian.At(a, a)) * math.Sqrt(d.hessian.At(b, b)); size > 0 {
				correlations.SetSym(a, b, belief*d.hessian.At(a, b)/size)
			}
		}
	}
	return correlations
}

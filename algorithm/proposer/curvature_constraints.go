package proposer

import (
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/surrogate"
)

// limit is a constraint near the host's centre, in the host's metric.
type limit struct {
	normal             *mat.VecDense
	length, multiplier float64
	hessian            mat.SymDense
}

// addConstraints turns the objective's Hessian into that of the Lagrangian, and
// adds across each constraint the curvature of its kink over one deviation.
func (c *Curvature) addConstraints(v *View, model surrogate.Smooth) {
	const reach, sweeps = 2, 20 // deviations from the centre; of the search for the multipliers
	residual := c.whitenedGradient()
	var limits []*limit
	for k := 1; k <= v.Task.Constraints; k++ {
		l := new(limit)
		room := v.Posterior.Scale(k).Apply(0) - model.Derivatives(k, v.Center, c.gradient, &l.hessian)
		l.normal = c.whitenedGradient()
		l.length = l.normal.Norm(2)
		if l.length > 0 && room < reach*l.length {
			limits = append(limits, l)
		}
	}
	// The multipliers are not negative, and make the Lagrangian's gradient least.
	for range sweeps {
		for _, l := range limits {
			change := max(-mat.Dot(residual, l.normal)/(l.length*l.length), -l.multiplier)
			l.multiplier += change
			residual.AddScaledVec(residual, change, l.normal)
		}
	}
	for _, l := range limits {
		if l.multiplier > 0 {
			var part mat.Dense
			part.Product(c.inverse.T(), &l.hessian, &c.inverse)
			part.RankOne(&part, 1/l.length, l.normal, l.normal)
			part.Scale(l.multiplier, &part)
			c.full.Add(&c.full, &part)
		}
	}
}

func (c *Curvature) whitenedGradient() *mat.VecDense {
	var gradient mat.VecDense
	gradient.MulVec(c.inverse.T(), mat.NewVecDense(len(c.gradient), c.gradient))
	return &gradient
}

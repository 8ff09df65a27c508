package sapeo

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/internal/linalg"
	"github.com/sapeo-go/sapeo/surrogate"
)

// Curvature is the [Proposer] that shapes the host's distribution after the
// model's Hessian H, which knows a valley long before selection has taught it.
// In the host's metric it multiplies the covariance by H^(−Rate), at constant
// volume, and has the offspring drawn again.
//
// It is meant for one objective, and needs a [surrogate.Smooth] model and a
// [host.Steerable] host.
type Curvature struct {
	// Rate lies between 0 and 1. Zero means 0.22.
	Rate float64

	gradient, curvatures []float64
	hessian              mat.SymDense
	inverse, half, full  mat.Dense
	stretch              mat.Dense
}

// Validate reports a rate that is out of range.
func (c *Curvature) Validate() error {
	if !(c.Rate >= 0 && c.Rate <= 1) {
		return fmt.Errorf("the rate must lie between 0 and 1, not %v", c.Rate)
	}
	return nil
}

// Propose implements [Proposer].
func (c *Curvature) Propose(v *View) Proposal {
	model, smooth := v.Posterior.(surrogate.Smooth)
	n := len(v.Center)
	if !smooth || n < 2 || v.Metric == nil || c.inverse.Inverse(v.Metric) != nil {
		return Proposal{}
	}
	if v.hazards.BorderNear(v.Center) != nil {
		return Proposal{} // the Hessian knows nothing of a failing region, along which the host must move
	}
	c.gradient, c.curvatures = linalg.Zeros(c.gradient, n), linalg.Zeros(c.curvatures, n)
	model.Derivatives(0, v.Center, c.gradient, &c.hessian)
	c.half.Mul(&c.hessian, &c.inverse)
	c.full.Mul(c.inverse.T(), &c.half)
	var eigen mat.EigenSym
	if size := mat.Norm(&c.full, 1); !(size > 0 && size < math.MaxFloat64) || !eigen.Factorize(mat.NewSymDense(n, c.full.RawMatrix().Data), true) {
		return Proposal{}
	}
	eigen.Values(c.curvatures)
	eigen.VectorsTo(&c.stretch)

	// A negative curvature shows how far the Hessian can be wrong, so smaller
	// ones than twice its size all count as alike.
	floor := max(5e-3*c.curvatures[n-1], -2*c.curvatures[0])
	factors := c.curvatures
	for i, curvature := range factors {
		factors[i] = -cmp.Or(c.Rate, 0.22) / 2 * math.Log(max(curvature, floor))
	}
	mean := floats.Sum(factors) / float64(n)
	for i := range factors {
		factors[i] = math.Exp(factors[i] - mean)
	}
	for i := range n {
		floats.Mul(c.stretch.RawRowView(i), factors)
	}
	return Proposal{Move: &host.Move{Stretch: &c.stretch}}
}

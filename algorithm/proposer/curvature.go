package proposer

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/internal/linalg"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate"
)

// Curvature is the [Proposer] that shapes the host's distribution after the
// model's Hessian H, which knows a valley long before selection has taught it.
// In the host's metric it multiplies the covariance by H^(−Rate), at constant
// volume, and has the offspring drawn again. Near constraints H is that of the Lagrangian.
// It needs a [host.Steerable] host.
type Curvature struct {
	// Rate lies between 0 and 1. Zero means [DefaultRate].
	Rate float64

	pace                 pace
	gradient, curvatures []float64
	hessian              mat.SymDense
	inverse, half, full  mat.Dense
	stretch              mat.Dense
}

// DefaultRate is the power of the Hessian that a generation applies.
const DefaultRate = 0.22

// Validate reports a rate that is out of range.
func (c *Curvature) Validate() error {
	if !(c.Rate >= 0 && c.Rate <= 1) {
		return fmt.Errorf("the rate must lie between 0 and 1, not %v", c.Rate)
	}
	return nil
}

// Check implements [Checker].
func (*Curvature) Check(task problems.Task, h host.Host, _ surrogate.Model) error {
	if _, steerable := h.(host.Steerable); !steerable {
		return errors.New("the proposer curvature needs a host that can be steered, such as cmaes; name the proposers without it")
	}
	return oneObjective(task, "the curvature")
}

// Propose implements [Proposer].
func (c *Curvature) Propose(v *View) Proposal {
	n := v.Domain.Ordered()
	if n < 2 || !c.pace.due(v) || v.Metric == nil || c.inverse.Inverse(v.Metric) != nil {
		return Proposal{}
	}
	if v.Hazards.BorderNear(v.Center) != nil {
		return Proposal{} // the Hessian knows nothing of a failing region, along which the host must move
	}
	c.gradient, c.curvatures = linalg.Zeros(c.gradient, n), linalg.Zeros(c.curvatures, n)
	c.differentiate(v)
	var eigen mat.EigenSym
	if size := mat.Norm(&c.full, 1); !(size > 0 && size < math.MaxFloat64) || !eigen.Factorize(mat.NewSymDense(n, c.full.RawMatrix().Data), true) {
		return Proposal{}
	}
	eigen.Values(c.curvatures)
	eigen.VectorsTo(&c.stretch)

	// A negative curvature shows how far the Hessian can be wrong, so smaller
	// ones than twice its size all count as alike.
	const flattest = 5e-3 // of the largest curvature
	floor := max(flattest*c.curvatures[n-1], -2*c.curvatures[0])
	factors := c.curvatures
	for i, curvature := range factors {
		factors[i] = -cmp.Or(c.Rate, DefaultRate) / 2 * math.Log(max(curvature, floor))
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

// differentiate sets full to the Hessian in the host's metric. For a model that
// has no derivatives it takes differences one deviation apart.
func (c *Curvature) differentiate(v *View) {
	if model, smooth := v.Posterior.(surrogate.Smooth); smooth {
		model.Derivatives(0, v.Center, c.gradient, &c.hessian)
		c.half.Mul(&c.hessian, &c.inverse)
		c.full.Mul(c.inverse.T(), &c.half)
		c.addConstraints(v, model)
		return
	}
	var prediction surrogate.Prediction
	fd.Hessian(&c.hessian, func(y []float64) float64 {
		x := slices.Clone(v.Center)
		for i := range y {
			x[i] += floats.Dot(c.inverse.RawRowView(i), y)
		}
		v.Posterior.Predict(&prediction, [][]float64{x}, surrogate.Means)
		return prediction.Mean[0][0]
	}, c.gradient, &fd.Settings{Formula: fd.Central, Step: 0.5})
	c.full.CloneFrom(&c.hessian)
}

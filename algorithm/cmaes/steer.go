package cmaes

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm/host"
)

// widest bounds the deviation that a distribution is given, as a share of the box.
const widest = 0.5

// Steer implements [host.Steerable]. The evolution paths stay as they are.
func (s *strategy) Steer(move host.Move) {
	if move.Step > 0 {
		s.remember()
		s.begin(near, move.Center, move.Step, s.Population)
	}
	d := s.run
	if move.Center != nil {
		copy(d.mean, move.Center)
		s.parents = []*host.Individual{{X: move.Center}}
	}
	if move.Stretch == nil {
		return
	}
	// C = (B·D·Stretch)·(B·D·Stretch)ᵀ
	d.root.CloneFrom(d.basis)
	for i := range d.n {
		floats.Mul(d.root.RawRowView(i), d.scales)
	}
	d.stretched.Mul(&d.root, move.Stretch)
	d.spare.SymOuterK(1, &d.stretched)
	d.adopt(d.spare)
	d.sigma *= min(1, widest/d.width())
	d.setMetric()
}

// imitate gives d the shape of another distribution, and keeps its own width.
func (d *distribution) imitate(other *distribution) {
	longest := other.scales[other.n-1]
	d.spare.ScaleSym(1/(longest*longest), other.cov)
	d.adopt(d.spare)
	d.setMetric()
}

// adopt makes cov the covariance, unless it is too near to singular.
func (d *distribution) adopt(cov *mat.SymDense) {
	if d.decompose(cov) {
		d.cov.CopySym(cov)
	}
}

package sqp

import (
	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/internal/linalg"
)

// The bounds are stiffer than the constraints, so that they win a conflict.
const constraintStiffness, boundStiffness = 1e7, 1e10

// program is the quadratic subproblem, with each inequality as a one-sided spring:
//
//	minimise gᵀd + ½·dᵀBd + Σ ½·stiffness·max(0, excess + aᵀd)²
//
// It always has a solution, and Newton's method finds it in finitely many steps.
// Each constraint's excess includes its last multiplier over the stiffness, so
// the springs' give vanishes as the search converges.
type program struct {
	springs                 []spring
	step, slope, newton     []float64
	system                  linalg.Cholesky
	rightSide, boundNormals linalg.Matrix
}

type spring struct {
	normal            []float64
	stiffness, excess float64
	rate              float64 // of the excess along the Newton direction
}

func (r *spring) force(length float64) float64 { return r.stiffness * max(r.excess+length*r.rate, 0) }

// solve returns the next step of s, and updates its multipliers.
func (p *program) solve(s *Solver) []float64 {
	n := len(s.free)
	p.attach(s)
	p.step, p.slope = linalg.Zeros(p.step, n), append(p.slope[:0], s.slopes.Row(0)...)
	for range 10 + 3*n {
		p.direct(&s.curvature)
		for a := range n {
			s.image[a] = floats.Dot(s.curvature.Row(a), p.newton)
		}
		length := p.search(floats.Dot(p.slope, p.newton), floats.Dot(s.image, p.newton))
		floats.AddScaled(p.step, length, p.newton)
		floats.AddScaled(p.slope, length, s.image)
		settled := true
		for i := range p.springs {
			r := &p.springs[i]
			settled = settled && (r.excess > 0) == (r.force(length) > 0)
			r.excess += length * r.rate
		}
		if settled {
			break
		}
	}
	for k := 1; k < len(s.multipliers); k++ {
		s.multipliers[k] = min(p.springs[k-1].force(0), greatestMultiplier)
	}
	return p.step
}

func (p *program) attach(s *Solver) {
	p.springs = p.springs[:0]
	for k := 1; k < len(s.values); k++ {
		excess := s.values[k] + s.multipliers[k]/constraintStiffness
		p.springs = append(p.springs, spring{normal: s.slopes.Row(k), stiffness: constraintStiffness, excess: excess})
	}
	p.boundNormals.Reset(2*len(s.free), len(s.free))
	for a, i := range s.free {
		up, down := p.boundNormals.Row(2*a), p.boundNormals.Row(2*a+1)
		up[a], down[a] = 1, -1
		p.springs = append(p.springs,
			spring{normal: up, stiffness: boundStiffness, excess: (s.x[i] - s.upper[i]) / s.width(i)},
			spring{normal: down, stiffness: boundStiffness, excess: (s.lower[i] - s.x[i]) / s.width(i)})
	}
}

// direct finds the Newton direction for the springs that are now compressed.
func (p *program) direct(curvature *linalg.Matrix) {
	p.system.Copy(curvature)
	p.newton = append(p.newton[:0], p.slope...)
	for _, r := range p.springs {
		if r.excess <= 0 {
			continue
		}
		floats.AddScaled(p.newton, r.force(0), r.normal)
		for a, v := range r.normal {
			if v != 0 {
				floats.AddScaled(p.system.Row(a), r.stiffness*v, r.normal)
			}
		}
	}
	p.system.Factorize(1e-15)
	p.rightSide.Reset(len(p.newton), 1)
	p.rightSide.SetColumn(0, p.newton)
	p.system.Solve(&p.rightSide)
	floats.Scale(-1, p.rightSide.Column(p.newton, 0))
	for i := range p.springs {
		p.springs[i].rate = floats.Dot(p.springs[i].normal, p.newton)
	}
}

// search returns the best length along the Newton direction, given the
// quadratic's slope and curvature there. The total slope is piecewise linear
// and rising, so it walks from one piece to the next until that is zero.
func (p *program) search(slope, curvature float64) (length float64) {
	for {
		here, rise, next := slope+length*curvature, curvature, 1e30
		for i := range p.springs {
			r := &p.springs[i]
			if r.rate == 0 {
				continue
			}
			contact := -r.excess / r.rate
			if contact > length {
				next = min(next, contact)
			}
			if (contact > length) == (r.rate < 0) {
				here += r.force(length) * r.rate
				rise += r.stiffness * r.rate * r.rate
			}
		}
		if !(here < 0 && rise > 0) {
			return length
		}
		if root := length - here/rise; root <= next || next == length {
			return root
		}
		length = next
	}
}

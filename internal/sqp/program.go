package sqp

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/internal/linalg"
)

// The bounds are stiffer than the constraints, so that they win a conflict.
const constraintStiffness, boundStiffness = 1e7, 1e9

// program is the quadratic subproblem, with each inequality as a one-sided spring:
//
//	minimise gᵀd + ½·dᵀBd + ½·damping·|y + d|² + Σ ½·stiffness·max(0, excess + aᵀd)²
//
// If it is convex, Newton's method finds its solution in finitely many steps.
// Each constraint's excess includes its last multiplier over the stiffness, so
// the springs' give vanishes as the search converges. The damping keeps the
// step within the unit ball.
type program struct {
	damping             float64
	unmoved, springs    []spring
	step, slope, newton []float64
	end, accepted       []float64
	system              linalg.Cholesky
	rightSide, normals  linalg.Matrix
}

type spring struct {
	normal            []float64
	stiffness, excess float64
	rate              float64 // of the excess along the Newton direction
}

func (r *spring) force(length float64) float64 { return r.stiffness * max(r.excess+length*r.rate, 0) }

// touches holds at a bound too. Were the curvature across it to count there, a
// negative one would call for damping, and the steps along the bound would crawl.
func (r *spring) touches() bool { return r.excess >= 0 }

// solve returns the next step of s, and updates its multipliers. It finds the
// damping by Newton's method within a bracket (Moré and Sorensen 1983).
func (p *program) solve(s *Solver) []float64 {
	const (
		leastDamping, tries = 1e-12, 20
		inner, aim          = 0.94, 0.97 // a step that ends between inner and 1 is on the rim
	)
	p.attach(s)
	p.accepted = linalg.Zeros(p.accepted, len(s.free))
	low, high, damping := 0.0, math.Inf(1), max(p.damping, leastDamping)
	for try := 0; try < tries && high > 1.1*low; try++ {
		next, reach := 0.0, math.Inf(1)
		if p.relax(s, damping) {
			p.end = append(p.end[:0], s.place...)
			floats.Add(p.end, p.step)
			reach = floats.Norm(p.end, 2)
			next = max(damping+(reach/aim-1)*reach*reach/floats.Dot(p.end, p.divide(p.newton, p.end)), leastDamping)
		}
		if reach <= 1 {
			p.accept(s, damping)
			if reach >= inner || damping == leastDamping {
				break
			}
			high = damping
		} else {
			low = damping
		}
		switch {
		case low < next && next < high:
			damping = next
		case math.IsInf(high, 1):
			damping = max(10*low, 0.01)
		default:
			damping = math.Sqrt(max(low, high/1e4) * high)
		}
	}
	return p.accepted
}

func (p *program) accept(s *Solver, damping float64) {
	p.damping = damping
	copy(p.accepted, p.step)
	for k := 1; k < len(s.multipliers); k++ {
		s.multipliers[k] = min(p.springs[k-1].force(0), greatestMultiplier)
	}
}

// attach makes the springs of the constraints, and of the bounds that are within reach.
func (p *program) attach(s *Solver) {
	p.unmoved = p.unmoved[:0]
	for k := 1; k < len(s.values); k++ {
		excess := s.values[k] + s.multipliers[k]/constraintStiffness
		p.unmoved = append(p.unmoved, spring{normal: s.slopes.Row(k), stiffness: constraintStiffness, excess: excess})
	}
	p.normals.Reset(2*len(s.free), len(s.free))
	for a, i := range s.free {
		length := floats.Norm(s.basis.Row(a), 2)
		for side, room := range [2]float64{s.Upper[i] - s.x[i], s.x[i] - s.Lower[i]} {
			if room < 2*length {
				normal := floats.ScaleTo(p.normals.Row(2*a+side), float64(1-2*side)/length, s.basis.Row(a))
				p.unmoved = append(p.unmoved, spring{normal: normal, stiffness: boundStiffness, excess: -room / length})
			}
		}
	}
}

// relax sets step to the solution for one damping, and reports whether that makes the program convex.
func (p *program) relax(s *Solver, damping float64) bool {
	n := len(s.free)
	p.springs = append(p.springs[:0], p.unmoved...)
	p.step, p.slope = linalg.Zeros(p.step, n), append(p.slope[:0], s.slopes.Row(0)...)
	floats.AddScaled(p.slope, damping, s.place)
	for range 10 + 3*n {
		if !p.direct(&s.curvature, damping) {
			return false
		}
		for a := range n {
			s.image[a] = floats.Dot(s.curvature.Row(a), p.newton) + damping*p.newton[a]
		}
		length := p.search(floats.Dot(p.slope, p.newton), floats.Dot(s.image, p.newton))
		floats.AddScaled(p.step, length, p.newton)
		floats.AddScaled(p.slope, length, s.image)
		settled := true
		for i := range p.springs {
			r := &p.springs[i]
			touched := r.touches()
			r.excess += length * r.rate
			settled = settled && touched == r.touches()
		}
		if settled {
			break
		}
	}
	return true
}

// direct finds the Newton direction for the springs that now touch, if there is one.
func (p *program) direct(curvature *linalg.Matrix, damping float64) bool {
	p.system.Copy(curvature)
	p.newton = append(p.newton[:0], p.slope...)
	for a := range p.newton {
		p.system.Row(a)[a] += damping
	}
	for _, r := range p.springs {
		if !r.touches() {
			continue
		}
		floats.AddScaled(p.newton, r.force(0), r.normal)
		for a, v := range r.normal {
			if v != 0 {
				floats.AddScaled(p.system.Row(a), r.stiffness*v, r.normal)
			}
		}
	}
	if p.system.Factorize(1e-15) < len(p.newton) {
		return false
	}
	floats.Scale(-1, p.divide(p.newton, p.newton))
	for i := range p.springs {
		p.springs[i].rate = floats.Dot(p.springs[i].normal, p.newton)
	}
	return true
}

// divide returns the solution of the latest system for v, in the memory of dst.
func (p *program) divide(dst, v []float64) []float64 {
	p.rightSide.Reset(len(v), 1)
	p.rightSide.SetColumn(0, v)
	p.system.Solve(&p.rightSide)
	return p.rightSide.Column(dst, 0)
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

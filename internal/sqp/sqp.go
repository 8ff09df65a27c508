// Package sqp finds a local minimum of a cheap smooth function within bounds and
// an ellipsoid, and under inequality constraints, by sequential quadratic programming.
//
// It is made for searching a model: it asks for values in batches, needs no
// derivatives, and where the constraints cannot be met it comes as near as it can.
package sqp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/internal/linalg"
)

// Problem is what a [Solver] minimises.
type Problem struct {
	// Functions returns values indexed by function, then by point. The first
	// function is minimised, and the others must be at most zero. They are also
	// called slightly outside the region.
	Functions func(points [][]float64) [][]float64
	// Hessian, unless it is nil, returns that of the first function.
	Hessian func(x []float64) *mat.SymDense
	// Rough says that the Hessian is only a first guess, which the steps then correct.
	Rough bool
	// Negligible is the share of the gain so far below which a step that no constraint held back is the last.
	Negligible float64
	Region
}

// Lengths are shares of the ellipsoid's radius, and each function is scaled to
// change by about 1 along it.
const (
	probe      = 1e-3 // half the width of a central difference
	resolution = 1e-7 // the shortest step worth taking
	clearance  = 1e-6 // from each constraint, which outweighs the error of the solution
	trials     = 8    // step lengths tried at once
	// greatestMultiplier keeps the objective in play while a constraint cannot be met.
	greatestMultiplier = 1e3
)

// Solver holds the memory of a search. The zero value is ready to use.
type Solver struct {
	Problem
	frame
	x      []float64
	points [][]float64

	scale, values        []float64 // by function
	multipliers, penalty []float64
	slopes               linalg.Matrix // one row for each function
	curvature            linalg.Matrix // of the Lagrangian
	step, change, image  []float64
	program              program
}

// Minimize moves x, which must lie within the bounds, by at most the given number of steps.
func (s *Solver) Minimize(problem Problem, x []float64, steps int) {
	s.Problem, s.x = problem, x
	n := s.reset(problem.Region, x)
	if n == 0 {
		return
	}
	s.scale, s.change, s.image = s.scale[:0], linalg.Zeros(s.change, n), linalg.Zeros(s.image, n)
	s.program.damping = 0
	s.curvature.Reset(n, n)
	for a := range n {
		s.curvature.Set(a, a, 1)
	}
	s.linearize()
	var gained float64
	for ; ; steps-- {
		if s.Hessian != nil && !s.Constrained() && (!s.Rough || gained == 0) {
			s.whiten(&s.curvature, s.Hessian(x), s.scale[0])
		}
		s.step = s.program.solve(s)
		gain := s.advance()
		gained += gain
		if gain == 0 || steps == 1 || gain < s.Negligible*gained && !s.Constrained() {
			return
		}
		clear(s.change)
		s.addLagrangianSlope(-1)
		s.linearize()
		s.addLagrangianSlope(1)
		s.learnCurvature()
	}
}

// Constrained reports whether a constraint held back the last step.
func (s *Solver) Constrained() bool {
	return len(s.free) > 0 && slices.ContainsFunc(s.multipliers[1:], func(multiplier float64) bool { return multiplier > 0 })
}

// copies returns n copies of x, valid until the next call.
func (s *Solver) copies(n int) [][]float64 {
	for len(s.points) < n {
		s.points = append(s.points, nil)
	}
	for j := range n {
		s.points[j] = append(s.points[j][:0], s.x...)
	}
	return s.points[:n]
}

// linearize finds the values and slopes at x. The first call fixes the scales.
func (s *Solver) linearize() {
	n := len(s.free)
	points := s.copies(2*n + 1)
	for b, i := range s.free {
		for a, along := range s.basis.Row(b) {
			points[2*a][i] += probe * along
			points[2*a+1][i] -= probe * along
		}
	}
	values := s.Functions(points)
	s.values = linalg.Zeros(s.values, len(values))
	s.slopes.Reset(len(values), n)
	if len(s.scale) == 0 {
		s.multipliers, s.penalty = linalg.Zeros(s.multipliers, len(values)), linalg.Zeros(s.penalty, len(values))
		s.multipliers[0] = 1
	}
	for k, v := range values {
		slope, bend := s.slopes.Row(k), 0.0
		for a := range slope {
			slope[a] = (v[2*a] - v[2*a+1]) / (2 * probe)
			bend = max(bend, math.Abs(v[2*a]+v[2*a+1]-2*v[2*n])/(probe*probe))
		}
		if k == len(s.scale) {
			s.scale = append(s.scale, reciprocal(floats.Norm(slope, 2)+bend/10))
		}
		floats.Scale(s.scale[k], slope)
		s.values[k] = s.scaled(k, v[2*n])
	}
}

func (s *Solver) scaled(k int, value float64) float64 {
	if k == 0 || s.scale[k] == 0 {
		return s.scale[k] * value
	}
	return s.scale[k]*value + clearance
}

// reciprocal gives a level function the weight zero: no step can change it.
func reciprocal(v float64) float64 {
	if 1/v < math.MaxFloat64 {
		return 1 / v
	}
	return 0
}

func (s *Solver) addLagrangianSlope(sign float64) {
	for k, multiplier := range s.multipliers {
		floats.AddScaled(s.change, sign*multiplier, s.slopes.Row(k))
	}
}

// advance takes the share of the step that is best by an exact penalty, and
// returns the gain. It is zero if none helps.
func (s *Solver) advance() (gain float64) {
	const overweight, shortening = 1.5, 0.4
	if !(floats.Norm(s.step, math.Inf(1)) > resolution) {
		return 0
	}
	for k, multiplier := range s.multipliers {
		s.penalty[k] = max(overweight*multiplier, (s.penalty[k]+overweight*multiplier)/2)
	}
	points := s.copies(trials)
	for b, i := range s.free {
		move := floats.Dot(s.basis.Row(b), s.step)
		for _, point := range points {
			point[i] = min(max(point[i]+move, s.Lower[i]), s.Upper[i])
			move *= shortening
		}
	}
	values := s.Functions(points)
	best, before := -1, s.merit(func(k int) float64 { return s.values[k] })
	for j := range points {
		if fall := before - s.merit(func(k int) float64 { return s.scaled(k, values[k][j]) }); fall > gain {
			best, gain = j, fall
		}
	}
	if best >= 0 {
		copy(s.x, points[best])
		floats.Scale(math.Pow(shortening, float64(best)), s.step)
		floats.Add(s.place, s.step)
	}
	return gain
}

func (s *Solver) merit(value func(k int) float64) float64 {
	sum := value(0)
	for k := 1; k < len(s.penalty); k++ {
		sum += s.penalty[k] * max(value(k), 0)
	}
	return sum
}

// learnCurvature is the BFGS update with Powell's damping, which keeps a positive curvature so.
func (s *Solver) learnCurvature() {
	const least, sphere = 0.2, 0.1 // of the expected curvature, and of the unit one
	for a := range s.image {
		s.image[a] = floats.Dot(s.curvature.Row(a), s.step)
	}
	expected, found := floats.Dot(s.step, s.image), floats.Dot(s.step, s.change)
	if !(expected > 1e-9*floats.Dot(s.step, s.step)) {
		// The objective's own Hessian is no start here, so a sphere takes its place.
		s.curvature.Reset(s.curvature.Dims())
		for a := range s.step {
			s.curvature.Set(a, a, sphere)
		}
		return
	}
	if found < least*expected {
		share := (1 - least) * expected / (expected - found)
		floats.Scale(share, s.change)
		floats.AddScaled(s.change, 1-share, s.image)
		found = least * expected
	}
	for a := range s.image {
		floats.AddScaled(s.curvature.Row(a), s.change[a]/found, s.change)
		floats.AddScaled(s.curvature.Row(a), -s.image[a]/expected, s.image)
	}
}

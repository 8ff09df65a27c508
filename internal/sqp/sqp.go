// Package sqp finds a local minimum of a cheap smooth function within bounds
// and under inequality constraints, by sequential quadratic programming.
//
// It is made for searching a model: it asks for values in batches, needs no
// derivatives, and where the constraints cannot be met it comes as near as it can.
package sqp

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/internal/linalg"
)

// Functions returns values indexed by function, then by point. The first
// function is minimised, and the others must be at most zero.
type Functions func(points [][]float64) [][]float64

// Lengths are shares of the box, and each function is scaled to change by about 1 across it.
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
	functions       Functions
	x, lower, upper []float64
	free            []int // the coordinates whose bounds differ
	points          [][]float64

	scale, values        []float64 // by function
	multipliers, penalty []float64
	slopes               linalg.Matrix // one row for each function
	curvature            linalg.Matrix // of the Lagrangian
	step, change, image  []float64
	program              program
}

// Minimize moves x, which must lie within the bounds, by at most the given
// number of steps. The functions are also called slightly outside the bounds.
func (s *Solver) Minimize(functions Functions, x, lower, upper []float64, steps int) {
	s.functions, s.x, s.lower, s.upper, s.free = functions, x, lower, upper, s.free[:0]
	for i := range x {
		if lower[i] < upper[i] {
			s.free = append(s.free, i)
		}
	}
	n := len(s.free)
	if n == 0 {
		return
	}
	s.scale, s.change, s.image = s.scale[:0], linalg.Zeros(s.change, n), linalg.Zeros(s.image, n)
	s.curvature.Reset(n, n)
	for a := range n {
		s.curvature.Set(a, a, 1)
	}
	s.linearize()
	for range steps {
		if s.step = s.program.solve(s); !(floats.Norm(s.step, math.Inf(1)) > resolution) || !s.advance() {
			return
		}
		clear(s.change)
		s.addLagrangianSlope(-1)
		s.linearize()
		s.addLagrangianSlope(1)
		s.learnCurvature()
	}
}

func (s *Solver) width(i int) float64 { return s.upper[i] - s.lower[i] }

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
	for a, i := range s.free {
		points[2*a][i] += probe * s.width(i)
		points[2*a+1][i] -= probe * s.width(i)
	}
	values := s.functions(points)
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

func (s *Solver) scaled(k int, value float64) float64 { return s.scale[k]*value + clearance }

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

// advance takes the share of the step that is best by an exact penalty, and reports whether any helps.
func (s *Solver) advance() bool {
	for k, multiplier := range s.multipliers {
		s.penalty[k] = max(1.5*multiplier, (s.penalty[k]+1.5*multiplier)/2)
	}
	share := func(j int) float64 { return math.Pow(0.4, float64(j)) }
	points := s.copies(trials)
	for j, point := range points {
		length := share(j)
		for a, i := range s.free {
			point[i] = min(max(point[i]+length*s.step[a]*s.width(i), s.lower[i]), s.upper[i])
		}
	}
	values := s.functions(points)
	best, least := -1, s.merit(func(k int) float64 { return s.values[k] })
	for j := range points {
		if merit := s.merit(func(k int) float64 { return s.scaled(k, values[k][j]) }); merit < least {
			best, least = j, merit
		}
	}
	if best < 0 {
		return false
	}
	copy(s.x, points[best])
	floats.Scale(share(best), s.step)
	return true
}

func (s *Solver) merit(value func(k int) float64) float64 {
	sum := value(0)
	for k := 1; k < len(s.penalty); k++ {
		sum += s.penalty[k] * max(value(k), 0)
	}
	return sum
}

// learnCurvature is the BFGS update with Powell's damping, which keeps the curvature positive.
func (s *Solver) learnCurvature() {
	for a := range s.image {
		s.image[a] = floats.Dot(s.curvature.Row(a), s.step)
	}
	expected, found := floats.Dot(s.step, s.image), floats.Dot(s.step, s.change)
	if found < 0.2*expected {
		share := 0.8 * expected / (expected - found)
		floats.Scale(share, s.change)
		floats.AddScaled(s.change, 1-share, s.image)
		found = 0.2 * expected
	}
	for a := range s.image {
		floats.AddScaled(s.curvature.Row(a), s.change[a]/found, s.change)
		floats.AddScaled(s.curvature.Row(a), -s.image[a]/expected, s.image)
	}
}

// Package trustregion minimises a model's mean over the part of the unit cube
// that lies within an ellipsoid, by damped Newton steps.
package trustregion

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/internal/linalg"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/surrogate"
)

// Solver keeps its memory from one search to the next. The zero value is ready to use.
type Solver struct {
	// The mean's expansion at x, and the ellipsoid's form A = metricᵀ·metric.
	x, gradient   []float64
	hessian, form mat.SymDense
	// pull is A·(x − centre).
	pull []float64

	system      linalg.Cholesky
	move        linalg.Matrix
	step, spare []float64
	held        []bool
}

// Distance is the root mean square of metric·(a − b): about 1 for an offspring
// and the centre.
func (s *Solver) Distance(metric *mat.Dense, a, b []float64) float64 {
	s.spare = append(s.spare[:0], a...)
	floats.Sub(s.spare, b)
	var sum float64
	for i := range a {
		component := floats.Dot(metric.RawRowView(i), s.spare)
		sum += component * component
	}
	return math.Sqrt(sum / float64(len(a)))
}

// Minimize takes a few Newton steps on the first output, within a Distance of
// radius from center, and returns where they end and the mean there.
func (s *Solver) Minimize(model surrogate.Smooth, metric *mat.Dense, center []float64, radius float64) ([]float64, float64) {
	n := len(center)
	s.form.SymOuterK(1, metric.T())
	s.x, s.gradient, s.pull = make([]float64, n), linalg.Zeros(s.gradient, n), linalg.Zeros(s.pull, n)
	for i, u := range center {
		s.x[i] = number.ClampUnit(u)
	}
	inside := func(x []float64) bool { return s.Distance(metric, x, center) <= radius }
	var gained, mean float64
	for range 4 {
		mean = model.Derivatives(0, s.x, s.gradient, &s.hessian)
		for i := range n {
			s.pull[i] = 0
			for j := range n {
				s.pull[i] += s.form.At(i, j) * (s.x[j] - center[j])
			}
		}
		next, lower := s.backtrack(model, s.dampedStep(radius, inside), mean)
		if next == nil {
			break
		}
		gain := mean - lower
		if s.x, mean, gained = next, lower, gained+gain; gain < 0.01*gained {
			break
		}
	}
	return s.x, mean
}

// backtrack shortens the step to next until the mean falls below its value at x.
func (s *Solver) backtrack(model surrogate.Smooth, next []float64, mean float64) ([]float64, float64) {
	for try := 0; next != nil && try < 4; try++ {
		if lower := model.Derivatives(0, next, s.gradient, nil); lower < mean {
			return next, lower
		}
		for i, u := range s.x {
			next[i] = u + 0.35*(next[i]-u)
		}
	}
	return nil, mean
}

// dampedStep finds by bisection about the least damping whose step stays inside.
func (s *Solver) dampedStep(radius float64, inside func([]float64) bool) (next []float64) {
	var high float64
	for i, slope := range s.gradient {
		a := s.form.At(i, i)
		high = max(high, math.Abs(s.hessian.At(i, i))/a, math.Abs(slope)/math.Sqrt(a)/radius)
	}
	suffices := func(damping float64) bool {
		ok := s.solve(damping) && inside(s.step)
		if ok {
			next = append(next[:0], s.step...)
		}
		return ok
	}
	low := high * 1e-14
	if !(low > 0 && high < 1e200) || suffices(low) {
		return next
	}
	for try := 0; !suffices(high) && try < 20; try++ {
		low, high = high, 30*high
	}
	for high > 1.3*low {
		if middle := math.Sqrt(low) * math.Sqrt(high); suffices(middle) {
			high = middle
		} else {
			low = middle
		}
	}
	return next
}

// solve sets step to the point y of the cube that minimises the expansion plus
// ½·damping·(y − centre)ᵀA(y − centre), holding each variable at the first
// bound that it meets. It reports whether that sum is convex.
func (s *Solver) solve(damping float64) bool {
	n := len(s.x)
	s.step, s.held = append(s.step[:0], s.x...), slices.Grow(s.held[:0], n)[:n]
	for i, u := range s.x {
		slope := s.gradient[i] + damping*s.pull[i]
		s.held[i] = u <= 0 && slope > 0 || u >= 1 && slope < 0
	}
	for s.solveFree(damping) {
		share, blocked := 1.0, -1
		for i, u := range s.step {
			move := s.move.At(i, 0)
			if room := (number.ClampUnit(u+move) - u) / move; (u+move < 0 || u+move > 1) && room < share {
				share, blocked = room, i
			}
		}
		for i, u := range s.step {
			s.step[i] = number.ClampUnit(u + share*s.move.At(i, 0))
		}
		if blocked < 0 {
			return true
		}
		s.step[blocked], s.held[blocked] = math.Round(s.step[blocked]), true
	}
	return false
}

// solveFree sets move to the Newton step of the free variables from step.
func (s *Solver) solveFree(damping float64) bool {
	n := len(s.x)
	s.system.Reset(n, n)
	s.move.Reset(n, 1)
	s.spare = linalg.Zeros(s.spare, n)
	slope, h, a := s.spare, s.hessian.RawSymmetric(), s.form.RawSymmetric()
	floats.AddScaledTo(slope, s.gradient, damping, s.pull)
	for i := range n {
		row := s.system.Row(i)
		for j := i; j < n; j++ {
			curvature := h.Data[i*h.Stride+j] + damping*a.Data[i*a.Stride+j]
			if slope[i] += curvature * (s.step[j] - s.x[j]); j > i {
				slope[j] += curvature * (s.step[i] - s.x[i])
			}
			if !s.held[i] && !s.held[j] {
				row[j] = curvature
			}
		}
		if s.held[i] {
			row[i] = 1
		} else {
			s.move.Set(i, 0, -slope[i])
		}
	}
	if s.system.Factorize(1e-15) < n {
		return false
	}
	s.system.Solve(&s.move)
	return true
}

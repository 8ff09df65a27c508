package sapeo

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/internal/linalg"
	"github.com/sapeo-go/sapeo/surrogate"
)

// newtonSolver minimises a model's mean over the part of the unit cube that lies
// within an ellipsoid. The zero value is ready to use.
type newtonSolver struct {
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

// distance is the root mean square of metric·(a − b): about 1 for an offspring
// and the centre.
func (t *newtonSolver) distance(metric *mat.Dense, a, b []float64) float64 {
	t.spare = append(t.spare[:0], a...)
	floats.Sub(t.spare, b)
	var sum float64
	for i := range a {
		component := floats.Dot(metric.RawRowView(i), t.spare)
		sum += component * component
	}
	return math.Sqrt(sum / float64(len(a)))
}

// minimise takes a few Newton steps from center, and returns where they end
// and the mean there.
func (t *newtonSolver) minimise(model surrogate.Smooth, metric *mat.Dense, center []float64, radius float64) ([]float64, float64) {
	n := len(center)
	t.form.SymOuterK(1, metric.T())
	t.x, t.gradient, t.pull = make([]float64, n), linalg.Zeros(t.gradient, n), linalg.Zeros(t.pull, n)
	for i, u := range center {
		t.x[i] = min(max(u, 0), 1)
	}
	inside := func(x []float64) bool { return t.distance(metric, x, center) <= radius }
	var gained, mean float64
	for range 4 {
		mean = model.Derivatives(0, t.x, t.gradient, &t.hessian)
		for i := range n {
			t.pull[i] = 0
			for j := range n {
				t.pull[i] += t.form.At(i, j) * (t.x[j] - center[j])
			}
		}
		next, lower := t.backtrack(model, t.dampedStep(radius, inside), mean)
		if next == nil {
			break
		}
		gain := mean - lower
		if t.x, mean, gained = next, lower, gained+gain; gain < 0.01*gained {
			break
		}
	}
	return t.x, mean
}

// backtrack shortens the step to next until the mean falls below its value at x.
func (t *newtonSolver) backtrack(model surrogate.Smooth, next []float64, mean float64) ([]float64, float64) {
	for try := 0; next != nil && try < 4; try++ {
		if lower := model.Derivatives(0, next, t.gradient, nil); lower < mean {
			return next, lower
		}
		for i, u := range t.x {
			next[i] = u + 0.35*(next[i]-u)
		}
	}
	return nil, mean
}

// dampedStep finds by bisection about the least damping whose step stays inside.
func (t *newtonSolver) dampedStep(radius float64, inside func([]float64) bool) (next []float64) {
	var high float64
	for i, slope := range t.gradient {
		a := t.form.At(i, i)
		high = max(high, math.Abs(t.hessian.At(i, i))/a, math.Abs(slope)/math.Sqrt(a)/radius)
	}
	suffices := func(damping float64) bool {
		ok := t.solve(damping) && inside(t.step)
		if ok {
			next = append(next[:0], t.step...)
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
func (t *newtonSolver) solve(damping float64) bool {
	n := len(t.x)
	t.step, t.held = append(t.step[:0], t.x...), slices.Grow(t.held[:0], n)[:n]
	for i, u := range t.x {
		slope := t.gradient[i] + damping*t.pull[i]
		t.held[i] = u <= 0 && slope > 0 || u >= 1 && slope < 0
	}
	for t.solveFree(damping) {
		share, blocked := 1.0, -1
		for i, u := range t.step {
			move := t.move.At(i, 0)
			if room := (min(max(u+move, 0), 1) - u) / move; (u+move < 0 || u+move > 1) && room < share {
				share, blocked = room, i
			}
		}
		for i, u := range t.step {
			t.step[i] = min(max(u+share*t.move.At(i, 0), 0), 1)
		}
		if blocked < 0 {
			return true
		}
		t.step[blocked], t.held[blocked] = math.Round(t.step[blocked]), true
	}
	return false
}

// solveFree sets move to the Newton step of the free variables from step.
func (t *newtonSolver) solveFree(damping float64) bool {
	n := len(t.x)
	t.system.Reset(n, n)
	t.move.Reset(n, 1)
	t.spare = linalg.Zeros(t.spare, n)
	slope, h, a := t.spare, t.hessian.RawSymmetric(), t.form.RawSymmetric()
	floats.AddScaledTo(slope, t.gradient, damping, t.pull)
	for i := range n {
		row := t.system.Row(i)
		for j := i; j < n; j++ {
			curvature := h.Data[i*h.Stride+j] + damping*a.Data[i*a.Stride+j]
			if slope[i] += curvature * (t.step[j] - t.x[j]); j > i {
				slope[j] += curvature * (t.step[i] - t.x[i])
			}
			if !t.held[i] && !t.held[j] {
				row[j] = curvature
			}
		}
		if t.held[i] {
			row[i] = 1
		} else {
			t.move.Set(i, 0, -slope[i])
		}
	}
	if t.system.Factorize(1e-15) < n {
		return false
	}
	t.system.Solve(&t.move)
	return true
}

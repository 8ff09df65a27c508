package proposer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/internal/linalg"
	"github.com/sapeo-go/sapeo/internal/sqp"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate"
	"github.com/sapeo-go/sapeo/surrogate/hazard"
)

// The solver's steps from a new start towards each goal, and after a small change to its problem.
const meanSteps, improvementSteps, furtherSteps = 15, 6, 3

// descent is the memory of a search on the model.
type descent struct {
	// limits holds what the mean of each constraint must stay below, on its scale.
	limits []float64
	// binding says that a constraint held back the latest descent.
	binding bool
	// border, unless nil, is that of a failing region, and one more constraint.
	border *hazard.Border

	values           [][]float64
	beyond, gradient []float64
	margins          []float64
	byRule           [][]float64
	hessian          mat.SymDense
}

// around returns the region of the points whose root mean square distance from
// center is at most radius, in the metric unless that is nil. Choices are as in
// start, and so are absent variables, and integers unless relax is set.
func (s *Search) around(center, start []float64, metric *mat.Dense, radius float64, relax bool) sqp.Region {
	domain := s.view.Domain
	r := sqp.Region{
		Lower: slices.Clone(start), Upper: slices.Clone(start), Center: slices.Clone(center),
		Metric: metric, Radius: radius * math.Sqrt(float64(domain.Ordered())),
	}
	for i := range domain.Ordered() {
		if axis := &domain.Axes[i]; relax || axis.Kind == problems.Real {
			r.Lower[i], r.Upper[i] = axis.Snap(0), axis.Snap(1)
		}
	}
	for _, i := range domain.AbsentAxes(start) {
		r.Lower[i], r.Upper[i] = start[i], start[i]
	}
	return r
}

// descend returns a local optimum of the goal within r, which it uses up. The
// point keeps caution deviations clear of each constraint.
func (s *Search) descend(start []float64, r sqp.Region, caution float64) []float64 {
	d, a, point := &s.descent, &s.acquisition, slices.Clone(start)
	d.limits, d.border = append(d.limits[:0], a.zeros...), s.view.Hazards.BorderNear(point)
	steps := meanSteps
	if s.Goal == Improvement {
		steps = improvementSteps
	}
	s.solve(point, r, steps)
	d.binding = len(d.limits) > 0 && s.solver.Constrained()
	s.round(point, r)
	// The deviations change as the point moves, so this is done twice.
	for pass := 0; pass < 2 && len(d.limits) > 0; pass++ {
		means, deviations := a.predictConstraints([][]float64{point}, surrogate.Deviations)
		for c, zero := range a.zeros {
			d.limits[c] = zero - caution*deviations[c][0]
			d.binding = d.binding || means[c][0] > d.limits[c]
		}
		if !d.binding {
			break
		}
		s.solve(point, r, furtherSteps)
	}
	return point
}

// round fixes the free integers of point one by one, each at the better of the values beside it.
func (s *Search) round(point []float64, r sqp.Region) {
	const (
		mostBranches = 8    // beyond them, rounding is to the nearest
		closeEnough  = 0.02 // of the gap between two values
	)
	integers := slices.DeleteFunc(s.view.Domain.Discrete(), func(i int) bool { return r.Lower[i] == r.Upper[i] })
	branches := 0
	for _, at := range s.view.Rand.Perm(len(integers)) {
		i := integers[at]
		axis := &s.view.Domain.Axes[i]
		near, far := axis.Snap(point[i]), axis.Beside(point[i])
		between := near != far && math.Abs(point[i]-near) > closeEnough*math.Abs(far-near)
		point[i] = near
		if between && branches < mostBranches {
			s.branch(point, r, i, far)
			branches++
		}
		r.Lower[i], r.Upper[i] = point[i], point[i]
	}
}

// branch lets the free variables adjust to point, and to point with another
// value on one axis. It leaves the better outcome in point.
func (s *Search) branch(point []float64, r sqp.Region, axis int, other float64) {
	branches := [][]float64{point, slices.Clone(point)}
	branches[1][axis] = other
	for _, branch := range branches {
		r.Lower[axis], r.Upper[axis] = branch[axis], branch[axis]
		s.solve(branch, r, furtherSteps)
	}
	if scores := s.acquisition.scores(branches); scores[1] > scores[0] {
		copy(point, branches[1])
	}
}

func (s *Search) solve(point []float64, r sqp.Region, steps int) {
	problem, d := sqp.Problem{Functions: s.functions, Negligible: 0.01, Region: r}, &s.descent
	if model, smooth := s.view.Posterior.(surrogate.Smooth); smooth && s.Goal == Mean {
		d.gradient = linalg.Zeros(d.gradient, s.view.Domain.Ordered())
		problem.Hessian = func(x []float64) *mat.SymDense {
			model.Derivatives(0, x, d.gradient, &d.hessian)
			return &d.hessian
		}
	}
	if _, squares := s.Reach.(*Squares); squares {
		// The Hessian of Gauss and Newton follows a narrow valley well. It lacks the
		// curvature of residuals that stay large, which a second descent learns.
		const negligible = 1e-4
		problem.Negligible = negligible
		if s.solver.Minimize(problem, point, steps); s.solver.Constrained() {
			return
		}
		problem.Rough = true
	}
	s.solver.Minimize(problem, point, steps)
}

// functions are what the solver sees: the loss, then the excess over each limit and rule.
func (s *Search) functions(points [][]float64) [][]float64 {
	d, a := &s.descent, &s.acquisition
	detail := surrogate.Means
	if s.Goal == Improvement {
		detail = surrogate.Deviations
	}
	means, _ := a.predictConstraints(points, detail)
	loss := a.prediction.Mean[0]
	if s.Goal == Improvement {
		loss = a.logGains()
		floats.Scale(-1, loss)
	}
	for c, limit := range d.limits {
		floats.AddConst(-limit, means[c])
	}
	d.values = append(append(d.values[:0], loss), means...)
	if d.border != nil {
		d.beyond = d.beyond[:0]
		for _, point := range points {
			d.beyond = append(d.beyond, d.border.Beyond(point))
		}
		d.values = append(d.values, d.beyond)
	}
	if s.view.Domain.Ruled() {
		d.values = append(d.values, d.ruleMargins(s.view.Domain, points)...)
	}
	return d.values
}

// ruleMargins returns those of the domain by rule, then by point.
func (d *descent) ruleMargins(domain problems.Domain, points [][]float64) [][]float64 {
	for j, point := range points {
		d.margins = domain.Margins(d.margins[:0], point)
		if len(d.byRule) != len(d.margins) {
			d.byRule = make([][]float64, len(d.margins))
		}
		for k, margin := range d.margins {
			d.byRule[k] = append(d.byRule[k][:j], margin)
		}
	}
	return d.byRule
}

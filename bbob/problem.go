package bbob

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/problems"
)

// Problem is one problem of a suite, with what is known of its solution. It is
// safe for concurrent use.
type Problem struct {
	ID ID
	// Ideal holds the lowest feasible value of each objective. With several, Nadir
	// holds the highest on the Pareto front; the two scale the hypervolume.
	Ideal, Nadir []float64
	// Reference is the best known hypervolume, or COCO's placeholder 1 where
	// none is known.
	Reference float64

	task   problems.Task
	values func(dst, x []float64) []float64
	// source is the problem of an [Entry].
	source problems.Problem
	// physical marks a design: it has no values outside its space, and only feasible
	// points count.
	physical bool
	// unit, if set, divides Δ. unsolved says that Ideal or Reference only stands in.
	unit     float64
	unsolved bool
	// disturb adds noise to a value, or is nil.
	disturb func(draws *noise, x []float64, value float64) float64
	noise   *noise
}

// New returns the problem, or an error that says which ones exist.
func New(id ID) (*Problem, error) {
	if err := id.Validate(); err != nil {
		return nil, err
	}
	return id.family().build(id)
}

// inBox returns the problem of minimising the functions in [-Bound, Bound]^D.
func inBox(id ID, functions ...*Function) *Problem {
	p := &Problem{ID: id, task: problems.Task{Space: problems.Cube(id.Dimension, -Bound, Bound)}}
	for _, f := range functions {
		p.Ideal = append(p.Ideal, f.optimalValue)
	}
	p.values = func(dst, x []float64) []float64 {
		for _, f := range functions {
			dst = append(dst, f.Value(x))
		}
		return dst
	}
	return p
}

// Seeded returns the same problem with noise of its own, which the seed decides.
// The noise of a new problem is that of a new COCO process.
func (p *Problem) Seeded(seed uint64) *Problem {
	seeded := *p
	seeded.noise = seededNoise(seed)
	return &seeded
}

// Task implements [problems.Problem]. It gives away only the variables, the
// numbers of objectives and constraints, whether there is noise and, in
// bbob-constrained, COCO's feasible initial solution.
func (p *Problem) Task() problems.Task {
	return problems.Task{
		Space: slices.Clone(p.task.Space), Objectives: len(p.Ideal), Constraints: p.task.Constraints,
		Noisy: p.disturb != nil || p.task.Noisy, Start: slices.Clone(p.task.Start), Residuals: slices.Clone(p.task.Residuals),
	}
}

// Evaluate implements [problems.Problem].
func (p *Problem) Evaluate(_ context.Context, x []float64) (problems.Outcome, error) {
	outcome, _, err := p.Measure(x)
	return outcome, err
}

// Measure returns what an optimiser receives at x, and the [Problem.Values] by
// which it is scored. It has those also if the error matches [ErrFailed].
func (p *Problem) Measure(x []float64) (outcome problems.Outcome, values []float64, err error) {
	if len(x) != p.ID.Dimension {
		return outcome, nil, fmt.Errorf("%v cannot be evaluated at a point with %d coordinates", p.ID, len(x))
	}
	if p.physical {
		if err := p.task.Space.Check(x); err != nil {
			return outcome, nil, err
		}
	}
	if p.source != nil {
		return measure(p.source, p.task, x)
	}
	values = p.values(nil, x)
	outcome.Objectives = slices.Clone(values[:len(p.Ideal)])
	outcome.Constraints = append(outcome.Constraints, values[len(p.Ideal):]...)
	if p.disturb != nil {
		outcome.Objectives[0] = p.disturb(p.noise, x, values[0])
	}
	return outcome, values, nil
}

// Values appends to dst the objectives at x, without noise, and then the
// constraints. They are NaN outside the space of an engineering design. It
// panics if x has the wrong length.
func (p *Problem) Values(dst, x []float64) []float64 { return p.values(dst, x) }

// Merit ranks the [Problem.Values] of a problem with one objective. It is the
// objective, but no less than the ideal, plus all violations of constraints. For
// an infeasible engineering design or [Entry] it is +Inf.
func (p *Problem) Merit(values []float64) float64 {
	violation := p.violation(values)
	switch {
	case p.physical && violation != 0:
		return math.Inf(1)
	case p.unsolved:
		return values[0]
	}
	return max(values[0], p.Ideal[0]) + violation
}

func (p *Problem) violation(values []float64) (sum float64) {
	for _, g := range values[len(p.Ideal):] {
		sum += max(g, 0)
	}
	return sum
}

// delta returns how far values are from the ideal, with one objective.
func (p *Problem) delta(values []float64) float64 {
	return (p.Merit(values) - p.Ideal[0]) / cmp.Or(p.unit, 1)
}

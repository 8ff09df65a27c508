// Package problems describes what is optimised: variables, the spaces they
// span, the Problem contract, and classic test problems.
//
// Throughout the module a point is a []float64 with one entry per variable in
// the user's own units, objectives are minimised, and a constraint is met when
// its value is at most zero.
package problems

import (
	"cmp"
	"context"
	"fmt"

	"github.com/sapeo-go/sapeo/internal/number"
)

// Problem is something expensive to evaluate.
type Problem interface {
	// Task describes the problem to an optimiser.
	Task() Task
	// Evaluate measures the point x, which it must not modify. An error is a
	// failed evaluation, not the end of a run. With several workers Evaluate
	// is called concurrently.
	Evaluate(ctx context.Context, x []float64) (Outcome, error)
}

// Task is all that an optimiser may know about a problem.
type Task struct {
	// Space needs at least one variable.
	Space Space
	// Rules are conditions on the variables that every request meets, such as
	// "a + b + c == 1" or "not (solvent == 'water' and temperature > 100)".
	// A variable without a name is x1, x2 and so on.
	Rules []string
	// Objectives and Constraints count the values of an Outcome. At least one
	// objective is required.
	Objectives, Constraints int
	// Residuals says, by objective, of how many numbers it is the sum of squares.
	// Zero, or no entry, stands for a plain objective.
	Residuals []int
	// Noisy says that measuring a point again may give other values.
	// Otherwise no point is paid for twice.
	Noisy bool
	// Start is a point to begin with. Nil leaves the choice to the optimiser.
	Start []float64
}

// Validate reports the first reason why t cannot be optimised.
func (t Task) Validate() error {
	if err := t.Space.Validate(); err != nil {
		return err
	}
	if t.Objectives < 1 {
		return fmt.Errorf("a problem needs at least one objective, not %d", t.Objectives)
	}
	if t.Constraints < 0 {
		return fmt.Errorf("a problem cannot have %d constraints", t.Constraints)
	}
	if t.Start != nil {
		if err := t.Space.Check(t.Start); err != nil {
			return fmt.Errorf("starting point: %w", err)
		}
	}
	return cmp.Or(t.validateRules(), t.validateResiduals())
}

// Check reports why o is not a usable measurement of the task: values are
// missing, left over, or not finite.
func (t Task) Check(o Outcome) error {
	if err := t.checkResiduals(o); err != nil {
		return err
	}
	if err := checkValues("objective", o.Objectives, t.Objectives); err != nil {
		return err
	}
	return checkValues("constraint", o.Constraints, t.Constraints)
}

func checkValues(kind string, values []float64, want int) error {
	if len(values) != want {
		return fmt.Errorf("got %d %s values, want %d", len(values), kind, want)
	}
	for i, v := range values {
		if !number.Finite(v) {
			return fmt.Errorf("%s %d is %v", kind, i+1, v)
		}
	}
	return nil
}

// Outcome is what one evaluation measured.
type Outcome struct {
	Objectives  []float64
	Constraints []float64
	// Residuals holds, by objective, as many as the task says. The objective is
	// then taken from them, as by [Outcome.Summed].
	Residuals [][]float64
}

// New returns the problem that evaluates task by calling evaluate.
func New(task Task, evaluate func(ctx context.Context, x []float64) (Outcome, error)) Problem {
	return function{task, evaluate}
}

// Scalar returns the problem of minimising f over space.
func Scalar(space Space, f func(x []float64) float64) Problem {
	return New(Task{Space: space, Objectives: 1}, func(_ context.Context, x []float64) (Outcome, error) {
		return Outcome{Objectives: []float64{f(x)}}, nil
	})
}

type function struct {
	task     Task
	evaluate func(context.Context, []float64) (Outcome, error)
}

func (f function) Task() Task { return f.task }

func (f function) Evaluate(ctx context.Context, x []float64) (Outcome, error) {
	return f.evaluate(ctx, x)
}

package problems

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/internal/expression"
)

// WhenError is a fault in a variable's When.
type WhenError struct {
	// Variable is its index in the space.
	Variable int
	Err      error
}

func (e WhenError) Error() string { return e.Err.Error() }

func (e WhenError) Unwrap() error { return e.Err }

// conditional is a variable that exists only where a condition holds.
type conditional struct {
	index int
	when  *expression.Condition
	// standIn is its value in a point where it is absent.
	standIn float64
}

func (s Space) hasConditions() bool {
	return slices.ContainsFunc(s, func(v Variable) bool { return v.When != "" })
}

// conditionals returns each after those that its condition names.
func (s Space) conditionals() ([]conditional, error) {
	var ordered []conditional
	names, begun, done := s.names(), make([]bool, len(s)), make([]bool, len(s))
	var visit func(i int) error
	visit = func(i int) error {
		if s[i].When == "" || done[i] {
			return nil
		}
		when, err := expression.Parse(s[i].When, names)
		if err == nil && begun[i] {
			err = errors.New("it depends on that variable itself; let it name others only")
		}
		if err != nil {
			return WhenError{i, fmt.Errorf("the condition %.200q of variable %s: %w", s[i].When, s.label(i), err)}
		}
		begun[i] = true
		for _, j := range when.Variables() {
			if err := visit(j); err != nil {
				return err
			}
		}
		done[i] = true
		ordered = append(ordered, conditional{i, when.Demanding(), Space{s[i]}.Domain().Decode([]float64{middle, middle})[0]})
		return nil
	}
	for i := range s {
		if err := visit(i); err != nil {
			return nil, err
		}
	}
	return ordered, nil
}

// hide returns x as expressions see it, with NaN for each variable that is absent.
func (r *rules) hide(x []float64) []float64 {
	if r.conditionals != nil {
		x = slices.Clone(x)
	}
	for _, v := range r.conditionals {
		if !v.when.Holds(x, expression.Tolerance) {
			x[v.index] = math.NaN()
		}
	}
	return x
}

// absent lists the variables that do not exist at x.
func (d Domain) absent(x []float64) (absent []conditional) {
	if d.rules == nil || len(x) != len(d.least) {
		return nil
	}
	hidden := d.rules.hide(x)
	for _, v := range d.rules.conditionals {
		if !v.when.Holds(hidden, expression.Tolerance) {
			absent = append(absent, v)
		}
	}
	return absent
}

// Absent lists, by their index, the variables whose When does not hold at the point x of the space.
func (d Domain) Absent(x []float64) (variables []int) {
	for _, v := range d.absent(x) {
		variables = append(variables, v.index)
	}
	return variables
}

// AbsentAxes is Absent for the cube.
func (d Domain) AbsentAxes(u []float64) (axes []int) {
	if d.rules == nil || d.rules.conditionals == nil {
		return nil
	}
	absent := d.Absent(d.Decode(u))
	for i := range d.Axes {
		if slices.Contains(absent, d.Axes[i].index) {
			axes = append(axes, i)
		}
	}
	return axes
}

// Canonical returns x with each absent variable in the middle of its range, so that
// points which differ only in those are equal. If there is none, it is x itself.
func (d Domain) Canonical(x []float64) []float64 {
	absent := d.absent(x)
	if absent != nil {
		x = slices.Clone(x)
	}
	for _, v := range absent {
		x[v.index] = v.standIn
	}
	return x
}

// decidesExistence reports whether a variable has a condition, or is named in one.
func (r *rules) decidesExistence(variable int) bool {
	return slices.ContainsFunc(r.conditionals, func(v conditional) bool {
		return v.index == variable || slices.Contains(v.when.Variables(), variable)
	})
}

package problems

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sapeo-go/sapeo/internal/number"
)

// ErrOverflow marks residuals that are finite, while the sum of their squares is not.
var ErrOverflow = errors.New("the sum of squares overflows")

// Squares returns the problem of minimising the sum of the squares of count
// residuals over space. f may reuse the slice that it returns, if there is one worker.
func Squares(space Space, count int, f func(x []float64) []float64) Problem {
	return New(Task{Space: space, Objectives: 1, Residuals: []int{count}}, func(_ context.Context, x []float64) (Outcome, error) {
		residuals := f(x)
		return Outcome{Objectives: []float64{SumOfSquares(residuals)}, Residuals: [][]float64{residuals}}, nil
	})
}

// SumOfSquares is the objective that residuals stand for. It is the same on every processor.
func SumOfSquares(residuals []float64) (sum float64) {
	for _, r := range residuals {
		sum += float64(r * r) // The conversion forbids a fused multiply-add.
	}
	return sum
}

// ResidualsOf returns the number of an objective's residuals: 0 for a plain one.
func (t Task) ResidualsOf(objective int) int {
	if objective < len(t.Residuals) {
		return t.Residuals[objective]
	}
	return 0
}

// HasResiduals reports whether any objective is a sum of squares.
func (t Task) HasResiduals() bool {
	return slices.ContainsFunc(t.Residuals, func(count int) bool { return count > 0 })
}

// ResidualsOf returns an objective's residuals, or nil.
func (o Outcome) ResidualsOf(objective int) []float64 {
	if objective < len(o.Residuals) {
		return o.Residuals[objective]
	}
	return nil
}

// Summed returns o with each objective that has residuals set to the sum of their
// squares. Objectives at the end of the list may be missing if they have residuals.
func (o Outcome) Summed() Outcome {
	if len(o.Residuals) == 0 {
		return o
	}
	o.Objectives = slices.Clone(o.Objectives)
	for k, residuals := range o.Residuals {
		switch {
		case len(residuals) == 0:
		case k < len(o.Objectives):
			o.Objectives[k] = SumOfSquares(residuals)
		case k == len(o.Objectives):
			o.Objectives = append(o.Objectives, SumOfSquares(residuals))
		}
	}
	return o
}

// Clone returns a copy of o that shares no memory with it.
func (o Outcome) Clone() Outcome {
	c := Outcome{Objectives: slices.Clone(o.Objectives), Constraints: slices.Clone(o.Constraints)}
	for _, residuals := range o.Residuals {
		c.Residuals = append(c.Residuals, slices.Clone(residuals))
	}
	return c
}

func (t Task) validateResiduals() error {
	if len(t.Residuals) > t.Objectives {
		return fmt.Errorf("got %d counts of residuals for %d objectives", len(t.Residuals), t.Objectives)
	}
	for k, count := range t.Residuals {
		if count < 0 {
			return fmt.Errorf("objective %d cannot have %d residuals", k+1, count)
		}
	}
	return nil
}

func (t Task) checkResiduals(o Outcome) error {
	for k := range max(len(t.Residuals), len(o.Residuals)) {
		err := checkValues("residual", o.ResidualsOf(k), t.ResidualsOf(k))
		if err == nil && !number.Finite(SumOfSquares(o.ResidualsOf(k))) {
			err = ErrOverflow
		}
		if err != nil {
			return fmt.Errorf("objective %d: %w", k+1, err)
		}
	}
	return nil
}

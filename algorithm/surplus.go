package algorithm

import (
	"context"
	"errors"

	"github.com/sapeo-go/sapeo/problems"
)

// Finish calls the Finish method of problem, if it has one as a persistent program
// does. A run calls it after its last evaluation.
func Finish(ctx context.Context, problem problems.Problem) error {
	if finisher, ok := problem.(interface{ Finish(context.Context) error }); ok {
		return finisher.Finish(ctx)
	}
	return nil
}

// doubter is an error that puts earlier outcomes in doubt, as a program.SurplusError does.
type doubter interface {
	error
	Doubts(x []float64) bool
}

// withdraw ends the run if err is a doubter, and turns its trials into failures.
func (r *runner) withdraw(err error) {
	doubt, ok := errors.AsType[doubter](err)
	if !ok {
		return
	}
	r.fail(err)
	for i, t := range r.result.Trials {
		if doubt.Doubts(t.X) {
			r.result.Trials[i] = Trial{ID: t.ID, X: t.X, Failure: doubt.Error()}
		}
	}
}

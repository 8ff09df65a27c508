package study

import (
	"context"
	"errors"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/problems"
)

var errNotEvaluated = errors.New("nothing was evaluated")

// Check evaluates one point and records nothing: the first that a run of a new
// study would ask for. An error is a fault of the definition or the end of ctx; a
// failure of the problem is in the evaluation.
func Check(ctx context.Context, d *Definition, problem problems.Problem) (Evaluation, error) {
	h, err := newHistory(d)
	if err != nil {
		return Evaluation{}, err
	}
	optimizer, _, err := h.domain.optimizer()
	if err != nil {
		return Evaluation{}, err
	}
	request, err := optimizer.Ask()
	if request.X == nil {
		return Evaluation{}, errors.Join(errNotEvaluated, err)
	}
	f := evaluate(ctx, problem, h.Task(), Evaluation{X: request.X, Variables: h.domain.inputs(request.X)})
	if err := algorithm.Finish(ctx, problem); err != nil && !f.Failed() {
		f.Outputs, f.Residuals, f.Error = nil, nil, err.Error()
	}
	if f.Failed() && ctx.Err() != nil {
		return Evaluation{}, errors.Join(errNotEvaluated, context.Cause(ctx))
	}
	return f.Evaluation, nil
}

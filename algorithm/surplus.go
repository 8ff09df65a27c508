package algorithm

import (
	"context"
	"errors"
	"slices"

	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/program"
)

// doubt ends the run if err is a program's surplus line, and keeps it for finish.
func (r *runner) doubt(err error) {
	if _, ok := errors.AsType[*program.SurplusError](err); ok {
		r.surplus = append(r.surplus, err)
		r.fail(err)
	}
}

// finish lets a persistent program end, and turns into failures the trials whose
// answers may belong to other points.
func (r *runner) finish(ctx context.Context) {
	r.doubt(program.Finish(ctx, r.problem))
	surplus := program.MergeSurplus(r.surplus...)
	if surplus == nil {
		return
	}
	for i, t := range r.result.Trials {
		if slices.ContainsFunc(surplus.Doubtful, func(e program.Evaluation) bool { return slices.Equal(e.X, t.X) }) {
			r.result.Trials[i].Outcome, r.result.Trials[i].Failure = problems.Outcome{}, surplus.Error()
		}
	}
}

package study

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/sapeo-go/sapeo/problems/program"
)

// retractShifted retracts the results that err puts in doubt, if it is a persistent
// program's surplus line. It does so at once, in case the run is killed. The run then
// starts nothing more, but awaits the evaluations under way: their programs can be
// checked only when they are done.
func (r *run) retractShifted(err error) {
	surplus, ok := errors.AsType[*program.SurplusError](err)
	if !ok {
		return
	}
	r.surplus = cmp.Or(r.surplus, err)
	var ids []int
	results := byID(r.Evaluations)
	for _, doubtful := range surplus.Doubtful {
		if results[doubtful.ID].measuredByRun() {
			ids = append(ids, doubtful.ID)
			delete(results, doubtful.ID)
		}
	}
	if _, err := r.Retract(ids...); err != nil {
		r.fail(fmt.Errorf("the results %v may belong to other points, and must be retracted: %w", ids, err))
		return
	}
	r.shifted = append(r.shifted, ids...)
}

// surplusError is the first surplus line with what it has cost, or nil.
func (r *run) surplusError() error {
	if len(r.shifted) == 0 {
		return r.surplus
	}
	return fmt.Errorf("%w\nIts %d result(s), with ids from %d to %d, are retracted and cost no budget; the journal keeps them",
		r.surplus, len(r.shifted), slices.Min(r.shifted), slices.Max(r.shifted))
}

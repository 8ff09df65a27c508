package study

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sapeo-go/sapeo/problems/program"
)

// shifted is what a run knows of a persistent program's surplus lines. After the
// first, the run starts nothing more. It awaits the evaluations under way, since
// their programs can be checked only when they are done.
type shifted struct {
	first     error
	doubtful  map[int]bool
	retracted []int
}

// retractShifted retracts the results that err and earlier errors have put in doubt.
// It does so at once, in case the run is killed, and again for those recorded since.
func (r *run) retractShifted(err error) {
	if surplus, ok := errors.AsType[*program.SurplusError](err); ok {
		if r.shifted.first == nil {
			r.shifted = shifted{first: err, doubtful: map[int]bool{}}
		}
		for _, e := range surplus.Doubtful {
			r.shifted.doubtful[e.ID] = true
		}
	}
	if r.shifted.first == nil {
		return
	}
	var ids []int
	for _, e := range r.Evaluations {
		if told := e.Seconds == 0; r.shifted.doubtful[e.ID] && !told {
			ids = append(ids, e.ID)
		}
	}
	if _, err := r.Retract(ids...); err != nil {
		r.fail(fmt.Errorf("the results %v may belong to other points, and must be retracted: %w", ids, err))
		return
	}
	r.shifted.retracted = append(r.shifted.retracted, ids...)
}

// err returns the cause with which the run ends, or nil.
func (s shifted) err() error {
	if len(s.retracted) == 0 {
		return s.first
	}
	return fmt.Errorf("%w\nIts %d result(s), with ids from %d to %d, are retracted and cost no budget; the journal keeps them",
		s.first, len(s.retracted), slices.Min(s.retracted), slices.Max(s.retracted))
}

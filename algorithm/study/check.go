package study

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/problems"
)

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
	began, took := time.Now(), time.Duration(0)
	result, err := algorithm.Run(ctx, problem, firstRequest{optimizer}, algorithm.Settings{Budget: 1, Observe: func(algorithm.Trial) algorithm.Reason {
		took = time.Since(began) // without the time that a persistent program takes to end
		return ""
	}})
	if len(result.Trials) == 0 {
		return Evaluation{}, errors.Join(errors.New("nothing was evaluated"), err)
	}
	trial := result.Trials[0]
	return Evaluation{
		X: trial.X, Variables: h.domain.inputs(trial.X), Seconds: took.Seconds(),
		Outputs: slices.Concat(trial.Objectives, trial.Constraints), Error: trial.Failure,
	}, nil
}

// firstRequest is an optimiser that is asked, but not told.
type firstRequest struct{ algorithm.Optimizer }

func (firstRequest) Tell(algorithm.Trial) error { return nil }

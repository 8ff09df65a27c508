package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/program"
)

// A persistent program shows some surplus lines only when its input ends. A worker
// ends it on leaving, and the coordinator waits to hear the outcome.

// conclude returns a worker's [cluster.Service.Conclude].
func conclude(simulator *program.Program, say func(message string)) func(context.Context) any {
	return func(ctx context.Context) any {
		surplus := program.MergeSurplus(simulator.Finish(ctx))
		if surplus != nil {
			var ids []string
			for _, e := range surplus.Doubtful {
				ids = append(ids, fmt.Sprint(e.ID))
			}
			say(fmt.Sprintf("Warning: %v.\nUnless a coordinator is there to do it, run: sapeo retract STUDY %s", surplus, strings.Join(ids, " ")))
		}
		return surplus
	}
}

// concluded is the coordinator's [cluster.Config.Concluded].
func (r *remoteStudy) concluded(conclusion json.RawMessage) {
	var surplus *program.SurplusError
	if json.Unmarshal(conclusion, &surplus) == nil && surplus != nil {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.surplus = append(r.surplus, surplus)
	}
}

// leftSurplus returns what the workers that have left found, or nil.
func (r *remoteStudy) leftSurplus() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if surplus := program.MergeSurplus(r.surplus...); surplus != nil {
		return surplus
	}
	return nil
}

// persistentStudy is the problem of a study whose workers keep their programs alive.
type persistentStudy struct {
	problems.Problem
	*remoteStudy
}

func (p persistentStudy) Evaluate(ctx context.Context, x []float64) (problems.Outcome, error) {
	if err := p.leftSurplus(); err != nil {
		return problems.Outcome{}, err
	}
	return p.Problem.Evaluate(ctx, x)
}

// Finish sends the workers home, unless the run was interrupted.
func (p persistentStudy) Finish(ctx context.Context) error {
	if ctx.Err() == nil {
		_ = p.finish() // It gives the same error again after the run.
	}
	return p.leftSurplus()
}

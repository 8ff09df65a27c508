package algorithm

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sapeo-go/sapeo/problems"
)

// Settings control a run.
type Settings struct {
	// Budget is the most evaluations to make, failed ones included. It is
	// required.
	Budget int
	// Workers is the number of evaluations under way at once. Zero means one.
	Workers int
	// Observe, if set, sees each trial after the optimiser has, never
	// concurrently. Returning a reason ends the run: nothing more is asked,
	// and trials under way are awaited.
	Observe func(Trial) Reason
}

// Run lets optimizer choose evaluations of problem until one of them, the
// budget or ctx ends the run. A free worker gets a new point at once.
//
// With an error, Run still returns all that was measured. Evaluations that
// fail after ctx has ended count as abandoned, and are not told. A persistent
// program ends with the run; after a program.SurplusError, the trials in doubt are
// returned as failures.
func Run(ctx context.Context, problem problems.Problem, optimizer Optimizer, settings Settings) (Result, error) {
	r := runner{Settings: settings, problem: problem, task: problem.Task(), optimizer: optimizer}
	if err := r.validate(); err != nil {
		return Result{Stop: Failed}, err
	}
	r.Workers = min(max(r.Workers, 1), r.Budget)
	r.finished = make(chan evaluation, r.Workers)

	workCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	for r.dispatch(workCtx); r.pending > 0; r.dispatch(workCtx) {
		if r.err != nil {
			cancel()
		}
		r.collect(<-r.finished)
		for len(r.finished) > 0 {
			r.collect(<-r.finished)
		}
	}
	r.withdraw(Finish(workCtx, problem))
	if faulty, ok := optimizer.(Faulty); ok && faulty.Err() != nil {
		r.fail(faulty.Err())
	}
	if r.result.Stop == Interrupted {
		r.err = context.Cause(ctx)
	}
	return r.result, errors.Join(r.err, r.workers.Wait())
}

type runner struct {
	Settings
	problem   problems.Problem
	task      problems.Task
	optimizer Optimizer

	workers  errgroup.Group
	finished chan evaluation
	pending  int

	result Result
	err    error
}

type evaluation struct {
	Trial
	err       error
	abandoned bool
}

func (r *runner) validate() error {
	if r.Budget < 1 {
		return fmt.Errorf("the budget must be at least one evaluation, not %d", r.Budget)
	}
	if r.Workers < 0 {
		return fmt.Errorf("the number of workers cannot be %d", r.Workers)
	}
	return r.task.Validate()
}

// dispatch gives each free worker a point, or finds the reason to stop.
func (r *runner) dispatch(ctx context.Context) {
	for r.result.Stop == "" && r.pending < r.Workers {
		switch {
		case len(r.result.Trials) == r.Budget:
			r.result.Stop = BudgetSpent
		case ctx.Err() != nil:
			r.result.Stop = Interrupted
		case len(r.result.Trials)+r.pending == r.Budget || !r.ask(ctx):
			return
		}
	}
}

// ask reports whether it started an evaluation.
func (r *runner) ask(ctx context.Context) bool {
	request, err := r.optimizer.Ask()
	switch {
	case err != nil:
		r.fail(err)
	case request.Stop != "":
		r.result.Stop = request.Stop
	case !request.Wait():
		r.start(ctx, request)
		return true
	case r.pending == 0:
		r.fail(errors.New("the optimiser waits for a result, but no trial is pending"))
	}
	return false
}

func (r *runner) start(ctx context.Context, request Request) {
	evaluate := func() {
		// The copies keep the record safe from an objective that reuses memory.
		outcome, err := r.problem.Evaluate(ctx, slices.Clone(request.X))
		trial := NewTrial(r.task, request.X, outcome.Clone(), err)
		trial.ID = request.ID
		r.finished <- evaluation{trial, err, err != nil && ctx.Err() != nil}
	}
	r.pending++
	if r.Workers == 1 {
		evaluate() // a thread switch would cost more than a cheap evaluation
		return
	}
	r.workers.Go(func() error { evaluate(); return nil })
}

func (r *runner) collect(e evaluation) {
	r.pending--
	r.withdraw(e.err)
	if e.abandoned {
		return
	}
	r.result.Trials = append(r.result.Trials, e.Trial)
	if err := r.optimizer.Tell(e.Trial); err != nil {
		r.fail(err)
		return
	}
	if r.Observe != nil {
		if reason := r.Observe(e.Trial); r.result.Stop == "" {
			r.result.Stop = reason
		}
	}
}

// fail ends the run, keeping the first error.
func (r *runner) fail(err error) {
	if r.err == nil {
		r.result.Stop, r.err = Failed, err
	}
}

package study

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/archive/journal"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/program"
)

// ErrFailing means that a run ended because its evaluations kept failing.
var ErrFailing = errors.New("the evaluations keep failing")

// watchInterval is how often a run looks for what others have recorded.
const watchInterval = 200 * time.Millisecond

// RunSettings control a run.
type RunSettings struct {
	// Observe, if set, sees each evaluation of the run once it is in the journal,
	// and Changed is called after every change, whoever made it. They are never
	// called concurrently, and may use the study.
	Observe func(Evaluation)
	Changed func()
	// Calls, if set, brings functions that the run calls between its own steps. They
	// too may use the study, which lets other goroutines do so.
	Calls <-chan func()
}

// Run evaluates problem until the budget is spent, the optimiser stops, ctx ends, or
// with ErrFailing so many evaluations fail in a row that the problem seems broken.
// After a target, a stall or Definition.MaxTime it awaits the evaluations under way.
// The problem gives outputs in the user's units, as that of Definition.Program does;
// program.ID of its context is the evaluation's ID, which stays the same if a point
// has to be issued again.
//
// Pending points come first. Those that others ask for during the run, or have told a
// part of, are left to them, and an evaluation is cancelled once others tell or retract
// its point. A study has one run at a time, and a second gets journal.ErrLocked. If the
// command is not the one that measured the results so far, the error is ErrCommandChanged.
// A persistent program ends with the run; a program.SurplusError retracts its results.
func (s *Study) Run(ctx context.Context, problem problems.Problem, settings RunSettings) error {
	if err := s.Definition.requireAnEnd(); err != nil {
		return err
	}
	if err := s.claim(); err != nil {
		return err
	}
	if err := s.turn(s.recordCommand); err != nil {
		return err
	}
	workers := max(s.Definition.Workers, 1)
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	r := &run{
		Study: s, RunSettings: settings, problem: problem, task: s.Task(), abort: abort,
		backlog:  list.Filter(s.Pending(), func(e Evaluation) bool { return e.Part() == nil }),
		underWay: map[int]context.CancelCauseFunc{}, finished: make(chan finished, workers),
		workers: workers, streak: streak{workers: workers}, began: time.Now(),
	}
	r.loop(ctx)
	r.retractShifted(algorithm.Finish(ctx, problem))
	r.fail(r.surplusError())
	return r.end(ctx)
}

// run is the state of Study.Run. It differs from algorithm.Run in that others may
// change the budget that is left, and the points under way, at any time.
type run struct {
	*Study
	RunSettings
	problem problems.Problem
	task    problems.Task
	abort   context.CancelCauseFunc
	began   time.Time

	backlog  []Evaluation // pending since before this run
	workers  int
	underWay map[int]context.CancelCauseFunc
	finished chan finished

	streak  streak
	surplus error            // the first surplus line of a persistent program
	shifted []int            // the results that were retracted for such lines
	reason  algorithm.Reason // why the last request gave no point
	err     error
}

// finished is an evaluation that has returned.
type finished struct {
	Evaluation
	// abandoned says that it was cut short, which says nothing about its point.
	abandoned bool
	err       error
}

func (r *run) loop(ctx context.Context) {
	watch := time.NewTicker(watchInterval)
	defer watch.Stop()
	for r.dispatch(ctx); len(r.underWay) > 0; r.dispatch(ctx) {
		r.await(watch.C)
		if r.Changed != nil {
			r.Changed()
		}
	}
}

// await takes in the next results, or what others have recorded.
func (r *run) await(watch <-chan time.Time) {
	for {
		select {
		case f := <-r.finished:
			r.collect(f)
			for len(r.finished) > 0 {
				r.collect(<-r.finished)
			}
			return
		case call := <-r.Calls:
			results, pending := len(r.Evaluations), len(r.asked)
			call()
			if len(r.Evaluations) != results || len(r.asked) != pending {
				return
			}
		case <-watch:
			if r.err == nil && r.journal.HasNews() {
				r.fail(r.turn(func() error { return nil }))
				return
			}
			r.cancelSettled()
		}
	}
}

// cancelSettled ends the evaluations whose points are no longer pending.
func (r *run) cancelSettled() {
	pending := byID(r.asked)
	for id, cancel := range r.underWay {
		if _, ok := pending[id]; !ok {
			cancel(ErrSettled)
		}
	}
}

// dispatch gives each free worker a point, as far as there are any.
func (r *run) dispatch(ctx context.Context) {
	for ctx.Err() == nil && len(r.underWay) < r.workers {
		var request Request
		r.fail(r.turn(func() (err error) {
			request, err = r.next()
			return err
		}))
		r.reason = request.Stop
		if request.X == nil || r.err != nil {
			return
		}
		evaluating, cancel := context.WithCancelCause(program.WithID(ctx, request.ID))
		r.underWay[request.ID] = cancel
		go func() { r.finished <- evaluate(evaluating, r.problem, r.task, request.Evaluation) }()
	}
}

// broken reports whether the problem seems unable to give results.
func (r *run) broken() bool { return r.streak.tooLong() || r.surplus != nil }

func (r *run) next() (Request, error) {
	// Failures tend to come sooner than results, so those under way may yet end a streak.
	if r.broken() {
		return Request{Stop: algorithm.Failed}, nil
	}
	if reason := r.ended(); reason != "" {
		return Request{Stop: reason}, nil
	}
	if limit := r.Definition.MaxTime; limit > 0 && time.Since(r.began) >= limit {
		return Request{Stop: OutOfTime}, nil
	}
	for len(r.backlog) > 0 && len(r.underWay) < r.remaining() {
		e := r.backlog[0]
		r.backlog = r.backlog[1:]
		if r.isPending(e.ID) {
			return Request{Evaluation: e}, nil
		}
	}
	return r.ask()
}

// evaluate runs on a worker's goroutine, and so knows nothing of the study.
func evaluate(ctx context.Context, problem problems.Problem, task problems.Task, e Evaluation) finished {
	began := time.Now()
	remote := &Remote{Variables: newRecord(journal.Ask, e.ID, e.Variables).Variables}
	outcome, err := problem.Evaluate(context.WithValue(ctx, remoteKey{}, remote), slices.Clone(e.X))
	trial := algorithm.NewTrial(task, e.X, outcome.Clone(), err)
	e.Outputs, e.Residuals, e.Error = slices.Concat(trial.Objectives, trial.Constraints), trial.Residuals, trial.Failure
	// A time above zero marks the results that a run measured.
	e.Seconds = cmp.Or(remote.Seconds, float64(max(time.Since(began).Microseconds(), 1))/1e6)
	e.Worker = remote.Worker
	blameless := ctx.Err() != nil || errors.Is(err, program.ErrCannotStart) || errors.As(err, new(*program.SurplusError))
	return finished{Evaluation: e, err: err, abandoned: err != nil && blameless}
}

func (r *run) collect(f finished) {
	r.underWay[f.ID](nil)
	delete(r.underWay, f.ID)
	r.retractShifted(f.err)
	if errors.Is(f.err, program.ErrCannotStart) && r.err == nil {
		r.fail(f.err)
	}
	if f.abandoned {
		return
	}
	record := r.resultRecord(f.Evaluation)
	recorded, err := r.amend(journal.Result, func() ([]journal.Record, error) {
		if !r.isPending(f.ID) {
			return nil, nil
		}
		return []journal.Record{record}, nil
	})
	if recorded == 0 && !f.Failed() {
		line, _ := json.Marshal(record)
		if err == nil {
			r.note("point %d was told or retracted during its evaluation, so this result is not recorded: %s", f.ID, line)
		} else {
			err = fmt.Errorf("%w\nThis result could not be recorded; \"tell\" takes it, or the next run measures it again:\n%s", err, line)
		}
	}
	r.fail(err)
	if recorded == 0 {
		return
	}
	r.streak.add(f.Failed())
	if r.Observe != nil {
		r.Observe(r.Evaluations[len(r.Evaluations)-1])
	}
}

// fail ends the run unless err is nil. Every error is kept, as each may hold a result.
func (r *run) fail(err error) {
	if err != nil {
		r.err = errors.Join(r.err, err)
		r.abort(err)
	}
}

// end records why the run has ended, and returns its error.
func (r *run) end(ctx context.Context) error {
	reason, err := r.reason, r.err
	switch {
	case err != nil:
		reason = algorithm.Failed
	case ctx.Err() != nil && r.remaining() > 0:
		reason, err = algorithm.Interrupted, context.Cause(ctx)
	case reason == algorithm.Failed || r.failed > 0 && r.failed == len(r.Evaluations):
		reason, err = algorithm.Failed, fmt.Errorf("%w: %d in a row. The last one:\n%s", ErrFailing, cmp.Or(r.streak.length, r.failed), r.LastFailure().Error)
	case r.ended() != "":
		reason = r.ended()
	case reason == "" && len(r.Pending()) == 0:
		reason, err = algorithm.Failed, errors.New("the optimiser waits for a result, but no point is pending")
	case reason == "":
		r.note("the run leaves the pending points to those who asked for them; another run would evaluate those that have no part of a result")
		return nil
	}
	stopErr := r.turn(func() error { return r.recordStop(reason) })
	return cmp.Or(err, stopErr)
}

func (h *History) resultRecord(e Evaluation) journal.Record {
	record := newRecord(journal.Result, e.ID, e.Variables)
	record.Units, record.Error, record.Seconds, record.Worker = e.Units, e.Error, e.Seconds, e.Worker
	if !e.Failed() {
		record.Outputs, record.Residuals = map[string]float64{}, h.Definition.NameResiduals(e.Residuals)
		for i, name := range h.Definition.OutputNames() {
			record.Outputs[name] = e.Outputs[i]
		}
	}
	return record
}

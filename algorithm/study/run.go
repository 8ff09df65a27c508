package study

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/archive/journal"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/program"
)

// ErrFailing means that a run ended because its evaluations kept failing.
var ErrFailing = errors.New("the evaluations keep failing")

// RunSettings control a run.
type RunSettings struct {
	// Workers replaces the definition's, unless it is zero.
	Workers int
	// Observe, if set, sees each evaluation once it is in the journal. It is never
	// called concurrently, and may read the study.
	Observe func(Evaluation)
}

// Run evaluates problem until the budget is spent, the optimiser stops, ctx ends, or
// with ErrFailing so many evaluations fail in a row that the problem seems broken.
// Pending points come first. The problem gives outputs in the user's units, as that
// of Definition.Program does; program.ID of its context is the evaluation's ID, which
// stays the same if a point has to be issued again.
func (s *Study) Run(ctx context.Context, problem problems.Problem, settings RunSettings) error {
	if s.Definition.Budget == 0 {
		return s.Definition.fault("", "the study has no budget; add one such as budget = 200 at the top")
	}
	if settings.Workers == 0 {
		settings.Workers = s.Definition.Workers
	}
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	r := &run{study: s, problem: problem, task: s.Task(), observe: settings.Observe, abort: abort, backlog: s.Pending()}
	r.streak.workers = settings.Workers

	result, err := algorithm.Result{Stop: algorithm.BudgetSpent}, error(nil)
	if s.remaining() > 0 {
		result, err = algorithm.Run(ctx, r, r, algorithm.Settings{Budget: s.remaining(), Workers: settings.Workers})
	}
	if count := len(s.Evaluations); err == nil && (result.Stop == algorithm.Failed || s.failed == count && count > 0) {
		err = fmt.Errorf("%w: %d in a row. The last one:\n%s", ErrFailing, cmp.Or(r.streak.length, count), s.Evaluations[count-1].Error)
	}
	if errors.Is(err, ErrFailing) || errors.Is(err, program.ErrCannotStart) {
		result.Stop = algorithm.Failed
	}
	if stopErr := s.recordStop(result.Stop); err == nil {
		err = stopErr
	}
	return err
}

// run stands on both sides of algorithm.Run: as the optimiser that keeps the
// journal, and as the problem that knows each evaluation's ID and duration.
type run struct {
	study   *Study
	problem problems.Problem
	task    problems.Task
	observe func(Evaluation)
	abort   context.CancelCauseFunc

	backlog  []Evaluation // pending since before this run
	underWay int
	streak   streak

	mu       sync.Mutex
	issued   []Evaluation // waiting for a worker to begin
	finished []Evaluation // waiting to be told
}

func (r *run) Task() problems.Task { return r.task }

func (r *run) Ask() (algorithm.Request, error) {
	s := r.study
	var request Request
	switch {
	case r.streak.tooLong():
		// Failures tend to come sooner than results, so all under way are awaited.
		if r.underWay == 0 {
			request.Stop = algorithm.Failed
		}
	case len(r.backlog) > 0:
		request.Evaluation, r.backlog = r.backlog[0], r.backlog[1:]
	default:
		var err error
		if request, err = s.ask(); err != nil {
			return algorithm.Request{}, err
		}
	}
	if request.X != nil {
		r.underWay++
		r.put(&r.issued, request.Evaluation)
	}
	return algorithm.Request{X: request.X, Stop: request.Stop}, nil
}

func (r *run) Evaluate(ctx context.Context, x []float64) (problems.Outcome, error) {
	e, began := r.take(&r.issued, x), time.Now()
	outcome, err := r.problem.Evaluate(program.WithID(ctx, e.ID), x)
	if errors.Is(err, program.ErrCannotStart) {
		r.abort(err)
	}
	if err != nil && ctx.Err() != nil {
		return outcome, err // the point stays pending
	}
	trial := algorithm.NewTrial(r.task, x, outcome, err)
	e.Outputs, e.Error = slices.Concat(trial.Objectives, trial.Constraints), trial.Failure
	e.Seconds = float64(time.Since(began).Microseconds()) / 1e6
	r.put(&r.finished, e)
	// The result is in hand, so it must be told even if ctx ends now.
	return outcome, nil
}

func (r *run) Tell(trial algorithm.Trial) error {
	s, e := r.study, r.take(&r.finished, trial.X)
	r.underWay--
	r.streak.add(e.Failed())
	record, before := s.resultRecord(e), len(s.Evaluations)
	if err := s.record(record); err != nil {
		if len(s.Evaluations) == before && !e.Failed() {
			line, _ := json.Marshal(record)
			err = fmt.Errorf("%w\nThis result could not be recorded; \"tell\" takes it, or the next run measures it again:\n%s", err, line)
		}
		return err
	}
	if r.observe != nil {
		r.observe(s.Evaluations[before])
	}
	return nil
}

func (s *Study) resultRecord(e Evaluation) journal.Record {
	record := newRecord(journal.Result, e.ID, e.Variables)
	record.Error, record.Seconds = e.Error, e.Seconds
	if !e.Failed() {
		record.Outputs = map[string]float64{}
		for i, name := range s.Definition.OutputNames() {
			record.Outputs[name] = e.Outputs[i]
		}
	}
	return record
}

func (r *run) put(queue *[]Evaluation, e Evaluation) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*queue = append(*queue, e)
}

// take removes the first evaluation of x from a queue that is known to hold one.
func (r *run) take(queue *[]Evaluation, x []float64) Evaluation {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(*queue, func(e Evaluation) bool { return slices.Equal(e.X, x) })
	e := (*queue)[i]
	*queue = slices.Delete(*queue, i, i+1)
	return e
}

// Check evaluates one point and records nothing: the first that a run of a new
// study would ask for. An error is a fault of the definition or the end of ctx; a
// failure of the problem is in the evaluation.
func Check(ctx context.Context, d *Definition, problem problems.Problem) (Evaluation, error) {
	h, err := Read(d)
	if err != nil {
		return Evaluation{}, err
	}
	optimizer, _, err := h.domain.optimizer()
	if err != nil {
		return Evaluation{}, err
	}
	began := time.Now()
	result, err := algorithm.Run(ctx, problem, firstRequest{optimizer}, algorithm.Settings{Budget: 1})
	if len(result.Trials) == 0 {
		return Evaluation{}, errors.Join(errors.New("nothing was evaluated"), err)
	}
	trial := result.Trials[0]
	return Evaluation{
		X: trial.X, Variables: h.domain.inputs(trial.X), Seconds: time.Since(began).Seconds(),
		Outputs: slices.Concat(trial.Objectives, trial.Constraints), Error: trial.Failure,
	}, nil
}

// firstRequest is an optimiser that is asked, but not told.
type firstRequest struct{ algorithm.Optimizer }

func (firstRequest) Tell(algorithm.Trial) error { return nil }

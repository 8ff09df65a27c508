package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/program"
	"github.com/sapeo-go/sapeo/studyreport"
)

// progressPause keeps a run of a cheap function from spending its time on progress.
const progressPause = 100 * time.Millisecond

func (s *service) run(r request) (any, error) {
	budget, workers := s.study.Definition.Budget, s.study.Definition.Workers
	if err := s.resize(r); err != nil {
		return nil, err
	}
	defer func() { _ = s.study.Resize(budget, workers) }() // they were valid
	ctx, stop := context.WithCancel(s.ctx)
	defer stop()
	s.running = newRelay(s, stop)
	err := s.drive(ctx, r)
	s.running = nil
	if err != nil && errors.Is(err, context.Cause(ctx)) {
		err = nil // the status says that it was interrupted
	}
	if err = errors.Join(err, s.study.Release()); err != nil {
		return nil, err
	}
	summary := studyreport.Summarize(s.study.History)
	return struct {
		studyreport.Summary
		Headline string `json:"headline"`
	}{summary, summary.Headline()}, nil
}

func (s *service) drive(ctx context.Context, r request) (err error) {
	var problem problems.Problem = s.running
	if r.Command {
		simulator, err := s.study.Definition.Program()
		if err != nil {
			return err
		}
		defer simulator.Close()
		problem = simulator
	}
	if r.RetryFailed {
		if _, err := s.study.RetryFailed(); err != nil {
			return err
		}
	}
	if r.Out != "" {
		finish, fault := studyreport.Follow(s.study, r.Out)
		if fault != nil {
			return usagef("cannot write the report: %w", fault)
		}
		defer func() { err = errors.Join(err, finish()) }()
	}
	var shown time.Time
	show := func() {
		s.event("progress", fmt.Sprintf("%d/%d evaluations  %s", len(s.study.Evaluations), s.study.Definition.Budget, bestSoFar(s.study.History)))
		shown = time.Now()
	}
	defer show()
	tellOfFailure := failureReporter(s.note)
	return s.study.Run(ctx, problem, study.RunSettings{
		Calls: s.calls,
		Changed: func() {
			if time.Since(shown) >= progressPause {
				show()
			}
		},
		Observe: func(e study.Evaluation) {
			tellOfFailure(e)
			if r.Observe {
				s.event("recorded", s.point(e))
			}
		},
	})
}

// takeResult passes the client's result to the run that awaits it. A value that comes
// too late for that is told instead.
func (s *service) takeResult(r request) {
	if s.running != nil && s.running.deliver(r) || s.study == nil {
		return
	}
	outcome, err := newRelay(s, nil).outcome(r)
	if err != nil {
		return // whatever ended the run may have caused this failure
	}
	if slices.ContainsFunc(s.study.Retracted, func(e study.Evaluation) bool { return e.ID == r.ID }) {
		err = errors.New("it was retracted")
	} else {
		_, err = s.study.Tell(study.Measurement{ID: r.ID, Outputs: slices.Concat(outcome.Objectives, outcome.Constraints), Residuals: outcome.Residuals})
	}
	if err != nil {
		s.note("the late result %.200s of point %d is not recorded: %v", r.Outputs, r.ID, err)
	}
}

// relay is the problem of a run whose client evaluates.
type relay struct {
	service *service
	task    problems.Task
	outputs []string
	timeout time.Duration
	stop    context.CancelFunc

	// delivered lets an interrupted client send a result again.
	delivered map[int]bool

	mutex   sync.Mutex
	awaited map[int]chan request
}

func newRelay(s *service, stop context.CancelFunc) *relay {
	d := s.study.Definition
	return &relay{
		service: s, task: s.study.Task(), outputs: d.OutputNames(), timeout: d.Timeout, stop: stop,
		delivered: map[int]bool{}, awaited: map[int]chan request{},
	}
}

func (p *relay) Task() problems.Task { return p.task }

func (p *relay) Evaluate(ctx context.Context, x []float64) (problems.Outcome, error) {
	if p.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, p.timeout, fmt.Errorf("timeout: no result after %v", p.timeout))
		defer cancel()
	}
	id, answer := program.ID(ctx), make(chan request, 1)
	p.mutex.Lock()
	p.awaited[id] = answer
	p.mutex.Unlock()
	p.service.event("evaluate", studyreport.Point{ID: id, Variables: p.service.study.Inputs(x)})
	select {
	case r := <-answer:
		return p.outcome(r)
	case <-ctx.Done():
	}
	if p.take(id) == nil { // deliver was first
		return p.outcome(<-answer)
	}
	return problems.Outcome{}, context.Cause(ctx)
}

// take returns the channel of an evaluation that is awaited, and only once.
func (p *relay) take(id int) chan request {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	answer := p.awaited[id]
	delete(p.awaited, id)
	return answer
}

// deliver reports whether the result was awaited.
func (p *relay) deliver(r request) bool {
	if answer := p.take(r.ID); answer != nil {
		answer <- r
		p.delivered[r.ID] = true
	}
	return p.delivered[r.ID]
}

func (p *relay) outcome(r request) (problems.Outcome, error) {
	if r.Error != "" {
		return problems.Outcome{}, errors.New(r.Error)
	}
	outputs := r.Outputs
	if len(outputs) == 0 || outputs[0] == '"' { // one value, however many commas it holds
		outputs, _ = json.Marshal([]json.RawMessage{outputs})
	}
	return program.ParseOutcome(outputs, p.task, p.outputs)
}

// Package gonumopt lets gonum's optimize.Minimize run any single-objective
// optimiser of this module.
package gonumopt

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/problems"
)

// Method is an optimize.Method that searches a bounded space, from the initial
// point given to Minimize. Bad fields make Minimize return an error.
//
// Set the budget with FuncEvaluations in the optimize.Settings; with Concurrent
// above one, gonum lets the evaluations under way exceed it. A major iteration
// is an improvement, or as many evaluations without one as there are variables.
type Method struct {
	// Space holds the variables' bounds. It is required.
	Space problems.Space
	// New starts the optimiser for one run. Nil means the default of package sapeo.
	New func(problems.Task) (algorithm.Optimizer, error)

	status optimize.Status
	err    error
}

// Uses implements optimize.Method. Derivatives are ignored.
func (*Method) Uses(optimize.Available) (optimize.Available, error) {
	return optimize.Available{}, nil
}

// Init implements optimize.Method.
func (m *Method) Init(_, tasks int) (concurrent int) {
	m.status, m.err = optimize.NotTerminated, nil
	return tasks
}

// Status implements optimize.Statuser.
func (m *Method) Status() (optimize.Status, error) { return m.status, m.err }

// Run implements optimize.Method.
func (m *Method) Run(operation chan<- optimize.Task, result <-chan optimize.Task, tasks []optimize.Task) {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	c := newCaller(operation, len(tasks))
	go c.route(result, stop)

	best := optimize.Location{X: slices.Clone(tasks[0].X), F: math.Inf(1)}
	err := m.search(ctx, c, tasks, &best)
	if ctx.Err() == nil {
		m.status, m.err = optimize.MethodConverge, err
		if err != nil {
			m.status = optimize.Failure
		}
		operation <- optimize.Task{Op: optimize.MethodDone, Location: &best}
	}
	<-c.ended
	operation <- optimize.Task{Op: optimize.MajorIteration, Location: &best}
	close(operation)
}

// search runs the optimiser until it or ctx ends, and keeps best up to date.
func (m *Method) search(ctx context.Context, c *caller, tasks []optimize.Task, best *optimize.Location) error {
	task := problems.Task{Space: m.Space, Objectives: 1, Start: slices.Clone(best.X)}
	optimizer, err := m.start(task)
	if err != nil {
		return err
	}
	if tasks[0].Op&optimize.FuncEvaluation != 0 {
		known := algorithm.NewTrial(task, task.Start, problems.Outcome{Objectives: []float64{tasks[0].F}}, nil)
		if err := optimizer.Tell(known); err != nil {
			return err
		}
		improve(best, known)
	}
	problem := problems.New(task, func(_ context.Context, x []float64) (problems.Outcome, error) {
		location := optimize.Location{X: x}
		if !c.call(optimize.FuncEvaluation, &location) {
			return problems.Outcome{}, context.Canceled
		}
		return problems.Outcome{Objectives: []float64{location.F}}, nil
	})
	stalled := 0
	observe := func(trial algorithm.Trial) algorithm.Reason {
		stalled++
		improved := improve(best, trial)
		if (improved || stalled == len(best.X)) && ctx.Err() == nil {
			stalled = 0
			c.call(optimize.MajorIteration, &optimize.Location{X: best.X, F: best.F})
		}
		return ""
	}
	_, err = algorithm.Run(ctx, problem, optimizer, algorithm.Settings{Budget: math.MaxInt, Workers: len(tasks), Observe: observe})
	return err
}

func (m *Method) start(task problems.Task) (algorithm.Optimizer, error) {
	if err := task.Validate(); err != nil {
		return nil, err
	}
	if m.New != nil {
		return m.New(task)
	}
	return sapeo.New(task, sapeo.Default(task))
}

func improve(best *optimize.Location, trial algorithm.Trial) bool {
	if trial.Failed() || trial.Objectives[0] >= best.F {
		return false
	}
	best.X, best.F = trial.X, trial.Objectives[0]
	return true
}

// caller turns gonum's two channels into calls that wait for their answer.
type caller struct {
	operation chan<- optimize.Task
	free      chan int        // task ids not in use
	answered  []chan struct{} // by task id
	ended     chan struct{}   // closed when gonum answers no more
}

func newCaller(operation chan<- optimize.Task, tasks int) *caller {
	c := &caller{operation: operation, free: make(chan int, tasks), ended: make(chan struct{})}
	for id := range tasks {
		c.free <- id
		c.answered = append(c.answered, make(chan struct{}, 1))
	}
	return c
}

// call reports whether gonum carried out the operation before the run ended.
func (c *caller) call(op optimize.Operation, location *optimize.Location) bool {
	id := <-c.free
	defer func() { c.free <- id }()
	c.operation <- optimize.Task{ID: id, Op: op, Location: location}
	_, ok := <-c.answered[id]
	return ok
}

func (c *caller) route(result <-chan optimize.Task, stop func()) {
	for task := range result {
		if task.Op == optimize.PostIteration {
			stop()
		} else {
			c.answered[task.ID] <- struct{}{}
		}
	}
	for _, answered := range c.answered {
		close(answered)
	}
	close(c.ended)
}

// Package algorithm holds the ask/tell contract that every optimiser obeys,
// and the one loop that drives an optimiser on a problem.
package algorithm

import (
	"github.com/sapeo-go/sapeo/problems"
)

// Optimizer chooses points to measure. It never calls the objective.
//
// Several trials can be pending, and their results can come in any order. The
// same seed and the same calls in the same order give the same requests. An
// Optimizer is not safe for concurrent use.
type Optimizer interface {
	// Ask returns the next request. An error ends the run.
	Ask() (Request, error)
	// Tell reports a finished trial. A point that was never asked for is
	// welcome too. Tell does not modify the trial.
	Tell(Trial) error
}

// Faulty is an Optimizer that can tell, once its run has ended, that one of its
// parts never worked. [Run] then returns that error with the result.
type Faulty interface {
	Err() error
}

// Request is an optimiser's answer to Ask: a point, "done", or, as the zero
// value, "wait for a pending trial".
type Request struct {
	// ID, unless it is zero, tells this request from the optimiser's others.
	ID int
	// X is the point to measure. The caller may keep it, but not modify it.
	X []float64
	// Stop, if set, says why there is nothing more to measure.
	Stop Reason
}

// Wait reports whether the optimiser needs a pending result to go on.
func (r Request) Wait() bool { return r.X == nil && r.Stop == "" }

// Trial is one true evaluation. It holds measured values only.
type Trial struct {
	// ID is that of the request which the trial answers. Zero leaves it to the
	// optimiser to match them by their points.
	ID int
	X  []float64
	problems.Outcome
	// Failure is why the evaluation gave no usable values, or empty.
	Failure string
}

// NewTrial records what evaluating x returned. An error, or an outcome that
// does not fit the task, such as a NaN, makes it a failed trial.
func NewTrial(task problems.Task, x []float64, outcome problems.Outcome, err error) Trial {
	if err == nil {
		outcome = outcome.Summed()
		err = task.Check(outcome)
	}
	if err == nil {
		return Trial{X: x, Outcome: outcome}
	}
	if err.Error() == "" {
		return Trial{X: x, Failure: "the evaluation failed"}
	}
	return Trial{X: x, Failure: err.Error()}
}

// Failed reports whether the trial gave no usable values.
func (t Trial) Failed() bool { return t.Failure != "" }

// Reason says why a run ended.
type Reason string

// The reasons for a run to end.
const (
	// BudgetSpent means that every allowed evaluation was made.
	BudgetSpent Reason = "budget"
	// TargetReached means that the caller's goal was met.
	TargetReached Reason = "target"
	// Converged means that the optimiser claims its tolerance is met.
	Converged Reason = "converged"
	// Exhausted means that no point is left to measure.
	Exhausted Reason = "exhausted"
	// GenerationLimit means that the cap on generations was reached.
	GenerationLimit Reason = "generations"
	// Interrupted means that the context ended the run.
	Interrupted Reason = "interrupted"
	// Failed means that an error ended the run.
	Failed Reason = "failed"
)

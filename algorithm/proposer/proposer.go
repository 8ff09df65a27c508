// Package proposer holds the parts of SAPEO that search the model for candidates,
// and the contract that they and yours obey.
//
//	Search        the best point by a goal, within a reach
//	Additive      a search along each axis, if the objective is a sum of terms
//	Curvature     no point, but the shape of the model's Hessian for the host
//	Preselection  the best of extra offspring, as in the published baselines
//
// All points are in the unit cube.
package proposer

import (
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate"
)

// Proposer searches the model for candidates. It may keep state, so each run
// needs its own.
type Proposer interface {
	// Propose is called in each generation that has a model, before the selection.
	Propose(*View) Proposal
}

// Checker is a Proposer that does not suit every run.
type Checker interface {
	// Check says why it could do nothing for this task, host or model.
	Check(problems.Task, host.Host, surrogate.Model) error
}

// Opener is a Proposer that also chooses the first points of a run. They inform
// the model but join no pool. Of several, the first that does not return nil opens the run.
type Opener interface {
	Open(host.Setup, problems.Domain) [][]float64
}

// Starter is a Proposer that can do without the loop's model.
type Starter interface {
	// Start is called while the view has no posterior. It returns a point to measure, or nil.
	Start(*View) []float64
}

// Proposal is what a Proposer adds to a generation. The zero value adds nothing.
type Proposal struct {
	// Points join the pool as offspring.
	Points [][]float64
	// Replace drops the offspring that have no trial yet.
	Replace bool
	// Measure evaluates the points at once. Otherwise the selection decides.
	Measure bool
	// Again calls the proposer once more, with the model updated, provided
	// that one of the points needed an evaluation.
	Again bool
	// Move steers a [host.Steerable] host, whose new offspring then replace
	// those without a trial.
	Move *host.Move
	// Forget hides the measurements so far from the model, which then starts anew.
	Forget bool
}

// measure proposes to evaluate point, and to go on from its result.
func measure(point []float64) Proposal {
	return Proposal{Points: [][]float64{point}, Measure: true, Again: true}
}

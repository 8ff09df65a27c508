// Package host is the contract between a plain evolutionary algorithm and the
// loop in package sapeo that runs it, with or without a model.
//
// A host varies and adapts. It searches the unit cube and knows nothing of
// models or workers: the loop measures or predicts its
// individuals and ranks them.
package host

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/problems"
)

// Host is an evolutionary algorithm.
type Host interface {
	// Generation begins a generation.
	Generation() Generation
	// Sample draws one more offspring for the generation under way, for
	// pre-selection or an idle worker.
	Sample() []float64
	// Update ends the generation. It gets the pool from best to worst, so the
	// survivors come first. The pool can hold offspring that the host did not
	// draw, and lack some that it did. The host may keep the individuals and
	// the slice.
	Update(ranked []*Individual)
}

// Steerable is a Host that takes advice on where to search. After Steer, the
// loop calls Generation again for new offspring.
type Steerable interface {
	Steer(Move)
}

// Move is a change to a host's distribution. What is nil stays as it is.
type Move struct {
	// Center is the new centre.
	Center []float64
	// Step, unless zero, begins the search anew at Center, with steps of about this size.
	Step float64
	// Stretch reshapes the distribution: Metric·(x − Center), by the present
	// Metric, gets the covariance Stretch·Stretchᵀ.
	Stretch *mat.Dense
}

// Factory starts a host for one run.
type Factory func(Setup) (Host, error)

// Setup is what a host knows of its run.
type Setup struct {
	Dimension, Objectives int
	// Choices is how many of the coordinates, the last ones, stand for choices. A
	// host may vary them like any other, but their order means nothing.
	Choices int
	// Domain knows the rules, which Uniform and Origin heed. The loop repairs other
	// points, so a host need not look at it.
	Domain problems.Domain
	// Noisy says that the measurements have errors.
	Noisy bool
	// Start is where to begin: the user's starting point or the best of a warm
	// start. Nil leaves the choice to the host.
	Start []float64
	// Measured is the growing record of all true evaluations, to be read only.
	Measured *archive.Archive
	// Rand is the host's own source of randomness.
	Rand *rand.Rand
}

// Uniform draws a point of the unit cube, or of what rules leave of it.
func (s Setup) Uniform() []float64 {
	if s.Domain.Ruled() {
		return s.Domain.Draw(s.Rand)
	}
	x := make([]float64, s.Dimension)
	for i := range x {
		x[i] = s.Rand.Float64()
	}
	return x
}

// Generation is the pool of one selection.
type Generation struct {
	// Parents are the survivors that compete again; none under comma selection.
	Parents []*Individual
	// Offspring are the new points. One outside the cube is measured at the
	// nearest point inside.
	Offspring [][]float64
	// Survivors is how many of the pool are selected.
	Survivors int
	// TieBreak decides among equally ranked members. Nil means by hypervolume
	// contribution, or by value with one objective.
	TieBreak dominance.Criterion

	// Center and Metric optionally say where the host searches: an offspring x
	// has Metric·(x − Center) roughly standard normal. Metric may leave out the choices.
	Center []float64
	Metric *mat.Dense
	// Leap says that the offspring go far from all that is known, on purpose.
	Leap bool
	// Step is for traces alone: the size of the steps, if there is no Metric to tell it.
	Step float64
	// Restarts counts how often the search has begun anew.
	Restarts int
}

// Individual is a point of the unit cube with what the loop knows of it. The
// loop keeps it up to date, also when a pending result arrives after Update.
type Individual struct {
	X []float64
	// Objectives and Violation, the excess over the constraints, are
	// predictions unless Measured is set; under noise a model smooths them even
	// then. A failed trial has +Inf in both.
	Objectives []float64
	Violation  float64
	Measured   bool
	// Pending says that its trial is under way.
	Pending bool
}

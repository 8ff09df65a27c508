// Package oneplusone is the (1+1) evolutionary algorithm with normal mutations,
// as a host for package sapeo. It is the host that SAPEO's theory analyses.
//
// By default the step follows the one-fifth success rule in the form of Auger
// (GECCO 2009): times 1.5 after a success and 1.5^(−1/4) after a failure, with
// a restart from a random point once the search has converged.
package oneplusone

import (
	"cmp"
	"fmt"
	"math"

	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/internal/option"
)

// DefaultStep is the first step size, as a share of the box.
const DefaultStep = 0.2

// Config holds the options. Its method New is a [host.Factory].
type Config struct {
	// Step is the first step size, as a share of the box. Zero means DefaultStep.
	Step float64
	// Fixed keeps the step as it is, and never restarts.
	Fixed bool
	// StepAt, if set, gives the step from the parent instead, as the theory's
	// experiments need.
	StepAt func(parent []float64) float64
}

// New starts the search at setup.Start, or at the centre of the box.
func (c Config) New(setup host.Setup) (host.Host, error) {
	if err := option.CheckStep(c.Step); err != nil {
		return nil, err
	}
	if setup.Objectives != 1 {
		return nil, fmt.Errorf("the (1+1)-EA handles one objective, not %d", setup.Objectives)
	}
	c.Step = cmp.Or(c.Step, DefaultStep)
	return &search{Config: c, setup: setup, center: setup.Origin(), step: c.Step}, nil
}

type search struct {
	Config
	setup host.Setup

	parent *host.Individual // nil until center has been through a selection
	center []float64
	step   float64

	restarts int
}

func (s *search) Generation() host.Generation {
	g := host.Generation{Offspring: [][]float64{s.center}, Survivors: 1, TieBreak: dominance.Newest{}, Center: s.center}
	if s.parent != nil {
		g.Parents, g.Offspring[0] = []*host.Individual{s.parent}, s.Sample()
	}
	g.Step, g.Restarts = s.step, s.restarts
	return g
}

func (s *search) Sample() []float64 {
	if s.StepAt != nil {
		s.step = s.StepAt(s.center)
	}
	return s.setup.Mutate(s.center, s.step)
}

func (s *search) Update(ranked []*host.Individual) {
	previous := s.parent
	s.parent, s.center = ranked[0], ranked[0].X
	switch {
	case s.Fixed || s.StepAt != nil || previous == nil:
	case s.parent != previous:
		s.step = min(1, 1.5*s.step)
	case s.step > host.MinStep:
		s.step *= math.Pow(1.5, -0.25)
	default:
		s.parent, s.center, s.step = nil, s.setup.Uniform(), s.Step
		s.restarts++
	}
}

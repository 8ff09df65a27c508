// Package cmaes is the covariance matrix adaptation evolution strategy, with
// the active update and IPOP restarts, as a host for package sapeo.
//
// It follows Hansen's tutorial (arXiv:1604.00772), whose equation numbers the
// comments give. It departs from it in three ways. An offspring outside the box
// is measured on the boundary, and the mean stays within a deviation of the
// box. Long steps are shortened, which makes it safe to inject foreign points
// (Hansen, arXiv:1110.4181). And choices are no part of the normal law: an
// offspring inherits them from a survivor, with mutations.
package cmaes

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/internal/option"
	"github.com/sapeo-go/sapeo/internal/number"
)

// Config holds the options. Its method New is a [host.Factory].
type Config struct {
	// Step is the first step size, as a share of the box. Zero means 0.2, which
	// is also the least for a restart with a larger population.
	Step float64
	// Population is λ in the first run. Zero means Crowd times 4 + ⌊3 ln n⌋,
	// and a Crowd of zero means 1.
	Population int
	Crowd      float64
	// Growth multiplies the population at each restart. Zero means 2.
	Growth float64
	// Learning scales the learning rates of the covariance, which may be lower
	// when the strategy is also steered. It is at most 1, and zero means 1.
	Learning float64
	// Mixed alternates the restarts of IPOP with quick descents from new places
	// and with searches near the best point. It favours the kind that has done
	// best, and gives up a run as soon as it cannot beat the others.
	Mixed bool
}

// The usual step and growth.
const (
	DefaultStep   = 0.2
	DefaultGrowth = 2
)

// maxPopulation keeps a generation affordable after many restarts.
const maxPopulation = 2048

// New starts the strategy at setup.Start, or at the centre of the box. Results
// that are known already give it its shape and its step.
func (c Config) New(setup host.Setup) (host.Host, error) {
	if err := option.CheckStep(c.Step); err != nil {
		return nil, err
	}
	switch {
	case setup.Objectives != 1:
		return nil, fmt.Errorf("CMA-ES handles one objective, not %d", setup.Objectives)
	case c.Population != 0 && (c.Population < 2 || c.Population > maxPopulation):
		return nil, fmt.Errorf("the population must lie between 2 and %d, not %d", maxPopulation, c.Population)
	case !(c.Learning >= 0 && c.Learning <= 1):
		return nil, fmt.Errorf("the factor on the learning rates must lie between 0 and 1, not %v", c.Learning)
	case !(c.Crowd >= 0 && c.Crowd <= maxPopulation):
		return nil, fmt.Errorf("the factor on the population must lie between 0 and %d, not %v", maxPopulation, c.Crowd)
	case c.Growth != 0 && !(c.Growth >= 1):
		return nil, fmt.Errorf("the growth must be at least 1, not %v", c.Growth)
	}
	c.Step, c.Growth, c.Learning = cmp.Or(c.Step, DefaultStep), cmp.Or(c.Growth, DefaultGrowth), cmp.Or(c.Learning, 1)
	usual := 4 + math.Floor(3*math.Log(float64(setup.Dimension-setup.Choices))) // (48)
	c.Population = cmp.Or(c.Population, min(max(int(cmp.Or(c.Crowd, 1)*usual), 2), maxPopulation))
	s := &strategy{Config: c, setup: setup, population: float64(c.Population)}
	s.begin(first, setup.Origin(), c.Step, c.Population)
	s.run.resume(setup.Measured)
	return s, nil
}

// strategy is a sequence of runs.
type strategy struct {
	Config
	setup host.Setup
	// population is that of the next wide run.
	population float64
	runs       int // begun so far
	history

	// The run under way began when the archive had this many entries.
	began    int
	kind     kind
	run      *distribution
	progress progress
	// parents, the best first, hand on their choices.
	parents []*host.Individual
}

func (s *strategy) begin(kind kind, start []float64, step float64, population int) {
	s.kind, s.progress, s.parents = kind, progress{}, []*host.Individual{{X: start}}
	s.runs++
	s.run = newDistribution(start[:len(start)-s.setup.Choices], step, population, s.Learning)
}

func (s *strategy) Generation() host.Generation {
	offspring := make([][]float64, s.run.lambda)
	for i := range offspring {
		offspring[i] = s.Sample()
	}
	return host.Generation{Offspring: offspring, Survivors: s.run.mu, Center: s.center(), Metric: s.run.metric, Restarts: s.runs - 1}
}

// center returns the point of the box that the mean stands for, with the best parent's choices.
func (s *strategy) center() []float64 {
	x := slices.Clone(s.parents[0].X)
	for i, m := range s.run.mean {
		x[i] = number.ClampUnit(m)
	}
	return x
}

func (s *strategy) Sample() []float64 {
	x := s.run.sample(s.setup.Rand)
	if s.setup.Choices == 0 {
		return x
	}
	rank := s.setup.Rand.IntN(1 + s.setup.Rand.IntN(len(s.parents)))
	return s.setup.AppendChoices(x, s.parents[rank].X, s.run.width())
}

func (s *strategy) Update(ranked []*host.Individual) {
	s.progress.record(ranked)
	s.parents = append(s.parents[:0], ranked[:min(s.run.mu, len(ranked))]...)
	patience := 3.0
	if s.Mixed && !s.setup.Noisy && len(s.progress.awaited) == 0 {
		patience /= 2 // Each generation has told something, and a later run can come back to the best point.
	}
	if !s.run.update(ranked) || s.progress.stalled(s.run, patience) || s.hopeless() {
		s.restart()
	}
}

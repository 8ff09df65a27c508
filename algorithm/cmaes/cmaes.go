// Package cmaes is the covariance matrix adaptation evolution strategy, with
// the active update and IPOP restarts, as a host for package sapeo.
//
// It follows Hansen's tutorial (arXiv:1604.00772), whose equation numbers the
// comments give. It departs from it in two ways. An offspring outside the box
// is measured on the boundary, and the mean stays within a deviation of the
// box. And long steps are shortened, which makes it safe to inject foreign
// points (Hansen, arXiv:1110.4181).
package cmaes

import (
	"cmp"
	"fmt"
	"math"

	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/internal/option"
)

// Config holds the options. Its method New is a [host.Factory].
type Config struct {
	// Step is the first step size, as a share of the box. Zero means 0.2, which
	// is also the least for a restart with a larger population.
	Step float64
	// Population is λ in the first run. Zero means 4 + ⌊3 ln n⌋.
	Population int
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

const defaultStep = 0.2

// maxPopulation keeps a generation affordable after many restarts.
const maxPopulation = 2048

// New starts the strategy at setup.Start, or at the centre of the box.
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
	case c.Growth != 0 && !(c.Growth >= 1):
		return nil, fmt.Errorf("the growth must be at least 1, not %v", c.Growth)
	}
	c.Step, c.Growth, c.Learning = cmp.Or(c.Step, defaultStep), cmp.Or(c.Growth, 2), cmp.Or(c.Learning, 1)
	c.Population = cmp.Or(c.Population, DefaultPopulation(setup.Dimension))
	return &strategy{
		Config: c, setup: setup, population: float64(c.Population), began: setup.Measured.Len(),
		kind: first, run: newDistribution(setup.Origin(), c.Step, c.Population, c.Learning),
	}, nil
}

// DefaultPopulation is the usual λ in n dimensions (48).
func DefaultPopulation(n int) int { return 4 + int(3*math.Log(float64(n))) }

// strategy is a sequence of runs.
type strategy struct {
	Config
	setup host.Setup
	// population is that of the next wide run.
	population float64
	history

	// The run under way began when the archive had this many entries.
	began    int
	kind     kind
	run      *distribution
	progress progress
}

func (s *strategy) Generation() host.Generation {
	offspring := make([][]float64, s.run.lambda)
	for i := range offspring {
		offspring[i] = s.Sample()
	}
	return host.Generation{Offspring: offspring, Survivors: s.run.mu, Center: s.run.center(), Metric: s.run.metric}
}

func (s *strategy) Sample() []float64 { return s.run.sample(s.setup.Rand) }

func (s *strategy) Update(ranked []*host.Individual) {
	s.progress.record(ranked)
	if !s.run.update(ranked) || s.progress.stalled(s.run) || s.hopeless() {
		s.restart()
	}
}

// Package es is the (μ,λ) and (μ+λ) evolution strategy with one self-adapted
// step size per individual, as a host for package sapeo.
//
// Each offspring copies a random parent, multiplies its step by a log-normal
// factor, and mutates with that step (Beyer and Schwefel 2002, without
// recombination). A converged population restarts from a random point. With
// several objectives, ties go by hypervolume contribution.
package es

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/internal/option"
)

// The values that zero options stand for.
const (
	DefaultParents   = 3
	DefaultOffspring = 12
	DefaultStep      = 0.2
)

// maxPopulation keeps the quadratic cost of a generation affordable.
const maxPopulation = 2048

// Config holds the options. Its method New is a [host.Factory].
type Config struct {
	// Parents is μ and Offspring is λ. Zero means DefaultParents and DefaultOffspring.
	Parents, Offspring int
	// Plus lets the parents compete with their offspring.
	Plus bool
	// Step is the first step size, as a share of the box. Zero means DefaultStep.
	Step float64
}

// New starts the strategy around setup.Start, or the centre of the box.
func (c Config) New(setup host.Setup) (host.Host, error) {
	if err := option.CheckStep(c.Step); err != nil {
		return nil, err
	}
	c.Parents, c.Offspring = cmp.Or(c.Parents, DefaultParents), cmp.Or(c.Offspring, DefaultOffspring)
	switch {
	case min(c.Parents, c.Offspring) < 1 || max(c.Parents, c.Offspring) > maxPopulation:
		return nil, fmt.Errorf("μ and λ must lie between 1 and %d, not %d and %d", maxPopulation, c.Parents, c.Offspring)
	case !c.Plus && c.Offspring <= c.Parents:
		return nil, fmt.Errorf("comma selection needs more offspring than parents, not %d for %d", c.Offspring, c.Parents)
	}
	c.Step = cmp.Or(c.Step, DefaultStep)
	return &strategy{Config: c, setup: setup, genomes: []genome{{setup.Origin(), c.Step}}}, nil
}

type genome struct {
	x    []float64
	step float64
}

type strategy struct {
	Config
	setup host.Setup

	parents []*host.Individual
	// genomes belong to the parents, or hold the start; drawn are this
	// generation's offspring.
	genomes, drawn []genome
}

func (s *strategy) Generation() host.Generation {
	g := host.Generation{Offspring: make([][]float64, s.Offspring), Survivors: s.Parents, TieBreak: dominance.Newest{}}
	for i := range g.Offspring {
		g.Offspring[i] = s.Sample()
	}
	if s.Plus {
		g.Parents = s.parents
	}
	return g
}

func (s *strategy) Sample() []float64 {
	parent := s.genomes[s.setup.Rand.IntN(len(s.genomes))]
	step := min(1, parent.step*math.Exp(s.setup.Rand.NormFloat64()/math.Sqrt(float64(s.setup.Dimension))))
	child := genome{s.setup.Mutate(parent.x, step), step}
	s.drawn = append(s.drawn, child)
	return child.x
}

func (s *strategy) Update(ranked []*host.Individual) {
	known := slices.Concat(s.drawn, s.genomes)
	s.parents = ranked[:min(s.Parents, len(ranked))]
	next := make([]genome, len(s.parents))
	for i, parent := range s.parents {
		// A point from elsewhere inherits the step of the best old parent.
		next[i] = genome{parent.X, s.genomes[0].step}
		if at := slices.IndexFunc(known, func(g genome) bool { return slices.Equal(g.x, parent.X) }); at >= 0 {
			next[i].step = known[at].step
		}
	}
	s.genomes, s.drawn = next, s.drawn[:0]
	if !slices.ContainsFunc(next, func(g genome) bool { return g.step > host.MinStep }) {
		s.parents, s.genomes = nil, []genome{{s.setup.Uniform(), s.Step}}
	}
}

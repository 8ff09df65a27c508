// Package genetic is the (μ+λ) genetic algorithm that SMS-EMOA and NSGA-II
// share: binary tournaments, simulated binary crossover and polynomial mutation.
package genetic

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/host"
)

// The usual distribution indices.
const (
	DefaultCrossoverIndex = 15
	DefaultMutationIndex  = 20
)

// Config holds the options, which the packages smsemoa and nsga2 describe.
type Config struct {
	Population, Offspring         int
	CrossoverIndex, MutationIndex float64
}

// Rules are what tells one algorithm from another.
type Rules struct {
	// TieBreak cuts the front that overflows.
	TieBreak dominance.Criterion
	// Tournament returns a function that is negative when parent i beats
	// parent j, positive when it loses, and zero for a draw.
	Tournament func(parents []*host.Individual) func(i, j int) int
}

// maxPopulation keeps the sorting of a pool affordable.
const maxPopulation = 10_000

// New starts the algorithm from uniform points.
func (c Config) New(setup host.Setup, rules Rules) (host.Host, error) {
	switch {
	case c.Population != 0 && (c.Population < 2 || c.Population > maxPopulation):
		return nil, fmt.Errorf("the population must lie between 2 and %d, not %d", maxPopulation, c.Population)
	case c.Offspring < 0 || c.Offspring > maxPopulation:
		return nil, fmt.Errorf("the number of offspring must lie between 1 and %d, not %d", maxPopulation, c.Offspring)
	}
	for _, index := range []float64{c.CrossoverIndex, c.MutationIndex} {
		if !(index >= 0) || math.IsInf(index, 1) {
			return nil, fmt.Errorf("a distribution index must be a positive number, not %v", index)
		}
	}
	c.Population, c.Offspring = cmp.Or(c.Population, 5*max(setup.Objectives, 2)), cmp.Or(c.Offspring, 1)
	c.CrossoverIndex, c.MutationIndex = cmp.Or(c.CrossoverIndex, DefaultCrossoverIndex), cmp.Or(c.MutationIndex, DefaultMutationIndex)
	return &population{config: c, rules: rules, setup: setup}, nil
}

type population struct {
	config  Config
	rules   Rules
	setup   host.Setup
	parents []*host.Individual
	compare func(i, j int) int
}

// Generation implements host.Host.
func (p *population) Generation() host.Generation {
	p.compare = p.rules.Tournament(p.parents)
	offspring := make([][]float64, max(p.config.Offspring, p.config.Population-len(p.parents)))
	for i := range offspring {
		offspring[i] = p.Sample()
	}
	return host.Generation{Parents: p.parents, Offspring: offspring, Survivors: p.config.Population, TieBreak: p.rules.TieBreak}
}

// Sample implements host.Host. It never returns a copy of a parent.
func (p *population) Sample() []float64 {
	if len(p.parents) == 0 {
		return p.setup.Uniform()
	}
	const tries = 100
	for range tries {
		a, b := p.tournament(), p.tournament()
		child := crossover(p.setup.Rand, a, b, p.config.CrossoverIndex)
		mutate(p.setup.Rand, child, p.config.MutationIndex)
		if !slices.Equal(child, a) {
			return child
		}
	}
	return p.setup.Uniform()
}

func (p *population) tournament() []float64 {
	i, j := p.setup.Rand.IntN(len(p.parents)), p.setup.Rand.IntN(len(p.parents))
	if p.compare(i, j) > 0 {
		i = j
	}
	return p.parents[i].X
}

// Update implements host.Host. Failed trials leave no descendants: while there
// is nothing else, the search stays uniform.
func (p *population) Update(ranked []*host.Individual) {
	p.parents = slices.DeleteFunc(ranked[:min(len(ranked), p.config.Population)], func(m *host.Individual) bool {
		return math.IsInf(m.Violation, 1)
	})
}

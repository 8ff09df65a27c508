// Package nsga2 is the non-dominated sorting genetic algorithm NSGA-II (Deb,
// Pratap, Agarwal and Meyarivan 2002) as a host for package sapeo.
//
// Both its selection and its tournaments go by front, then by crowding distance.
// By default it makes one child at a time, which needs fewer evaluations; the
// paper makes as many as the population has members.
package nsga2

import (
	"cmp"

	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/internal/genetic"
)

// Config holds the options. Its method New is a [host.Factory].
type Config struct {
	// Population is μ. Zero means five for each objective and at least ten,
	// which suits budgets of some hundred evaluations per variable.
	Population int
	// Offspring is the number of children in a generation. Zero means one.
	Offspring int
	// CrossoverIndex and MutationIndex are the distribution indices: the larger,
	// the closer a child is to its parents. Zero means 15 and 20.
	CrossoverIndex, MutationIndex float64
}

// New starts the algorithm from uniform points.
func (c Config) New(setup host.Setup) (host.Host, error) {
	return genetic.Config(c).New(setup, genetic.Rules{TieBreak: dominance.Crowding{}, Tournament: byFrontAndCrowding})
}

func byFrontAndCrowding(parents []*host.Individual) func(i, j int) int {
	pool := dominance.Pool{Members: make([]dominance.Member, len(parents))}
	for i, parent := range parents {
		pool.Members[i] = dominance.Measurement(parent.Objectives...)
		pool.Members[i].Violation = parent.Violation
	}
	rank, crowding := make([]int, len(parents)), make([]float64, len(parents))
	for r, front := range new(dominance.Sorter).Sort(&pool, dominance.Exact{}) {
		for at, distance := range dominance.CrowdingDistances(&pool, front) {
			rank[front[at]], crowding[front[at]] = r, distance
		}
	}
	return func(i, j int) int { return cmp.Or(rank[i]-rank[j], cmp.Compare(crowding[j], crowding[i])) }
}

// Package smsemoa is the S-metric selection evolutionary multi-objective
// algorithm (Beume, Naujoks and Emmerich 2007) as a host for package sapeo.
//
// It selects by non-dominated sorting, and from the last front drops the member
// that contributes least hypervolume. Children come from simulated binary
// crossover and polynomial mutation of parents that won a tournament by dominance.
package smsemoa

import (
	"cmp"

	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/algorithm/internal/genetic"
	"github.com/sapeo-go/sapeo/algorithm/nsga2"
	"github.com/sapeo-go/sapeo/archive"
)

// Config holds the options, which are those of NSGA-II. Its method New is a [host.Factory].
type Config nsga2.Config

// New starts the algorithm from uniform points.
func (c Config) New(setup host.Setup) (host.Host, error) {
	return genetic.Config(c).New(setup, genetic.Rules{TieBreak: dominance.Hypervolume{}, Tournament: byDominance})
}

func byDominance(parents []*host.Individual) func(i, j int) int {
	return func(i, j int) int {
		switch a, b := parents[i], parents[j]; {
		case a.Violation != b.Violation:
			return cmp.Compare(a.Violation, b.Violation)
		case archive.Dominates(a.Objectives, b.Objectives):
			return -1
		case archive.Dominates(b.Objectives, a.Objectives):
			return 1
		}
		return 0
	}
}

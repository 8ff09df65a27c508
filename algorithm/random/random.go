// Package random is uniform random search, as a host for package sapeo.
//
// Its draws never depend on results. Each batch competes with the best point
// so far, so that under a model only draws that may beat it are evaluated.
package random

import "github.com/sapeo-go/sapeo/algorithm/host"

const batch = 10

// New starts a search. It is a [host.Factory].
func New(setup host.Setup) (host.Host, error) { return &search{setup: setup}, nil }

type search struct {
	setup host.Setup
	best  []*host.Individual
}

func (s *search) Generation() host.Generation {
	offspring := make([][]float64, batch)
	for i := range offspring {
		offspring[i] = s.Sample()
	}
	return host.Generation{Parents: s.best, Offspring: offspring, Survivors: 1}
}

func (s *search) Sample() []float64 { return s.setup.Uniform() }

func (s *search) Update(ranked []*host.Individual) { s.best = ranked[:1] }

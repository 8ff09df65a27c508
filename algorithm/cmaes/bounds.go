package cmaes

import (
	"cmp"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/internal/number"
)

// penalise moves offspring down the ranking by how far they left the box.
// Otherwise nothing would stop the distribution from swelling outside, while
// repairing them would shorten the steps until σ collapses.
func (d *distribution) penalise(ranked []*host.Individual) []*host.Individual {
	const perVariance = 0.1 // of the population
	type entry struct {
		individual *host.Individual
		place      float64
	}
	entries := make([]entry, len(ranked))
	for rank, individual := range ranked {
		entries[rank] = entry{individual, float64(rank) / float64(len(ranked))}
		for i, u := range individual.X[:d.n] {
			if excess := (u - number.ClampUnit(u)) / d.sigma; excess != 0 {
				entries[rank].place += perVariance * excess * excess / d.cov.At(i, i)
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.place, b.place) })
	for rank, e := range entries {
		ranked[rank] = e.individual
	}
	return ranked
}

// confine keeps the mean within a deviation of the box. Outside, the objective
// is level, and only offspring that fall inside can bring the search back.
func (d *distribution) confine() {
	for i, m := range d.mean {
		margin := d.sigma * math.Sqrt(d.cov.At(i, i))
		d.mean[i] = min(max(m, -margin), 1+margin)
	}
}

package archive

import (
	"math"

	"github.com/sapeo-go/sapeo/internal/number"
)

// Thinned returns an archive with the best entry of each cell of a grid. A
// cell holds one combination of choices.
func (a *Archive) Thinned(spacing float64) *Archive { return a.ThinnedSince(0, spacing) }

// ThinnedSince is [Archive.Thinned] for the entries from index first on.
func (a *Archive) ThinnedSince(first int, spacing float64) *Archive {
	var kept []Entry
	places := map[uint64]int{}
	for _, e := range a.entries[first:] {
		var cell uint64
		for i, u := range e.X {
			if i < len(e.X)-a.Choices {
				u = math.Floor(u / spacing)
			}
			cell = number.Hash(cell, u)
		}
		switch at, taken := places[cell]; {
		case !taken:
			places[cell], kept = len(kept), append(kept, e)
		case !e.Failed && (kept[at].Failed || e.Better(kept[at])):
			kept[at] = e
		}
	}
	return &Archive{Choices: a.Choices, entries: kept}
}

package proposer

import (
	"fmt"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/internal/option"
	"github.com/sapeo-go/sapeo/surrogate"
)

// maxCandidates bounds a pre-selection's pool, whose ranking takes quadratic time.
const maxCandidates = 4096

// Preselection is a Proposer that draws more offspring than the host wants,
// and replaces the host's by those that rank best among the parents.
type Preselection struct {
	// Relation ranks the candidates. Nil means [dominance.Means].
	Relation dominance.Relation
	// Candidates is how many compete for each place, up to 100. Zero means 15
	// for a host with one offspring per generation, and 2 otherwise.
	Candidates int
}

// Validate reports options that are out of range.
func (p Preselection) Validate() error {
	if p.Candidates < 0 || p.Candidates > 100 {
		return fmt.Errorf("pre-selection takes 1 to 100 candidates per offspring, not %d", p.Candidates)
	}
	return option.Validate(p.Relation)
}

// Propose implements Proposer.
func (p Preselection) Propose(v *View) Proposal {
	var points [][]float64
	for _, parent := range v.Parents {
		points = append(points, parent.X)
	}
	points = append(points, p.draw(v)...)

	relation, tieBreak := p.Relation, v.TieBreak
	if relation == nil {
		relation = dominance.Means{}
	}
	if tieBreak == nil {
		tieBreak = dominance.Hypervolume{}
	}
	pool := v.Pool(points, surrogate.Covariances)
	var chosen [][]float64
	for _, front := range new(dominance.Sorter).Sort(pool, relation) {
		if len(chosen) == len(v.Offspring) {
			break
		}
		if !slices.ContainsFunc(front, func(i int) bool { return i >= len(v.Parents) }) {
			continue
		}
		tieBreak.Keep(pool, front, 1)
		for _, i := range front {
			if i >= len(v.Parents) && len(chosen) < len(v.Offspring) {
				chosen = append(chosen, points[i])
			}
		}
	}
	return Proposal{Points: chosen, Replace: true}
}

// draw returns the host's offspring and the extra candidates.
func (p Preselection) draw(v *View) [][]float64 {
	places, each := len(v.Offspring), p.Candidates
	switch {
	case each == 0 && places == 1:
		each = 15
	case each == 0:
		each = 2
	}
	candidates := slices.Clone(v.Offspring)
	for range min(places*each, maxCandidates) - places {
		x := v.Sample()
		if _, isNew := v.Snap(x); isNew {
			candidates = append(candidates, x)
		}
	}
	return candidates
}

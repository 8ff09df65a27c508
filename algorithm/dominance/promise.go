package dominance

import "slices"

// Promiser is a Relation whose errors theory bounds.
type Promiser interface {
	// Promise returns the largest probability, under a calibrated model, that
	// a member called better is in truth worse in some objective. A [Calibration]
	// holds the share of such pairs to it under any model.
	Promise(pool *Pool) float64
}

// coinToss is the promise of a relation that takes no care.
const coinToss = 0.5

// Relational is a Selection that says by which relations it orders predictions.
type Relational interface {
	// Relations returns them in the order consulted.
	Relations() []Relation
}

// RelationsOf returns the relations of a selection, or nil if it is not [Relational].
func RelationsOf(selection Selection) []Relation {
	if relational, ok := selection.(Relational); ok {
		return relational.Relations()
	}
	return nil
}

// Promise returns the largest promise of the relations, or 1 if one of them makes none.
func (p *Pool) Promise(relations []Relation) (largest float64) {
	for _, relation := range relations {
		promiser, ok := relation.(Promiser)
		if !ok {
			return 1
		}
		largest = max(largest, promiser.Promise(p))
	}
	return largest
}

func (p *Pool) precedesBySome(relations []Relation, i, j int) bool {
	return slices.ContainsFunc(relations, func(r Relation) bool { return p.Precedes(r, i, j) })
}

// proves reports whether the relations settle the fate of member i. Of n members with
// μ places, it is in if it precedes n−μ others, and out if μ others precede it.
func (p *Pool) proves(relations []Relation, i, survivors int) bool {
	wins, losses := 0, 0
	for j := range p.Members {
		if j != i && p.precedesBySome(relations, i, j) {
			wins++
		}
		if j != i && p.precedesBySome(relations, j, i) {
			losses++
		}
	}
	return wins >= len(p.Members)-survivors || losses >= survivors
}

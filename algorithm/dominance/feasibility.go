package dominance

import (
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
)

// Precedes reports whether a selection puts member i before member j: by a violation
// that is surely smaller, or by the relation if it is surely no larger. So doubt about
// feasibility leaves a pair undecided, unless the better member is surely feasible.
//
// "Surely" is meant at the level of the relation's [Promiser.Promise], half of which the
// constraints share, or without one at that of the pool's intervals.
func (p *Pool) Precedes(relation Relation, i, j int) bool {
	x, y := &p.Members[i], &p.Members[j]
	most, least := x.Violation, y.Violation
	if constraints := max(len(x.Constraints), len(y.Constraints)); constraints > 0 && most <= least {
		z := p.caution(relation, constraints)
		most, least = x.violationAt(z), y.violationAt(-z)
	}
	return most < least || most == least && relation.Better(p, i, j)
}

// caution returns the deviations that a relation allows for in each of so many constraints.
func (p *Pool) caution(relation Relation, constraints int) float64 {
	switch r := relation.(type) {
	case Exact, Optimistic:
		return 0
	case Promiser:
		if promise := r.Promise(p); promise < coinToss {
			return bounds.Z(promise / float64(constraints))
		}
		return 0
	}
	return p.Z
}

// violationAt returns the violation if each constraint lies z deviations above its prediction.
func (m *Member) violationAt(z float64) (violation float64) {
	if z == 0 || len(m.Constraints) == 0 {
		return m.Violation
	}
	for _, c := range m.Constraints {
		if excess := c.Mean + z*c.SD; excess > 0 {
			violation += excess
		}
	}
	return violation
}

// anyInDoubt reports whether some of the members have predicted constraints.
func (p *Pool) anyInDoubt(members []int) bool {
	return slices.ContainsFunc(members, func(i int) bool { return len(p.Members[i].Constraints) > 0 })
}

// unrelated orders nothing, and so leaves the order of the predicted violations.
type unrelated struct{}

func (unrelated) Better(*Pool, int, int) bool { return false }

func (unrelated) Promise(*Pool) float64 { return 1 }

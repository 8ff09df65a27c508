package dominance

import (
	"errors"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/internal/option"
)

// Fronts is the selection of SAPEO as published. It fills the places front by
// front under the chain's first relation, and hands the front that overflows,
// the critical one, to the next relation. Where that is Exact, the critical
// front is evaluated.
//
// A member of one front need not be better than a member of the next, so even
// a calibrated model can make Fronts choose wrongly far more often than its
// relations err. Certified has no such gap.
//
// A Fronts keeps scratch memory, so each run needs its own.
type Fronts struct {
	// Chain lists the relations in the order they are consulted. Empty means
	// Exact alone: evaluate everything, as the plain host does.
	Chain []Relation
	// Secondary decides a tie that the chain leaves, if a prediction is part of
	// it. Ties among measurements, and all ties when it is nil, are the host's.
	Secondary Criterion

	sorter          Sorter
	order, evaluate []int
}

var exactOnly = []Relation{Exact{}}

// Select implements Selection.
func (f *Fronts) Select(pool *Pool, survivors int, tieBreak Criterion) Decision {
	chain := f.Chain
	if len(chain) == 0 {
		chain = exactOnly
	}
	f.order = identity(f.order, len(pool.Members))
	critical, places := f.order, survivors
	for _, relation := range chain {
		if _, exact := relation.(Exact); exact && !pool.allMeasured(critical) {
			f.evaluate = slices.DeleteFunc(append(f.evaluate[:0], critical...), pool.measured)
			return Decision{Evaluate: f.evaluate}
		}
		critical, places = overflow(critical, f.sorter.split(pool, relation, critical), places)
		if critical == nil {
			return Decision{Order: f.order}
		}
	}
	if pool.anyInDoubt(critical) { // A criterion knows nothing of violations.
		critical, places = overflow(critical, f.sorter.split(pool, unrelated{}, critical), places)
	}
	switch {
	case critical == nil:
		return Decision{Order: f.order}
	case f.Secondary != nil && !pool.allMeasured(critical):
		tieBreak = f.Secondary
	case tieBreak == nil:
		tieBreak = Hypervolume{}
	}
	tieBreak.Keep(pool, critical, places)
	return Decision{Order: f.order}
}

// Relations implements Relational: the chain up to Exact.
func (f *Fronts) Relations() []Relation {
	if i := slices.IndexFunc(f.Chain, func(r Relation) bool { _, exact := r.(Exact); return exact }); i >= 0 {
		return f.Chain[:i]
	}
	return f.Chain
}

// overflow returns the front that the cut after places runs through and the
// places left for it, or nil if the cut falls between fronts.
func overflow(members []int, fronts [][]int, places int) (critical []int, left int) {
	for _, front := range fronts {
		if 0 < places && places < len(front) {
			return members[:len(front)], places
		}
		members, places = members[len(front):], places-len(front)
	}
	return nil, 0
}

// Validate reports a relation that is missing or has bad options.
func (f *Fronts) Validate() error {
	for _, relation := range f.Chain {
		if relation == nil {
			return errors.New("the chain holds a nil relation")
		}
		if err := option.Validate(relation); err != nil {
			return err
		}
	}
	return nil
}

package study

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/sapeo-go/sapeo/internal/list"
)

// batch decides what each measurement of one call to Tell is: an answer to a pending
// point, a result that was told before, or a new one of the user's own.
type batch struct {
	*History
	entries []*entry
	pending []Evaluation // not yet answered
	// held has the results by ID, and withdrawn the retracted evaluations.
	held, withdrawn map[int]Evaluation
	heldKeys        map[string]bool // by resultKey
	// recurs has the IDs of those that an entry stands for.
	recurs map[int]bool
}

// entry is a measurement on its way to being identified.
type entry struct {
	Measurement
	// result has no ID until the entry is identified. If the study has it already,
	// it is known.
	result Evaluation
	known  bool
	// unrounded is result with the point, and perhaps the outputs, of an earlier one of
	// which it shows fewer digits. Comparisons use it.
	unrounded Evaluation
	// doubt is the note to give if another reading is possible, or empty.
	doubt string
}

func newBatch(h *History) *batch {
	b := &batch{
		History: h, pending: slices.Clone(h.asked), held: byID(h.Evaluations), withdrawn: byID(h.Retracted),
		heldKeys: map[string]bool{}, recurs: map[int]bool{},
	}
	for _, e := range h.Evaluations {
		b.heldKeys[resultKey(e)] = true
	}
	return b
}

// identify goes from the firmest evidence to the weakest.
func (b *batch) identify(measurements []Measurement) error {
	for _, m := range measurements {
		m.X = b.cube.Canonical(m.X)
		if m.X == nil {
			m.ID = cmp.Or(m.ID, m.HintID)
		}
		result, err := b.resultOf(m)
		if err != nil {
			return m.fault(err)
		}
		b.entries = append(b.entries, &entry{Measurement: m, result: result, unrounded: result})
	}
	for _, e := range b.entries {
		if err := b.matchID(e); err != nil {
			return e.fault(err)
		}
	}
	b.unroundResaved()
	for _, e := range b.unidentified() {
		b.matchHint(e)
	}
	if b.Definition.Noisy {
		b.matchSheets()
	} else {
		b.matchResults(b.Evaluations)
	}
	b.matchResults(b.Retracted)
	if err := b.findConflict(); err != nil {
		return err
	}
	nextID := b.lastID + 1
	for _, e := range b.unidentified() {
		if asked, ok := b.nearestPending(e.X); ok {
			b.answer(e, asked)
			continue
		}
		e.result.ID = nextID
		nextID++
		if slices.ContainsFunc(b.pending, hasID(e.HintID)) {
			e.doubt = doubtFar
		}
	}
	return nil
}

func (b *batch) unidentified() []*entry {
	return list.Filter(b.entries, func(e *entry) bool { return e.result.ID == 0 })
}

// matchID identifies an entry by an ID that binds.
func (b *batch) matchID(e *entry) error {
	if e.ID == 0 && e.X == nil {
		return errors.New("give the id that ask returned, or the variables")
	}
	if e.ID == 0 {
		return nil
	}
	if held, ok := b.held[e.ID]; ok {
		if again := e.Replicate || e.HintID != 0 && b.recurs[e.ID]; again && held.place != nil {
			if e.X == nil {
				e.X, e.result.Variables = held.place, held.Variables
				e.unrounded = e.result
			}
			return nil
		}
		if !slices.EqualFunc(held.Outputs, e.result.Outputs, agree) || e.X != nil && !b.near(e.X, held) {
			return ConflictError{held}
		}
		b.repeat(e, held)
		return nil
	}
	asked, ok := b.request(e.ID)
	switch {
	case !ok:
		return fmt.Errorf("no point with id %d was asked for; for a point of your own, give its variables without an id", e.ID)
	case len(asked.Variables) < len(b.names):
		return fmt.Errorf("point %d was asked for before the variables changed; give its variables without an id", e.ID)
	case e.X != nil && asked.X != nil && !b.near(e.X, asked):
		variables, _ := asked.Variables.MarshalJSON()
		return fmt.Errorf("id %d was asked at %s, which is far from these variables; check the id, or leave it out", e.ID, variables)
	}
	b.answer(e, asked)
	return nil
}

// matchHint identifies an entry by a sheet's ID, if the point bears it out. Another
// study's export has the same IDs, and near the optimum almost the same points, so a
// result that is held must agree in the digits that the sheet shows.
func (b *batch) matchHint(e *entry) {
	if e.HintID == 0 {
		return
	}
	isHeld := b.heldKeys[resultKey(e.unrounded)]
	if asked, ok := b.request(e.HintID); ok && b.near(e.X, asked) && (roundsTo(asked.place, e.X) || !isHeld) {
		b.answer(e, asked)
		return
	}
	held, ok := b.held[e.HintID]
	if !ok || e.Replicate || b.recurs[held.ID] || !b.near(e.X, held) || !roundsTo(held.place, e.X) {
		return
	}
	switch agrees := slices.EqualFunc(held.Outputs, e.result.Outputs, agree); {
	case agrees && b.Definition.Noisy && resultKey(held) == resultKey(e.result):
		// It may be a replicate in a sheet that numbers its rows from 1 again.
	case agrees:
		b.repeat(e, held)
	case b.Definition.Noisy:
		e.doubt = doubtCorrected
	case !isHeld:
		e.unrounded.Variables = held.Variables
	}
}

// request returns the point that id may be answered for: a pending or a withdrawn one.
func (b *batch) request(id int) (Evaluation, bool) {
	if i := slices.IndexFunc(b.pending, hasID(id)); i >= 0 {
		return b.pending[i], true
	}
	withdrawn, ok := b.withdrawn[id]
	return withdrawn, ok
}

func (b *batch) near(x []float64, e Evaluation) bool { return b.distance(x, e.place) <= namedDistance }

func (b *batch) nearestPending(x []float64) (nearest Evaluation, ok bool) {
	within := roundedDistance
	for _, e := range b.pending {
		if d := b.distance(x, e.X); d < within {
			nearest, within, ok = e, d, true
		}
	}
	return nearest, ok
}

// answer makes e the result of a pending or withdrawn point.
func (b *batch) answer(e *entry, asked Evaluation) {
	// The digits that a spreadsheet drops must not break an equality.
	resaved := e.X != nil && b.cube.Check(e.X) != nil && shortens(asked.place, e.X)
	if e.X == nil || resaved || pointKey(e.result) == pointKey(asked) {
		e.result.place, e.result.Variables, e.unrounded.Variables = asked.place, asked.Variables, asked.Variables
	}
	if isResult(asked) && !e.Replicate && resultKey(e.unrounded) == resultKey(asked) {
		b.repeat(e, asked)
		return
	}
	e.result.ID = asked.ID
	b.pending = slices.DeleteFunc(b.pending, hasID(asked.ID))
	delete(b.withdrawn, asked.ID)
	b.held[asked.ID], b.recurs[asked.ID] = e.result, true
}

func isResult(e Evaluation) bool { return e.Failed() || e.Outputs != nil }

// repeat marks e as the earlier result told again.
func (b *batch) repeat(e *entry, earlier Evaluation) {
	e.result, e.known, b.recurs[earlier.ID] = earlier, true, true
	if _, ok := b.withdrawn[earlier.ID]; ok {
		e.doubt = doubtWithdrawn
	}
}

// findConflict refuses another value for a point, unless there is noise, or the entries
// also hold the earlier value and so give replicates.
func (b *batch) findConflict() error {
	if b.Definition.Noisy {
		return nil
	}
	unmatched := b.unmatched(b.Evaluations)
	if len(unmatched) == 0 {
		return nil
	}
	for _, e := range b.unidentified() {
		if held, ok := unmatched[pointKey(e.unrounded)]; ok && !e.Replicate && !b.isAsked(e) {
			return e.fault(ConflictError{held})
		}
	}
	return nil
}

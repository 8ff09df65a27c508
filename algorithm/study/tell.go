package study

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/sapeo-go/sapeo/archive/journal"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/problems"
)

// ConflictError means that a measurement contradicts a result of the study. The cure
// is Retract, or for a further measurement Measurement.Replicate.
type ConflictError struct{ Held Evaluation }

func (e ConflictError) Error() string {
	result := "a failure"
	if !e.Held.Failed() {
		result = fmt.Sprint(e.Held.Outputs)
	}
	return fmt.Sprintf("evaluation %d already has another result, %s", e.Held.ID, result)
}

// ErrOutside marks a measurement whose point the study's variables do not allow.
var ErrOutside = errors.New("outside the study")

// Measurement is a result that was obtained by hand.
type Measurement struct {
	// ID names the request that is answered, and X the point that was measured.
	// One of them is enough. With both, X may differ a little from the request.
	ID int
	X  []float64
	// HintID is the number in a sheet's column "id". Unlike ID it binds nothing, as
	// the sheet may number its rows in a way of its own. X is nil if it is all there is.
	HintID int
	// Outputs are the objectives, then constraints, in the user's units. One that
	// is not finite makes the measurement a failure.
	Outputs []float64
	// Residuals holds, by objective, as many as the study says. Their sum of squares takes
	// that objective's place in Outputs, which may be nil if there are no other outputs.
	Residuals [][]float64
	// Outstanding names the outputs that are not measured yet, whose places in Outputs
	// are ignored. That needs an ID, whose point stays pending until it has them all.
	Outstanding []string
	// Units names the unit of each variable or output that was written with one.
	// Tell refuses another unit than the study's results have.
	Units map[string]string
	// Error says why there are no outputs.
	Error string
	// KeepOutside records the measurement even if X is beyond the bounds.
	KeepOutside bool
	// Replicate vouches that this is a further measurement, even if the study holds
	// an equal one, or another value for its point.
	Replicate bool
	// Source names the measurement in an error, as in "row 7".
	Source string

	// exported marks a row that a history's export calls pending, perhaps in another study.
	exported bool
}

// Tell records all of the measurements, or with an InputError none. It returns how
// many were new: those that were told before are skipped, so telling twice does no
// harm. Where that cannot be told from equal replicates, it adds to Notes. Unless
// the study is noisy, another value for a point that it holds is a ConflictError.
// Measurements are accepted even beyond the budget.
func (s *Study) Tell(measurements ...Measurement) (recorded int, err error) {
	if len(measurements) == 1 {
		if recorded, err = s.answer(measurements[0]); recorded > 0 || err != nil {
			return recorded, err
		}
	}
	var b *batch
	var a *assembly
	recorded, err = s.amend(journal.Result, func() (records []journal.Record, err error) {
		if err := s.checkScales(list.Map(measurements, s.Definition.withZeros)); err != nil {
			return nil, err
		}
		if a, err = s.assemble(measurements); err != nil {
			return nil, err
		}
		b, records = newBatch(s.History), slices.Grow(a.parts, len(a.whole))
		if err := b.identify(a.whole); err != nil {
			return nil, err
		}
		for _, e := range b.entries {
			if !e.known {
				records = append(records, s.resultRecord(e.result))
			}
		}
		return records, nil
	})
	if err != nil {
		return 0, err
	}
	b.noteDoubts(s.note)
	b.noteBrokenRules(s.note)
	a.noteWaiting(s.note)
	return recorded + len(a.parts), nil
}

// answer records the whole result of a pending point that is named by its ID alone, and
// leaves any other measurement. Unlike a batch it takes no time for each earlier result.
func (s *Study) answer(m Measurement) (recorded int, err error) {
	if m.ID == 0 || m.X != nil || m.Units != nil || m.isPart() {
		return 0, nil
	}
	return s.amend(journal.Result, func() ([]journal.Record, error) {
		i := slices.IndexFunc(s.asked, hasID(m.ID))
		if i < 0 || s.hasUnits || s.asked[i].X == nil || s.asked[i].Part() != nil {
			return nil, nil
		}
		e, err := s.resultOf(m)
		if err != nil {
			return nil, m.fault(err)
		}
		e.ID, e.Variables = m.ID, s.asked[i].Variables
		return []journal.Record{s.resultRecord(e)}, nil
	})
}

func (m Measurement) fault(err error) error {
	return inputErrorf("%s: %w", cmp.Or(m.Source, "the measurement"), err)
}

// resultOf checks a measurement, and returns it as an evaluation without an ID.
func (h *History) resultOf(m Measurement) (Evaluation, error) {
	e := Evaluation{Units: m.Units, Error: m.Error}
	if !e.Failed() {
		if err := h.Definition.takeOutputs(&e, m); err != nil {
			return e, err
		}
	}
	if m.X == nil {
		return e, nil
	}
	if err := h.checkPoint(m); err != nil {
		return e, err
	}
	e.place, e.Variables = m.X, h.domain.inputs(m.X)
	return e, nil
}

// takeOutputs gives e the values of m, or fails it if one is not finite.
func (d *Definition) takeOutputs(e *Evaluation, m Measurement) error {
	names := d.OutputNames()
	if err := d.countResiduals(m.Residuals); err != nil {
		return err
	}
	if m.Outputs == nil {
		m.Outputs = problems.Outcome{Residuals: m.Residuals}.Summed().Objectives
	}
	if len(m.Outputs) != len(names) {
		return fmt.Errorf("got %d outputs, but the study has %q", len(m.Outputs), names)
	}
	outputs, failure := d.summed(m)
	if bad := slices.IndexFunc(outputs, func(value float64) bool { return !number.Finite(value) }); bad >= 0 {
		failure = fmt.Sprintf("not finite: %s is %v", names[bad], outputs[bad])
	}
	if e.Error = failure; !e.Failed() {
		e.Outputs, e.Residuals = outputs, list.Map(m.Residuals, slices.Clone)
	}
	return nil
}

func (h *History) checkPoint(m Measurement) error {
	err := h.space.Check(m.X)
	if err == nil || len(m.X) != len(h.Definition.Variables) {
		return err
	}
	for i, v := range h.Definition.Variables {
		switch x := m.X[i]; {
		case v.Allows(x):
		case v.Kind == problems.Categorical || !number.Finite(x):
			return err
		case !m.KeepOutside:
			return fmt.Errorf("%w: variable %q is %v, but must be %s", ErrOutside, v.Name, x, v.allowed())
		}
	}
	return nil
}

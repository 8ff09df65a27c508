package study

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/archive/journal"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/problems"
)

// How far a told point may lie from a pending one, as a share of each range.
const (
	sameDistance    = 1e-9 // it is that point, written with fewer digits
	roundedDistance = 1e-4 // it answers that request
	namedDistance   = 0.05 // it answers that request, if it gives the ID
)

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
	// Error says why there are no outputs.
	Error string
	// KeepOutside records the measurement even if X is beyond the bounds.
	KeepOutside bool
	// Source names the measurement in an error, as in "row 7".
	Source string
}

// Tell records all of the measurements, or with an InputError none. It returns how
// many were new: one that the study already holds is skipped, so telling twice does
// no harm. Measurements are accepted even beyond the budget.
func (s *Study) Tell(measurements ...Measurement) (recorded int, err error) {
	b := batch{Study: s, pending: slices.Clone(s.asked), nextID: s.lastID + 1, held: map[string]int{}, byID: map[int]Evaluation{}}
	for _, e := range s.Evaluations {
		b.byID[e.ID] = e
		// In a noisy study, a single measurement may well equal an earlier one.
		if !s.Definition.Noisy || len(measurements) > 1 {
			b.held[resultKey(e)]++
		}
	}
	for _, m := range measurements {
		if err := b.add(m); err != nil {
			return 0, inputErrorf("%s: %w", cmp.Or(m.Source, "the measurement"), err)
		}
	}
	if recorded = len(b.records); recorded == 0 {
		return 0, nil
	}
	return recorded, s.record(b.records...)
}

// batch gathers the records of one call to Tell.
type batch struct {
	*Study
	pending []Evaluation
	held    map[string]int // results by resultKey
	byID    map[int]Evaluation
	nextID  int
	records []journal.Record
}

// resultKey is equal for results that agree in the digits that a spreadsheet keeps.
func resultKey(e Evaluation) string {
	var key []byte
	for _, input := range e.Variables {
		if value := asNumber(string(input.Value)); !math.IsNaN(value) {
			key = appendNumberKey(key, value)
		} else {
			key = append(key, input.Value...)
		}
	}
	for _, output := range e.Outputs {
		key = appendNumberKey(key, output)
	}
	return string(key)
}

func (b *batch) add(m Measurement) error {
	e, err := b.outputsOf(m)
	if err != nil {
		return err
	}
	if m.X != nil {
		if err := b.checkPoint(m); err != nil {
			return err
		}
		e.X, e.Variables = m.X, b.domain.inputs(m.X)
	}
	if earlier, ok := b.byID[m.ID]; ok {
		if !slices.Equal(earlier.Outputs, e.Outputs) {
			return fmt.Errorf("evaluation %d already has another result; to add a second one, give its variables without the id", m.ID)
		}
		return nil
	}
	answered, err := b.request(m)
	switch key := resultKey(e); {
	case err != nil:
		return err
	case b.held[key] > 0 && (answered < 0 || m.ID == 0 && !b.Definition.Noisy):
		b.held[key]--
		return nil
	case answered >= 0:
		asked := b.pending[answered]
		b.pending = slices.Delete(b.pending, answered, answered+1)
		if e.ID = asked.ID; m.X == nil || b.distance(m.X, asked.X) <= sameDistance {
			e.Variables = asked.Variables
		}
	default:
		e.ID = b.nextID
		b.nextID++
	}
	b.byID[e.ID] = e
	b.records = append(b.records, b.resultRecord(e))
	return nil
}

func (b *batch) outputsOf(m Measurement) (Evaluation, error) {
	names := b.Definition.OutputNames()
	if m.Error != "" {
		return Evaluation{Error: m.Error}, nil
	}
	if len(m.Outputs) != len(names) {
		return Evaluation{}, fmt.Errorf("got %d outputs, but the study has %q", len(m.Outputs), names)
	}
	for i, value := range m.Outputs {
		if !number.Finite(value) {
			return Evaluation{Error: fmt.Sprintf("not finite: %s is %v", names[i], value)}, nil
		}
	}
	return Evaluation{Outputs: m.Outputs}, nil
}

func (b *batch) checkPoint(m Measurement) error {
	err := b.space.Check(m.X)
	if err == nil || len(m.X) != len(b.Definition.Variables) {
		return err
	}
	for i, v := range b.Definition.Variables {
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

// request returns the index of the pending request that m answers, or −1.
func (b *batch) request(m Measurement) (int, error) {
	if m.ID != 0 {
		i := slices.IndexFunc(b.pending, func(e Evaluation) bool { return e.ID == m.ID })
		switch {
		case i < 0:
			return 0, fmt.Errorf("no point with id %d was asked for; for a point of your own, give its variables without an id", m.ID)
		case len(b.pending[i].Variables) < len(b.names):
			return 0, fmt.Errorf("point %d was asked for before the variables changed; give its variables without an id", m.ID)
		case m.X != nil && b.pending[i].X != nil && b.distance(m.X, b.pending[i].X) > namedDistance:
			asked, _ := b.pending[i].Variables.MarshalJSON()
			return 0, fmt.Errorf("id %d was asked at %s, which is far from these variables; check the id, or leave it out", m.ID, asked)
		}
		return i, nil
	}
	if m.X == nil {
		return 0, errors.New("give the id that ask returned, or the variables")
	}
	nearest, least := -1, roundedDistance
	for i, e := range b.pending {
		if d := b.distance(m.X, e.X); d < least {
			nearest, least = i, d
		}
	}
	return nearest, nil
}

// distance is the largest difference in a real variable, as a share of its range.
// Points that differ in anything else are infinitely far apart.
func (b *batch) distance(x, y []float64) float64 {
	if len(x) != len(y) {
		return math.Inf(1)
	}
	for i, v := range b.space {
		if (v.Kind != problems.Real || v.Width() == 0) && x[i] != y[i] {
			return math.Inf(1)
		}
	}
	return floats.Distance(b.space.Encode(nil, x), b.space.Encode(nil, y), math.Inf(1))
}

package study

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sapeo-go/sapeo/archive/journal"
	"github.com/sapeo-go/sapeo/internal/list"
)

// part is what a pending point has of its result, as in a journal.Record.
type part struct {
	Variables map[string]json.RawMessage
	Outputs   map[string]float64
	Residuals map[string]journal.Numbers
	Units     map[string]string
}

func partIn(r journal.Record) part { return part{r.Variables, r.Outputs, r.Residuals, r.Units} }

// Part returns, by name, the outputs that were told for a pending point while others
// are outstanding. The caller must not change them.
func (e Evaluation) Part() map[string]float64 { return e.part.Outputs }

// Outstanding names the outputs that a pending point still lacks.
func (d *Definition) Outstanding(e Evaluation) []string { return d.lacking(e.Part()) }

func (d *Definition) lacking(outputs map[string]float64) []string {
	return list.Filter(d.OutputNames(), func(name string) bool {
		_, told := outputs[name]
		return !told
	})
}

// applyPart gives a pending point its outputs so far. A withdrawn one is pending again.
func (h *History) applyPart(record journal.Record) {
	id := hasID(record.ID)
	if !h.isPending(record.ID) {
		e := h.evaluation(record)
		e.requested = true
		h.asked, h.Retracted = append(h.asked, e), slices.DeleteFunc(h.Retracted, id)
	}
	h.asked[slices.IndexFunc(h.asked, id)].part = partIn(record)
}

// assembly joins the parts of results, in one call to Tell.
type assembly struct {
	*History
	// The points by ID. pending has their parts as of the latest measurement.
	pending, held, withdrawn map[int]Evaluation

	whole   []Measurement
	parts   []journal.Record
	skipped []int // the IDs of parts that equal what was withdrawn
}

func (h *History) assemble(measurements []Measurement) (*assembly, error) {
	a := &assembly{History: h, pending: byID(h.asked), whole: make([]Measurement, 0, len(measurements))}
	if slices.ContainsFunc(measurements, Measurement.isPart) {
		a.held, a.withdrawn = byID(h.Evaluations), byID(h.Retracted)
	}
	for _, m := range measurements {
		if err := a.add(m); err != nil {
			return nil, m.fault(err)
		}
	}
	return a, nil
}

func (m Measurement) isPart() bool { return m.Error == "" && len(m.Outstanding) > 0 }

func (a *assembly) add(m Measurement) error {
	id := cmp.Or(m.ID, m.HintID)
	named := func(among map[int]Evaluation) (Evaluation, bool) {
		e, ok := among[id]
		return e, ok && (m.X == nil || a.distance(m.X, e.place) <= namedDistance)
	}
	asked, isPending := named(a.pending)
	if !isPending && m.ID == 0 && !m.isPart() {
		asked, isPending = a.begunAt(m.X)
	}
	if !m.isPart() && (!isPending || asked.Part() == nil || m.Error != "") {
		a.whole = append(a.whole, m)
		return nil
	}
	told, err := a.partOf(m)
	if err != nil {
		return err
	}
	if told.Error != "" {
		m.Error = told.Error
		return a.add(m)
	}
	if isPending {
		return a.join(m, told, asked)
	}
	if withdrawn, ok := named(a.withdrawn); ok {
		if !m.Replicate && a.repeats(told, withdrawn) {
			a.skipped = append(a.skipped, id)
			return nil
		}
		withdrawn.part = part{}
		return a.join(m, told, withdrawn)
	}
	switch held, ok := named(a.held); {
	case m.exported:
		return nil
	case !ok:
		return fmt.Errorf(`%q is missing, and only a pending point can be told in parts, by its id; give a value, write "failed", or leave the result out`, m.Outstanding[0])
	default:
		return contradiction(id, told.Outputs, a.outputsOf(held))
	}
}

// begunAt finds the point with a part that a result without an ID answers. Under noise
// that result may as well be a replicate.
func (a *assembly) begunAt(x []float64) (Evaluation, bool) {
	for _, e := range a.asked {
		if e.Part() != nil && !a.Definition.Noisy && a.distance(x, e.place) < roundedDistance {
			return a.pending[e.ID], true
		}
	}
	return Evaluation{}, false
}

// partOf checks m, and returns what it gives.
func (h *History) partOf(m Measurement) (journal.Record, error) {
	d := h.Definition
	for _, name := range m.Outstanding {
		if !slices.Contains(d.OutputNames(), name) {
			return journal.Record{}, fmt.Errorf("the study has no output %q", name)
		}
	}
	e, err := h.resultOf(d.withZeros(m))
	if err != nil {
		return journal.Record{}, err
	}
	record := h.resultRecord(e)
	for _, name := range m.Outstanding {
		delete(record.Outputs, name)
		delete(record.Residuals, name)
	}
	return record, nil
}

// withZeros fills the places of the outstanding outputs, so that a part is checked as a whole is.
func (d *Definition) withZeros(m Measurement) Measurement {
	m.Outputs, m.Residuals = slices.Clone(m.Outputs), slices.Clone(m.Residuals)
	for i, name := range d.OutputNames() {
		if !slices.Contains(m.Outstanding, name) {
			continue
		}
		if i < len(m.Outputs) {
			m.Outputs[i] = 0
		}
		if count := d.residualsOf(i); count > 0 {
			m.Residuals = append(m.Residuals, make([][]float64, max(i+1-len(m.Residuals), 0))...)
			m.Residuals[i] = make([]float64, count)
		}
	}
	return m
}

// join adds told to what a point has, which may make its result whole.
func (a *assembly) join(m Measurement, told journal.Record, asked Evaluation) (err error) {
	before := asked.part
	if err := contradiction(asked.ID, told.Outputs, before.Outputs); err != nil {
		return err
	}
	// Variables that were told as they were set outlast those that were asked for.
	joined := newRecord(journal.Part, asked.ID, asked.Variables)
	joined.Variables = merged(joined.Variables, before.Variables, told.Variables)
	joined.Outputs, joined.Residuals = merged(told.Outputs, before.Outputs), merged(told.Residuals, before.Residuals)
	joined.Units = merged(told.Units, before.Units)
	asked.part = partIn(joined)
	a.pending[asked.ID] = asked
	switch d := a.Definition; {
	case len(d.lacking(joined.Outputs)) == 0:
		m.ID, m.X, m.KeepOutside, m.Outstanding, m.Units = asked.ID, a.evaluation(joined).place, true, nil, joined.Units
		m.Outputs = list.Map(d.OutputNames(), func(name string) float64 { return joined.Outputs[name] })
		m.Residuals, err = d.ListResiduals(joined.Residuals)
		a.whole = append(a.whole, m)
	case len(joined.Outputs) > len(before.Outputs):
		a.parts = append(a.parts, joined)
	}
	return err
}

// merged returns the entries of all, of which the later prevail.
func merged[Value any](all ...map[string]Value) map[string]Value {
	union := map[string]Value{}
	for _, entries := range all {
		maps.Copy(union, entries)
	}
	return union
}

// outputsOf returns by name those of a result, or the part of a pending point.
func (h *History) outputsOf(e Evaluation) map[string]float64 {
	if !isResult(e) {
		return e.Part()
	}
	return h.resultRecord(e).Outputs
}

// repeats reports whether e has all that is told.
func (a *assembly) repeats(told journal.Record, e Evaluation) bool {
	had := a.outputsOf(e)
	return len(merged(had, told.Outputs)) == len(had) && contradiction(e.ID, told.Outputs, had) == nil
}

func contradiction(id int, told, had map[string]float64) error {
	for _, name := range slices.Sorted(maps.Keys(told)) {
		if value, ok := had[name]; ok && !agree(value, told[name]) {
			return fmt.Errorf("point %d already has %s = %v; to correct that, retract %[1]d and tell its values again", id, name, value)
		}
	}
	return nil
}

// noteWaiting says what the points still lack that have got a part.
func (a *assembly) noteWaiting(note func(format string, args ...any)) {
	waiting := list.Filter(a.asked, func(e Evaluation) bool {
		return slices.ContainsFunc(a.parts, func(r journal.Record) bool { return r.ID == e.ID })
	})
	lacks := func(e Evaluation) string { return strings.Join(a.Definition.Outstanding(e), ", ") }
	for _, alike := range list.Groups(waiting, lacks) {
		note("%s: still pending, for want of %s", listIDs(list.Map(alike, func(e Evaluation) int { return e.ID })), lacks(alike[0]))
	}
	if len(a.skipped) > 0 {
		note(doubtWithdrawn, listIDs(a.skipped))
	}
}

// padOutputs fills a JSON object that has just some of the outputs with zeros, and names
// the others. Any other text stays, so that a misspelt name is still an error.
func (d *Definition) padOutputs(outputs json.RawMessage) (padded json.RawMessage, outstanding []string) {
	var values map[string]json.RawMessage
	if json.Unmarshal(outputs, &values) != nil || len(values) == 0 {
		return outputs, nil
	}
	names := d.OutputNames()
	for i, name := range names {
		if values[name] == nil {
			outstanding = append(outstanding, name)
			values[name], _ = json.Marshal(make([]int, max(d.residualsOf(i), 1)))
		}
	}
	if outstanding == nil || len(values) > len(names) {
		return outputs, nil
	}
	padded, _ = json.Marshal(values) // they were JSON
	return padded, outstanding
}

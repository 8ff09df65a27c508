package study

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/sapeo-go/sapeo/archive/journal"
	"github.com/sapeo-go/sapeo/internal/spelling"
	"github.com/sapeo-go/sapeo/problems/program"
	"github.com/sapeo-go/sapeo/problems/table"
)

// told is a measurement in JSON. It also accepts the journal's results.
type told struct {
	ID        int                        `json:"id"`
	Variables map[string]json.RawMessage `json:"variables"`
	Outputs   json.RawMessage            `json:"outputs"`
	Residuals map[string]journal.Numbers `json:"residuals"`
	Units     map[string]string          `json:"units"`
	Error     string                     `json:"error"`
	Failed    bool                       `json:"failed"`

	Type, Time, Worker string
	Seconds            float64
}

// toldForm is the cure for a measurement that cannot be read.
func (d *Definition) toldForm() string {
	var outputs []string
	for i, name := range d.OutputNames() {
		example := "2.5"
		if d.residualsOf(i) > 0 {
			example = "[0.5, -1.2, ...]"
		}
		outputs = append(outputs, fmt.Sprintf("%q: %s", name, example))
	}
	return fmt.Sprintf(`write it as in {"id": 1, "outputs": {%s}}, with "variables": {...} for a point of your own, or "error": "..." for a failure`, strings.Join(outputs, ", "))
}

// ReadMeasurements reads JSON objects, one after another or in a list, or else a
// CSV table as Measurements does. An object has "id" or "variables", and "outputs"
// or "error". With an "id", outputs that it does not name are Outstanding.
func (d *Definition) ReadMeasurements(r io.Reader) ([]Measurement, error) {
	h, err := newHistory(d)
	if err != nil {
		return nil, err
	}
	return h.ReadMeasurements(r)
}

// ReadMeasurements is that of the Definition, without the cost of checking it again.
func (h *History) ReadMeasurements(r io.Reader) ([]Measurement, error) {
	d := h.Definition
	data, err := table.ReadText(r)
	if err != nil {
		return nil, InputError{err}
	}
	switch start := bytes.TrimSpace(data); {
	case len(start) == 0:
		return nil, inputErrorf("there is nothing to tell; %s", d.toldForm())
	case start[0] == '{' || start[0] == '[':
		return h.readJSON(program.QuoteSpecials(start))
	}
	sheet, err := table.ReadCSV(bytes.NewReader(data), table.Format{})
	if err != nil {
		return nil, InputError{err}
	}
	return d.Measurements(sheet)
}

func (h *History) readJSON(data []byte) ([]Measurement, error) {
	objects, err := splitJSON(data)
	if err != nil {
		return nil, inputErrorf("result %d is not JSON (%w); %s", len(objects)+1, err, h.Definition.toldForm())
	}
	measurements := make([]Measurement, len(objects))
	for i, object := range objects {
		m, err := h.measurement(object)
		m.Source = fmt.Sprint("result ", i+1)
		if err != nil {
			return nil, m.fault(err)
		}
		measurements[i] = m
	}
	return measurements, nil
}

// splitJSON returns the values that follow each other or stand in lists, up to a fault.
func splitJSON(data []byte) (objects []json.RawMessage, err error) {
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		var value json.RawMessage
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return objects, err
		}
		var list []json.RawMessage
		if json.Unmarshal(value, &list) != nil {
			list = []json.RawMessage{value}
		}
		objects = append(objects, list...)
	}
}

// namedPoint returns the point with these values, all of whose names must be known.
func (h *History) namedPoint(values map[string]json.RawMessage) ([]float64, error) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(h.names, name) {
			return nil, fmt.Errorf("the study has no variable %.40q; %s", name, spelling.Suggestion(name, h.names))
		}
	}
	return h.domain.point(lookupIn(values))
}

func (h *History) measurement(object []byte) (m Measurement, err error) {
	var t told
	decoder := json.NewDecoder(bytes.NewReader(object))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&t); err != nil {
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(mismatch.Field, "it"), mismatch.Value)
		}
		return m, fmt.Errorf("%w; %s", err, h.Definition.toldForm())
	}
	m.ID, m.Units, m.Error = t.ID, t.Units, t.Error
	if t.Failed {
		m.Error = cmp.Or(m.Error, "failed")
	}
	if t.Variables != nil {
		if m.X, err = h.namedPoint(t.Variables); err != nil {
			return m, err
		}
	}
	switch {
	case m.Error != "":
		return m, nil
	case t.Outputs == nil:
		return m, errors.New("it has no outputs; " + h.Definition.toldForm())
	case t.Outputs[0] == '"': // one value, however many commas it holds
		t.Outputs = fmt.Appendf(nil, "[%s]", t.Outputs)
	}
	if t.ID != 0 && t.Residuals == nil {
		t.Outputs, m.Outstanding = h.Definition.padOutputs(t.Outputs)
	}
	m.Outputs, m.Residuals, err = h.parseOutputs(t)
	if errors.Is(err, program.ErrNotFinite) {
		m.Error, err = err.Error(), nil
	}
	return m, err
}

// parseOutputs takes residuals in their objective's place, or beside the outputs as the journal has them.
func (h *History) parseOutputs(t told) (outputs []float64, residuals [][]float64, err error) {
	d := h.Definition
	if t.Residuals == nil {
		outcome, err := program.ParseOutcome(t.Outputs, h.Task(), d.OutputNames())
		return slices.Concat(outcome.Objectives, outcome.Constraints), outcome.Residuals, err
	}
	if residuals, err = d.ListResiduals(t.Residuals); err != nil {
		return nil, nil, err
	}
	outputs, err = program.ParseResult(t.Outputs, d.OutputNames())
	return outputs, residuals, err
}

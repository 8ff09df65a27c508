package study

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/sapeo-go/sapeo/problems/table"
)

// Place returns a point of [History.Task] in the space of [History.Features].
func (h *History) Place(x []float64) []float64 { return h.domain.features(x) }

// ReadPoints reads points of the study in the forms that ReadMeasurements takes, but
// needs no outputs. A JSON object may also hold just the variables.
func (h *History) ReadPoints(r io.Reader) ([][]float64, error) {
	data, err := table.ReadText(r)
	if err != nil {
		return nil, InputError{err}
	}
	if start := bytes.TrimSpace(data); len(start) == 0 || start[0] == '{' || start[0] == '[' {
		return h.jsonPoints(start)
	}
	sheet, err := table.ReadCSV(bytes.NewReader(data), table.Format{})
	if err != nil {
		return nil, InputError{err}
	}
	return h.Points(sheet)
}

func (h *History) pointForm() string {
	example, _ := h.Inputs(middle(h.cube))[:len(h.space)].MarshalJSON() // of a table, the row alone
	return fmt.Sprintf(`write a point as in {"variables": %s}`, example)
}

func (h *History) jsonPoints(data []byte) (points [][]float64, err error) {
	objects, err := splitJSON(data)
	if err != nil {
		return nil, inputErrorf("point %d is not JSON (%w); %s", len(objects)+1, err, h.pointForm())
	}
	if len(objects) == 0 {
		return nil, inputErrorf("there are no points; %s", h.pointForm())
	}
	for i, object := range objects {
		x, err := h.jsonPoint(object)
		if err != nil {
			return nil, inputErrorf("point %d: %w", i+1, err)
		}
		points = append(points, x)
	}
	return points, nil
}

func (h *History) jsonPoint(object []byte) (x []float64, err error) {
	var values map[string]json.RawMessage
	if json.Unmarshal(object, &values) != nil {
		return nil, errors.New("it is no JSON object; " + h.pointForm())
	}
	var t struct {
		ID        int
		Variables map[string]json.RawMessage
	}
	switch _ = json.Unmarshal(object, &t); { // what does not fit is taken for a variable
	case t.Variables != nil:
		values = t.Variables
	case t.ID != 0 && !slices.Contains(h.names, "id"):
		return h.pointOf(t.ID)
	}
	if x, err = h.namedPoint(values); err != nil {
		return nil, err
	}
	return x, h.checkPoint(Measurement{X: x})
}

// pointOf returns the point of a result or a request.
func (h *History) pointOf(id int) ([]float64, error) {
	for _, among := range [][]Evaluation{h.asked, h.Evaluations} {
		if i := slices.IndexFunc(among, hasID(id)); i >= 0 && among[i].X != nil {
			return among[i].X, nil
		}
	}
	return nil, fmt.Errorf("the study has no point with the id %d", id)
}

// Points reads a point from each row of a table with a column for each variable, or
// a column "id". Other columns are left out.
func (h *History) Points(sheet *table.Sheet) ([][]float64, error) {
	// To a study without outputs, a told sheet is just its points.
	definition, bare := *h.Definition, *h
	definition.Objectives, definition.Constraints, bare.Definition = nil, nil, &definition
	r := sheetReader{History: &bare, numbers: map[string]*table.NumberReader{}}
	points, err := r.readPoints(sheet)
	if err != nil {
		return nil, InputError{err}
	}
	return points, nil
}

func (r *sheetReader) readPoints(sheet *table.Sheet) (points [][]float64, err error) {
	if r.sheetColumns, err = r.findColumns(sheet); err != nil {
		return nil, err
	}
	var categories []string
	for _, v := range r.domain.featureSpace() {
		categories = append(categories, v.Values...)
	}
	if r.sheet, err = sheet.WithoutFooter(slices.Collect(maps.Values(r.variables)), nil, categories...); err != nil {
		return nil, err
	}
	for row := range r.sheet.Len() {
		m := Measurement{Source: fmt.Sprintf("row %d (line %d)", row+1, sheet.Line(row)), HintID: r.hintID(row)}
		if err := r.readPoint(&m, row); err != nil {
			return nil, err
		}
		if m.X == nil {
			m.X, err = r.pointOf(m.HintID)
		} else {
			err = r.checkPoint(m)
		}
		if err != nil {
			return nil, m.fault(err)
		}
		points = append(points, m.X)
	}
	for _, note := range r.sheet.Notes {
		r.Definition.notify("%s", note)
	}
	r.noteUnits()
	return points, nil
}

package study

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/program"
	"github.com/sapeo-go/sapeo/problems/table"
)

// Measurements reads a table with a column for each variable and output, or
// Optuna's table of trials. Other columns are left out, and so are rows without a
// result; Notify hears of those. An output that says "failed" or NaN makes a
// failure, and so does text in a column "error". A column "id" gives each row's
// HintID, and may stand in for the variables; in a row with one, blank outputs are
// Outstanding. Residuals have a column each, named as in misfit[1], or are a list in
// their objective's column.
func (d *Definition) Measurements(sheet *table.Sheet) ([]Measurement, error) {
	h, err := newHistory(d)
	if err != nil {
		return nil, err
	}
	r := sheetReader{History: h, numbers: map[string]*table.NumberReader{}, byColumn: map[int]*table.NumberReader{}}
	measurements, err := r.read(sheet)
	if err != nil {
		return nil, InputError{err}
	}
	return measurements, nil
}

// sheetReader turns the rows of one sheet into measurements.
type sheetReader struct {
	*History
	sheetColumns
	sheet   *table.Sheet
	numbers map[string]*table.NumberReader // by the name of the variable or output
	// byColumn holds the readers of residuals, whose units are not recorded.
	byColumn map[int]*table.NumberReader
}

func (r *sheetReader) read(sheet *table.Sheet) (measurements []Measurement, err error) {
	if r.sheetColumns, err = r.findColumns(sheet); err != nil {
		return nil, err
	}
	categories := []string{pendingState}
	for _, v := range r.domain.featureSpace() {
		categories = append(categories, v.Values...)
	}
	if r.sheet, err = sheet.WithoutFooter(slices.Collect(maps.Values(r.variables)), r.Outputs, categories...); err != nil {
		return nil, err
	}
	outcomes, notes, err := r.sheet.Outcomes(r.Results)
	if err != nil {
		return nil, err
	}
	for i, name := range r.Definition.OutputNames() {
		if r.optuna && r.outputs[i] != table.Absent {
			r.Definition.notify("%q is read from Optuna's column %q", name, sheet.Names[r.outputs[i]])
		}
	}
	var skipped []int
	measurements = slices.Grow(measurements, len(outcomes))
	for row, outcome := range outcomes {
		// A trial of Optuna may fail before it has all of its parameters.
		if !outcome.Measured && (outcome.Failure == "" || r.optuna && r.countVariables(row) < len(r.variables)) {
			skipped = append(skipped, row)
			continue
		}
		m := Measurement{Source: fmt.Sprintf("row %d (line %d)", row+1, sheet.Line(row)), HintID: r.hintID(row), Error: outcome.Failure}
		if err := r.readValues(&m, row); err != nil {
			return nil, err
		}
		measurements = append(measurements, m)
	}
	for _, note := range slices.Concat(r.sheet.Notes, notes, sheet.NoteRows(skipped, "skipped for want of a result")) {
		r.Definition.notify("%s", note)
	}
	units := r.noteUnits()
	for i := range measurements {
		measurements[i].Units = units
	}
	return measurements, nil
}

// noteUnits says how the columns with a unit were read, and returns those units.
func (r *sheetReader) noteUnits() map[string]string {
	units := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(r.numbers)) {
		if unit := r.numbers[name].Unit(); unit != "" {
			units[name] = unit
			r.Definition.notify("%q is read %v", name, scale{unit: unit})
		}
	}
	if len(units) == 0 {
		return nil
	}
	return units
}

func (d *Definition) notify(format string, args ...any) {
	if d.Notify != nil {
		d.Notify(fmt.Sprintf(format, args...))
	}
}

func (r *sheetReader) hintID(row int) int {
	if r.id == table.Absent {
		return 0
	}
	if id := number.Parse(r.sheet.Cell(row, r.id)); id >= 1 && id <= math.MaxInt32 && id == math.Trunc(id) {
		return int(id)
	}
	return 0
}

func (r *sheetReader) countVariables(row int) (filled int) {
	for _, column := range r.variables {
		if r.sheet.Cell(row, column) != "" {
			filled++
		}
	}
	return filled
}

func (r *sheetReader) readValues(m *Measurement, row int) (err error) {
	if m.Error == "" {
		if m.HintID != 0 {
			m.Outstanding = r.blankOutputs(row)
			m.exported = r.Results.State != table.Absent && r.sheet.Cell(row, r.Results.State) == pendingState
		}
		if m.Outputs, m.Residuals, err = r.readOutputs(row, m.Outstanding); errors.Is(err, program.ErrNotFinite) {
			m.Error = err.Error()
		} else if err != nil {
			return err
		}
	}
	return r.readPoint(m, row)
}

func (r *sheetReader) readPoint(m *Measurement, row int) (err error) {
	if m.HintID != 0 && r.countVariables(row) == 0 {
		return nil
	}
	values := map[string]string{}
	for i, name := range r.names {
		if column, ok := r.variables[name]; ok && !r.leftOut(i, row, column) {
			if values[name], err = r.variableText(i, row, column); err != nil {
				return err
			}
		}
	}
	m.X, err = r.domain.point(func(name string) (string, bool) {
		text, ok := values[name]
		return text, ok
	})
	if err != nil {
		return fmt.Errorf("%s: %w", m.Source, err)
	}
	return nil
}

// leftOut reports whether the input i is a conditional variable whose cell holds no value.
func (r *sheetReader) leftOut(i, row, column int) bool {
	declared := r.Definition.Variables
	return i < len(declared) && declared[i].When != "" && r.sheet.Missing(row, column) && declared[i].index(r.sheet.Cell(row, column)) < 0
}

// blankOutputs names those of which a row has no cell filled.
func (r *sheetReader) blankOutputs(row int) (names []string) {
	filled := func(column int) bool { return column != table.Absent && !r.sheet.Missing(row, column) }
	for i, name := range r.Definition.OutputNames() {
		if !filled(r.outputs[i]) && !slices.ContainsFunc(r.residuals[i], filled) {
			names = append(names, name)
		}
	}
	return names
}

func (r *sheetReader) readOutputs(row int, outstanding []string) (outputs []float64, residuals [][]float64, err error) {
	outputs, counts := make([]float64, len(r.outputs)), r.Definition.residualCounts()
	if counts != nil {
		residuals = make([][]float64, len(counts))
	}
	for i, name := range r.Definition.OutputNames() {
		switch {
		case slices.Contains(outstanding, name):
		case r.outputs[i] == table.Absent && r.residuals[i] == nil:
			_, err = r.sheet.Column(name)
		case r.Definition.residualsOf(i) > 0:
			residuals[i], outputs[i], err = r.readResiduals(row, i)
		default:
			if err = r.checkFilled(row, r.outputs[i]); err == nil {
				outputs[i], err = r.number(name, row, r.outputs[i])
			}
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return outputs, residuals, nil
}

func (r *sheetReader) checkFilled(row, column int) error {
	if r.sheet.Missing(row, column) {
		return r.sheet.Errorf(row, column, `the cell is blank or NA; fill it, write "failed", or delete the row`)
	}
	return nil
}

func (r *sheetReader) number(name string, row, column int) (float64, error) {
	if r.numbers[name] == nil {
		r.numbers[name] = r.sheet.NumberReader(column)
	}
	return r.numbers[name].Read(row)
}

// variableText returns the value of the input i, with a number in plain notation and
// a category spelt as the study spells it.
func (r *sheetReader) variableText(i, row, column int) (string, error) {
	cell, name := r.sheet.Cell(row, column), r.names[i]
	if designs, ok := r.domain.(*rows); ok {
		if !designs.isNumeric(name) {
			return cell, nil
		}
	} else if v := r.Definition.Variables[i]; v.Kind == problems.Categorical && !v.Ordered {
		if stored := storedText(r.sheet, row, column); slices.Contains(v.Values, stored) {
			return stored, nil
		}
		return respell(cell, v.Values), nil
	}
	number, err := r.number(name, row, column)
	if math.IsNaN(number) {
		return cell, err
	}
	return formatNumber(number), err
}

// respell returns the one category that cell means, in whatever letter case or with
// the apostrophe that guards text from a spreadsheet, and else cell.
func respell(cell string, categories []string) string {
	matches := list.Filter(categories, func(category string) bool { return strings.EqualFold(category, cell) || "'"+category == cell })
	if len(matches) == 1 {
		return matches[0]
	}
	return cell
}

func formatNumber(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

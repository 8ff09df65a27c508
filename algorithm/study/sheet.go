package study

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/table"
)

// Measurements reads a table with a column for each variable and output. Other
// columns are left out, and so are rows whose outputs are all blank. An output that
// says "failed" or NaN makes a failure, whose cause a column "error" may give.
// A column "id" gives each row's HintID, and may stand in for the variables.
func (d *Definition) Measurements(sheet *table.Sheet) ([]Measurement, error) {
	h, err := newHistory(d)
	if err != nil {
		return nil, err
	}
	return h.readRows(sheet)
}

func (h *History) readRows(sheet *table.Sheet) ([]Measurement, error) {
	ids := h.hintIDs(sheet)
	values, err := h.variableColumns(sheet)
	if err != nil && (len(ids) == 0 || h.namesVariable(sheet)) {
		return nil, InputError{err}
	}
	names := h.Definition.OutputNames()
	columns, outputs := make([]int, len(names)), make([][]float64, len(names))
	for i, name := range names {
		if columns[i], err = sheet.Column(name); err == nil {
			outputs[i], err = outputColumn(sheet, columns[i])
		}
		if err != nil {
			return nil, InputError{err}
		}
	}
	causes, noCauses := sheet.Column(h.ownColumn("error"))

	var measurements []Measurement
	for row := range sheet.Len() {
		m := Measurement{Source: fmt.Sprintf("row %d (line %d)", row+1, sheet.Line(row)), HintID: ids[row]}
		blank, filled := -1, false
		for i, column := range columns {
			m.Outputs = append(m.Outputs, outputs[i][row])
			if sheet.Cell(row, column) == "" {
				blank = column
			} else if filled = true; math.IsNaN(outputs[i][row]) {
				m.Error = "failed"
			}
		}
		if noCauses == nil && (m.Error != "" || !filled) {
			m.Error = cmp.Or(sheet.Cell(row, causes), m.Error)
		}
		if m.Error == "" && !filled {
			continue
		}
		if m.Error == "" && blank >= 0 {
			return nil, InputError{sheet.Errorf(row, blank, `the cell is blank; fill it, write "failed", or delete the row`)}
		}
		value := func(name string) (string, bool) {
			if values[name] == nil {
				return "", false
			}
			return values[name][row], true
		}
		hasValue := func(name string) bool { return values[name] != nil && values[name][row] != "" }
		if m.HintID == 0 || slices.ContainsFunc(h.names, hasValue) {
			if m.X, err = h.domain.point(value); err != nil {
				return nil, inputErrorf("%s: %w", m.Source, err)
			}
		}
		measurements = append(measurements, m)
	}
	return measurements, nil
}

// hintIDs returns the positive whole numbers of the column "id", by row.
func (h *History) hintIDs(sheet *table.Sheet) map[int]int {
	column, err := sheet.Column(h.ownColumn("id"))
	if err != nil {
		return nil
	}
	ids := map[int]int{}
	for row := range sheet.Len() {
		if id := asNumber(sheet.Cell(row, column)); id >= 1 && id <= math.MaxInt32 && id == math.Trunc(id) {
			ids[row] = int(id)
		}
	}
	return ids
}

func (h *History) namesVariable(sheet *table.Sheet) bool {
	return slices.ContainsFunc(h.names, func(name string) bool {
		_, err := sheet.Column(name)
		return err == nil
	})
}

var notFinite = regexp.MustCompile(`(?i)^[+-]?(nan|inf|infinity)$`)

// outputColumn reads numbers as the sheet does, but takes NaN and infinity for failures.
func outputColumn(sheet *table.Sheet, column int) ([]float64, error) {
	values, err := sheet.Numbers(column)
	if err == nil {
		return values, nil
	}
	mended, err := table.NewSheet(func(yield func(table.Record, error) bool) {
		more := yield(table.Record{Cells: sheet.Names}, nil)
		for row := 0; more && row < sheet.Len(); row++ {
			cells := slices.Clone(sheet.Row(row))
			cells[column] = notFinite.ReplaceAllString(cells[column], "failed")
			more = yield(table.Record{Line: sheet.Line(row), Cells: cells}, nil)
		}
	}, table.Format{})
	if err != nil {
		return nil, err
	}
	if mended.Len() != sheet.Len() {
		return sheet.Numbers(column)
	}
	return mended.Numbers(column)
}

// variableColumns returns each input's cells, with numbers in plain notation and
// categories spelt as the study spells them.
func (h *History) variableColumns(sheet *table.Sheet) (map[string][]string, error) {
	values := map[string][]string{}
	designs, isTable := h.domain.(*rows)
	for i, name := range h.names {
		column, err := sheet.Column(name)
		if err != nil && isTable {
			continue
		}
		if err != nil {
			return nil, err
		}
		var categories []string
		numeric := isTable && designs.isNumeric(name)
		if !isTable {
			v := h.Definition.Variables[i]
			categories, numeric = v.Values, v.Kind != problems.Categorical || v.Ordered
		}
		if values[name], err = plainCells(sheet, column, numeric, categories); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func plainCells(sheet *table.Sheet, column int, numeric bool, categories []string) ([]string, error) {
	cells := make([]string, sheet.Len())
	for row := range cells {
		cells[row] = respell(sheet.Cell(row, column), categories)
	}
	if !numeric {
		return cells, nil
	}
	numbers, err := sheet.Numbers(column)
	for row, number := range numbers {
		if !math.IsNaN(number) {
			cells[row] = formatNumber(number)
		}
	}
	return cells, err
}

// respell returns the one category that cell means, in whatever letter case or with
// the apostrophe that guards text from a spreadsheet, and else cell.
func respell(cell string, categories []string) string {
	matches := slices.DeleteFunc(slices.Clone(categories), func(category string) bool {
		return !strings.EqualFold(category, cell) && "'"+category != cell
	})
	if len(matches) == 1 {
		return matches[0]
	}
	return cell
}

func formatNumber(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

// ownColumn names a column of the export so that it differs from the user's names.
func (h *History) ownColumn(name string) string {
	return unusedName(name, slices.Concat(h.names, h.Definition.OutputNames()))
}

// State is one word for how an evaluation turned out: "ok", "infeasible", "failed"
// or "outside".
func (h *History) State(e Evaluation) string {
	switch {
	case e.Failed():
		return "failed"
	case e.X == nil:
		return "outside"
	case !h.Feasible(e):
		return "infeasible"
	}
	return "ok"
}

// WriteCSV writes every evaluation at full precision, in a form that is safe to open
// in a spreadsheet and that Measurements reads back.
func (h *History) WriteCSV(w io.Writer) error {
	outputs := h.Definition.OutputNames()
	header := slices.Concat([]string{h.ownColumn("id")}, h.names, outputs)
	for _, name := range []string{"status", "error", "seconds", "time"} {
		header = append(header, h.ownColumn(name))
	}
	lines := [][]string{header}
	for _, e := range h.Evaluations {
		line := make([]string, 1+len(h.names), len(header))
		line[0] = strconv.Itoa(e.ID)
		for _, input := range e.Variables {
			line[1+slices.Index(h.names, input.Name)] = input.Text()
		}
		for _, value := range e.Outputs {
			line = append(line, formatNumber(value))
		}
		if e.Failed() {
			line = append(line, slices.Repeat([]string{"failed"}, len(outputs))...)
		}
		lines = append(lines, append(line, h.State(e), e.Cause(), formatNumber(e.Seconds), e.Time.Format(time.RFC3339Nano)))
	}
	return table.WriteCSV(w, lines)
}

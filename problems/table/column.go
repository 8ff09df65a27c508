package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
)

// The units of a workbook's cells that are stored on another scale than they show.
const (
	Fractions = "fractions"
	Days      = "days"
)

var (
	errNotNumber  = errors.New("is not a number")
	errUncomputed = errors.New("has no stored result; open the workbook in Excel, or in LibreOffice and press Ctrl+Shift+F9, and save it")
)

// Numbers reads a whole column as a [NumberReader] does.
func (s *Sheet) Numbers(column int) ([]float64, error) {
	return s.NumberReader(column).readAll()
}

func (r *NumberReader) readAll() ([]float64, error) {
	values := make([]float64, r.sheet.Len())
	for row := range values {
		var err error
		if values[row], err = r.Read(row); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// A NumberReader reads cells of one column. Decimal commas, thousands marks and a
// unit shared by all the cells are understood. A cell such as 1,234 is read as the
// other cells of the table suggest, and is an error if they do not.
type NumberReader struct {
	sheet       *Sheet
	column      int
	mark        marks // what the dot or comma in 1.234 or 1,234 means, if that is known
	plain       bool  // a dot is always decimal
	percentages bool  // the column has cells of that kind
	started     bool
	unit        string
}

// NumberReader returns a reader for a column.
func (s *Sheet) NumberReader(column int) *NumberReader {
	var everywhere marks
	for _, seen := range s.marks {
		everywhere |= seen
	}
	r := &NumberReader{sheet: s, column: column, mark: cmp.Or(s.marks[column], everywhere)}
	r.plain = r.mark == point || r.mark == 0 && !s.dotsMayGroup(column)
	r.percentages = s.findKind(column, Percentage) >= 0
	return r
}

// dotsMayGroup reports whether 1.200 may be 1200, in a table whose cells prove no
// decimal mark. Semicolons are the separator where the comma is decimal. Tabs are
// used everywhere, so there it takes a number without a dot to raise the doubt.
func (s *Sheet) dotsMayGroup(column int) bool {
	isWhole := func(row int) bool { return !strings.Contains(s.Cell(row, column), ".") && s.holdsNumber(row, column) }
	return s.separator == ';' || s.separator == '\t' && s.find(isWhole) >= 0
}

// columnMarks returns the decimal marks that the first text cells of a column prove.
func (s *Sheet) columnMarks(column int) (seen marks) {
	for row, examined := 0, 0; row < s.Len() && examined < 10*headRows; row++ {
		if cell := s.Cell(row, column); strings.ContainsAny(cell, ".,") && s.Value(row, column).Kind == Text {
			examined++
			number, _ := splitUnit(cell)
			if _, _, valid := readings(number); valid != point|comma {
				seen |= valid
			}
		}
	}
	return seen
}

// Unit returns the unit of the cells read so far: as written, or Fractions or Days.
func (r *NumberReader) Unit() string { return r.unit }

// Read returns the number in a row. It is NaN if the cell is [Sheet.Missing] or
// [Sheet.Failed].
func (r *NumberReader) Read(row int) (float64, error) {
	s := r.sheet
	if s.Missing(row, r.column) || s.Failed(row, r.column) {
		return math.NaN(), nil
	}
	cell := s.Cell(row, r.column)
	number, unit, err := r.parse(cell, s.Value(row, r.column))
	if err == nil && r.started && unit != r.unit {
		err = errors.New("has another unit than the cells above it; write and format the whole column in one unit")
	}
	if err != nil {
		return 0, s.Errorf(row, r.column, "%.40q %w", cell, err)
	}
	r.started, r.unit = true, unit
	return number, nil
}

func (r *NumberReader) parse(cell string, value Value) (number float64, unit string, err error) {
	switch value.Kind {
	case Text:
		return r.parseText(cell)
	case Date:
		return 0, "", errors.New("is a date where a number belongs")
	case Uncomputed:
		return 0, "", errUncomputed
	case Duration:
		return value.Stored, Days, nil
	}
	// Among percentages, a bare 0.85 is one too, but a bare 85 is on another scale.
	if value.Kind == Percentage || r.percentages && math.Abs(value.Stored) <= 1 {
		unit = Fractions
	}
	return value.Stored, unit, nil
}

func (r *NumberReader) parseText(cell string) (number float64, unit string, err error) {
	if r.plain {
		if number, ok := decimal(cell); ok {
			return number, "", nil
		}
	}
	digits, unit := splitUnit(cell)
	byPoint, byComma, valid := readings(digits)
	hasComma := strings.Contains(digits, ",")
	switch {
	case valid == 0:
		return 0, "", errNotNumber
	case valid == comma:
		return byComma, unit, nil
	case valid == point, byPoint == byComma, r.mark == point, r.plain && !hasComma:
		return byPoint, unit, nil
	case r.mark == comma && hasComma:
		return byComma, unit, nil
	}
	return 0, "", fmt.Errorf("may mean %v or %v; write it without a thousands mark, or with a fourth decimal", byPoint, byComma)
}

// anyUnit returns the number in a row whatever its unit, or NaN if it has none.
func (r *NumberReader) anyUnit(row int) float64 {
	number, _, err := r.parse(r.sheet.Cell(row, r.column), r.sheet.Value(row, r.column))
	if err != nil {
		return math.NaN()
	}
	return number
}

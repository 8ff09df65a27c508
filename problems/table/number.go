package table

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// marks is a set of decimal marks.
type marks uint8

const (
	point marks = 1 << iota
	comma
)

var (
	errNotNumber = errors.New("is not a number")

	groupedByComma = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}([, ']\d{3})+(\.\d*)?$`)
	groupedByPoint = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}([. ']\d{3})+(,\d*)?$`)
	// A unit must stand apart from its number, or labels such as 2a would be numbers.
	withUnit = regexp.MustCompile(`^(\p{Sc}?) ?([+-]?[\d.,]+(?:[eE][+-]?\d+)?)( ?[%°\p{Sc}]\pL?| \pL\S*)?$`)

	dropCommas = strings.NewReplacer(",", "", " ", "", "'", "")
	dropPoints = strings.NewReplacer(".", "", " ", "", "'", "", ",", ".")
)

// decimal parses a finite number in Go's own notation.
func decimal(text string) (float64, bool) {
	if text == "" || text[0] > '9' { // spares ParseFloat's allocation on words
		return 0, false
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil && !math.IsInf(value, 0) && strings.IndexByte(text, '_') < 0
}

// readings returns the value of a text with a decimal point and with a decimal
// comma, and which of the two make sense.
func readings(text string) (byPoint, byComma float64, valid marks) {
	if !strings.ContainsAny(text, "0123456789") {
		return 0, 0, 0
	}
	pointText, commaText := text, strings.Replace(text, ",", ".", 1)
	if strings.Contains(text, ".") {
		commaText = ""
	}
	if mayBeGrouped(text) {
		if groupedByComma.MatchString(text) {
			pointText = dropCommas.Replace(text)
		}
		if groupedByPoint.MatchString(text) {
			commaText = dropPoints.Replace(text)
		}
	}
	var ok bool
	if !strings.Contains(pointText, ",") {
		if byPoint, ok = decimal(pointText); ok {
			valid |= point
		}
	}
	if byComma, ok = decimal(commaText); ok {
		valid |= comma
	}
	return byPoint, byComma, valid
}

// mayBeGrouped is a quick test that exactly three characters follow the first mark.
func mayBeGrouped(text string) bool {
	const groupMarks = ".,' "
	i := strings.IndexAny(text, groupMarks) + 4
	return i > 4 && (i == len(text) || i < len(text) && strings.IndexByte(groupMarks, text[i]) >= 0)
}

func isNumber(text string) bool {
	_, _, valid := readings(text)
	return valid != 0
}

// splitUnit separates a number from its unit or currency, if it has one.
func splitUnit(text string) (number, unit string) {
	if strings.Trim(text, "0123456789+-.,") == "" {
		return text, ""
	}
	text = strings.ReplaceAll(norm.NFKC.String(text), "−", "-")
	if parts := withUnit.FindStringSubmatch(text); parts != nil {
		return parts[2], parts[1] + strings.TrimSpace(parts[3])
	}
	return text, ""
}

// columnMarks returns the decimal marks that the first cells of a column prove.
func (s *Sheet) columnMarks(column int) (seen marks) {
	for row, examined := 0, 0; row < s.Len() && examined < 10*headRows; row++ {
		if cell := s.Cell(row, column); strings.ContainsAny(cell, ".,") {
			examined++
			number, _ := splitUnit(cell)
			if _, _, valid := readings(number); valid != point|comma {
				seen |= valid
			}
		}
	}
	return seen
}

// numberReader reads the cells of one column, which share a unit.
type numberReader struct {
	mark    marks // what the dot or comma in 1.234 or 1,234 means, if that is known
	plain   bool  // a dot is always decimal
	started bool
	unit    string
}

func (s *Sheet) numberReader(column int) *numberReader {
	if s.marks == 0 {
		return &numberReader{plain: true}
	}
	own := s.columnMarks(column)
	if own == 0 {
		return &numberReader{mark: s.marks, plain: s.marks&comma == 0}
	}
	return &numberReader{mark: own, plain: own&comma == 0}
}

func (r *numberReader) read(cell string) (float64, error) {
	if r.plain && r.unit == "" {
		if value, ok := decimal(cell); ok {
			r.started = true
			return value, nil
		}
	}
	number, unit := splitUnit(cell)
	byPoint, byComma, valid := readings(number)
	switch {
	case valid == 0:
		return 0, fmt.Errorf("%.40q %w", cell, errNotNumber)
	case r.started && unit != r.unit:
		return 0, fmt.Errorf("%.40q has another unit than the cells above it; write the whole column in one unit", cell)
	}
	r.started, r.unit = true, unit
	hasComma := strings.Contains(number, ",")
	switch {
	case valid == comma:
		return byComma, nil
	case valid == point, byPoint == byComma, r.mark == point, r.plain && !hasComma:
		return byPoint, nil
	case r.mark == comma && hasComma:
		return byComma, nil
	}
	return 0, fmt.Errorf("%q may mean %v or %v; write it without a thousands mark, or with a fourth decimal", cell, byPoint, byComma)
}

// saysFailed reports whether a cell records a measurement that gave no value.
func saysFailed(cell string) bool { return strings.EqualFold(cell, "failed") }

// Numbers reads a column of numbers. A blank cell, or one that says "failed",
// gives NaN; [Sheet.Failed] tells them apart. Decimal commas, thousands marks and a
// unit shared by the whole column are understood. A cell such as 1,234 is read
// as the other cells of the table suggest, and is an error if they do not.
func (s *Sheet) Numbers(column int) ([]float64, error) {
	reader := s.numberReader(column)
	values := make([]float64, s.Len())
	for row := range values {
		cell := s.Cell(row, column)
		if cell == "" || saysFailed(cell) {
			values[row] = math.NaN()
			continue
		}
		var err error
		if values[row], err = reader.read(cell); err != nil {
			return nil, s.Errorf(row, column, "%w", err)
		}
	}
	return values, nil
}

// Failed reports whether a cell says "failed", in any letter case.
func (s *Sheet) Failed(row, column int) bool { return saysFailed(s.Cell(row, column)) }

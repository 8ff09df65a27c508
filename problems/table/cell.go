package table

import (
	"regexp"
	"strings"
)

// Kind is the type that a workbook gives a cell. In CSV every cell is Text.
type Kind uint8

// The kinds of cell.
const (
	Text       Kind = iota
	Number          // never ambiguous, whatever marks the text cells use
	Percentage      // stored as a fraction: 91 % is 0.91
	Duration        // or a time of day, stored in days
	Boolean         // stored as 1 or 0
	Date            // stored in days
	Uncomputed      // a formula without a stored result
)

// A Value is what a workbook knows of a cell beyond its text.
type Value struct {
	Kind   Kind
	Stored float64
}

// Value returns the type of a cell, and the number that is stored for it.
func (s *Sheet) Value(row, column int) Value {
	if i := int(s.first[row]) + column; column < s.width(row) && i < len(s.values) {
		return s.values[i]
	}
	return Value{}
}

// Dates returns a column in days, or nil if it holds anything but a workbook's dates.
func (s *Sheet) Dates(column int) []float64 {
	return s.convert(func(row int) (float64, bool) {
		value := s.Value(row, column)
		return value.Stored, value.Kind == Date
	})
}

// convert returns a number for each row, or nil if one has none.
func (s *Sheet) convert(number func(row int) (float64, bool)) (values []float64) {
	for row := range s.Len() {
		value, ok := number(row)
		if !ok {
			return nil
		}
		values = append(values, value)
	}
	return values
}

// find returns the first row that meets a condition, or −1.
func (s *Sheet) find(meets func(row int) bool) int {
	for row := range s.Len() {
		if meets(row) {
			return row
		}
	}
	return -1
}

// findKind returns the first row with a cell of a workbook's kind in the column, or −1.
func (s *Sheet) findKind(column int, kind Kind) int {
	if s.values == nil {
		return -1
	}
	return s.find(func(row int) bool { return s.Value(row, column).Kind == kind })
}

// Missing reports whether a cell is blank, or says so as R, Excel or pandas does.
// Na is sodium.
func (s *Sheet) Missing(row, column int) bool {
	switch s.Cell(row, column) {
	case "", "NA", "na", "<NA>", "N/A", "N/a", "n/a", "#N/A":
		return true
	}
	return false
}

// Failed reports whether a cell says "failed", in any letter case.
func (s *Sheet) Failed(row, column int) bool { return saysFailed(s.Cell(row, column)) }

var nanOrInfinity = regexp.MustCompile(`(?i)^[+-]?(nan|inf|infinity)$`)

func (s *Sheet) notFinite(row, column int) bool {
	return nanOrInfinity.MatchString(s.Cell(row, column))
}

func saysFailed(cell string) bool { return strings.EqualFold(cell, "failed") }

// holdsNumber reports whether a cell is a number, with or without a unit, or is
// stored as one.
func (s *Sheet) holdsNumber(row, column int) bool {
	number, _ := splitUnit(s.Cell(row, column))
	return s.Value(row, column).Kind != Text || isNumber(number)
}

// isQuantity is as holdsNumber, but false for a date.
func (s *Sheet) isQuantity(row, column int) bool {
	return s.holdsNumber(row, column) && s.Value(row, column).Kind != Date
}

// tally counts a column's numbers, other texts, and cells that are missing or failed,
// in a sample of the rows from one up to another.
func (s *Sheet) tally(column, from, to int) (numbers, texts, gaps int) {
	for row := from; row < to; row += 1 + (to-from)/(10*headRows) {
		switch {
		case s.holdsNumber(row, column):
			numbers++
		case s.Missing(row, column), s.Failed(row, column):
			gaps++
		default:
			texts++
		}
	}
	return numbers, texts, gaps
}

// occurs reports whether a column holds a text in the rows from one up to another.
func (s *Sheet) occurs(text string, column, from, to int) bool {
	for row := from; row < to; row++ {
		if strings.EqualFold(s.Cell(row, column), text) {
			return true
		}
	}
	return false
}

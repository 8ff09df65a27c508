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
func (s *Sheet) Dates(column int) (days []float64) {
	for row := range s.Len() {
		value := s.Value(row, column)
		if value.Kind != Date {
			return nil
		}
		days = append(days, value.Stored)
	}
	return days
}

// notAvailable matches the marks of R, Excel and pandas for a missing value.
var notAvailable = regexp.MustCompile(`^(?i:[#<]?n/?a>?)$`)

// Missing reports whether a cell is blank, or says NA or #N/A.
func (s *Sheet) Missing(row, column int) bool {
	cell := s.Cell(row, column)
	return cell == "" || strings.IndexByte("nN#<", cell[0]) >= 0 && notAvailable.MatchString(cell)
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
	if kind := s.Value(row, column).Kind; kind != Text {
		return true
	}
	number, _ := splitUnit(s.Cell(row, column))
	return isNumber(number)
}

// isQuantity is as holdsNumber, but false for a date.
func (s *Sheet) isQuantity(row, column int) bool {
	return s.holdsNumber(row, column) && s.Value(row, column).Kind != Date
}

// tally counts a column's numbers and other texts, among cells from all over the
// rows from one up to another. Cells that are missing or failed are neither.
func (s *Sheet) tally(column, from, to int) (numbers, texts int) {
	for row := from; row < to; row += 1 + (to-from)/(10*headRows) {
		switch {
		case s.holdsNumber(row, column):
			numbers++
		case !s.Missing(row, column) && !s.Failed(row, column):
			texts++
		}
	}
	return numbers, texts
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

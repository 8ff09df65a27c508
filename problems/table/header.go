package table

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// splitHeader drops the title rows, and turns the header into names.
func (s *Sheet) splitHeader(format Format) error {
	start := 0
	if format.NoHeader {
		for start < s.Len()-1 && s.isTitle(start) {
			start++
		}
	} else {
		start = s.findHeader()
		s.header = s.cells(start, s.width(start))
		start++
	}
	s.first, s.lines = s.first[start:], s.lines[start:]
	if s.Len() == 0 {
		return errors.New("the table has a header but no data rows")
	}
	width := len(s.header)
	for row := range s.Len() {
		if s.header != nil && s.width(row) > width {
			return fmt.Errorf("row %d (line %d) has %d cells but the header has %d; name every column, and quote cells that contain the separator",
				row+1, s.Line(row), s.width(row), width)
		}
		width = max(width, s.width(row))
	}
	s.Names = make([]string, width)
	copy(s.Names, s.header)
	for column, name := range s.Names {
		if name == "" {
			s.Names[column] = strconv.Itoa(column + 1)
		}
	}
	return nil
}

// findHeader returns the first row that is as full as a typical one, or a
// fuller row of words right below it. A header may leave its first cell blank,
// as data frames do above their index.
func (s *Sheet) findHeader() int {
	counts := make([]int, min(s.Len(), headRows))
	for row := range counts {
		counts[row], _ = s.census(row)
	}
	typical := slices.Sorted(slices.Values(counts))[len(counts)/2]
	row := 0
	for counts[row] < typical && (counts[row] < max(2, typical-1) || !s.namesColumns(row)) {
		row++
	}
	for row+2 < len(counts) && counts[row+1] > counts[row] && s.namesColumns(row+1) {
		row++
	}
	return row
}

// namesColumns reports whether a row holds no number, unlike the row below.
// A table of words alone is told from its header by its blank cells.
func (s *Sheet) namesColumns(row int) bool {
	filled, numbers := s.census(row)
	filledBelow, numbersBelow := s.census(row + 1)
	return numbers == 0 && (numbersBelow > 0 || filledBelow < filled) && !slices.ContainsFunc(s.cells(row, s.width(row)), saysFailed)
}

// isTitle reports whether a row is a lone text above a wider table.
func (s *Sheet) isTitle(row int) bool {
	filled, numbers := s.census(row)
	return filled == 1 && numbers == 0 && s.width(s.Len()-1) > 1
}

// census counts the cells of a row that are filled, and those that are numbers.
func (s *Sheet) census(row int) (filled, numbers int) {
	for column := range s.width(row) {
		cell := s.Cell(row, column)
		if cell != "" {
			filled++
		}
		if isNumber(cell) {
			numbers++
		}
	}
	return filled, numbers
}

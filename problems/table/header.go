package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// maxUnitRows allows for a row of units and one of types.
const maxUnitRows = 2

// splitHeader turns the header into names, and drops the rows around it.
func (s *Sheet) splitHeader(format Format) error {
	start := 0
	if format.NoHeader {
		for start < s.Len()-1 && s.isTitle(start) {
			start++
		}
	} else {
		start = s.findHeader()
	}
	if start == 1 {
		s.Notes = append(s.Notes, s.skipped(0, "is a title"))
	} else if start > 1 {
		s.Notes = append(s.Notes, notef("lines %d to %d, from %s on, are skipped: they are titles", s.Line(0), s.Line(start-1), s.excerpt(0)))
	}
	room := math.MaxInt
	if !format.NoHeader {
		s.header = s.cells(start, s.width(start))
		if s.values == nil { // in CSV, a cell beyond the header may have spilt over
			room = int(s.cellCounts[start])
		}
		start++
		for last := start + maxUnitRows; start < min(last, s.Len()-1) && s.describesColumns(start); start++ {
			s.Notes = append(s.Notes, s.skipped(start, "gives units or types"))
		}
	}
	s.first, s.lines = s.first[start:], s.lines[start:]
	if s.Len() == 0 {
		return errors.New("the table has a header but no data rows")
	}
	width := len(s.header)
	for row := range s.Len() {
		if s.width(row) > room {
			return fmt.Errorf("row %d (line %d) has %d cells but the header has %d; name every column, that of the row names too, and quote cells that contain the separator",
				row+1, s.Line(row), s.width(row), room)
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

// findHeader returns the first row that is as full as a typical one, or a row of
// words right below it that is fuller or tells repeated names apart. A header may
// leave its first cell blank, as data frames do above their index.
func (s *Sheet) findHeader() int {
	counts := make([]int, min(s.Len(), headRows))
	for row := range counts {
		counts[row], _ = s.census(row)
	}
	typical := slices.Sorted(slices.Values(counts))[len(counts)/2]
	row := 0
	for counts[row] < typical && (counts[row] < max(2, typical-1) || !s.namesColumns(row) && !s.lacksOnlyIndex(row)) {
		row++
	}
	for ; row+2 < len(counts) && s.namesColumns(row+1); row++ {
		fuller := counts[row+1] > counts[row] && !s.lacksOnlyIndex(row)
		finer := counts[row+1] >= counts[row] && s.repeatsName(row) && !s.repeatsName(row+1)
		if !fuller && !finer {
			break
		}
	}
	return row
}

// lacksOnlyIndex reports whether a row has a word above each cell of the next row
// but its first.
func (s *Sheet) lacksOnlyIndex(row int) bool {
	filled, numbers := s.census(row)
	var bare []bool
	for column := range s.width(row + 1) {
		if s.Cell(row+1, column) != "" {
			bare = append(bare, s.Cell(row, column) == "")
		}
	}
	return filled > 1 && numbers == 0 && bare[0] && !slices.Contains(bare[1:], true)
}

// repeatsName reports whether neighbouring cells are equal, as a group's name is.
func (s *Sheet) repeatsName(row int) bool {
	for column := 1; column < s.width(row); column++ {
		if cell := s.Cell(row, column); cell != "" && cell == s.Cell(row, column-1) {
			return true
		}
	}
	return false
}

// describesColumns reports whether a row holds units or types: words that their
// columns never repeat, above numbers. One such word beside a label may as well be
// a design with a slip in it, and is left to cause an error.
func (s *Sheet) describesColumns(row int) bool {
	aboveNumbers, aboveText := 0, 0
	for column := range s.width(row) {
		cell := s.Cell(row, column)
		if s.Missing(row, column) || column < len(s.header) && cell == s.header[column] {
			continue
		}
		if s.holdsNumber(row, column) || saysFailed(cell) || s.notFinite(row, column) || s.occurs(cell, column, row+maxUnitRows, s.Len()) {
			return false
		}
		// The next row may describe the columns too.
		if numbers, texts, _ := s.tally(column, min(row+maxUnitRows, s.Len()-1), s.Len()); numbers > texts {
			aboveNumbers++
		} else if texts > 0 {
			aboveText++
		}
	}
	return aboveNumbers > 1 || aboveNumbers == 1 && aboveText == 0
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
		if isNumber(cell) || s.Value(row, column).Kind != Text {
			numbers++
		}
	}
	return filled, numbers
}

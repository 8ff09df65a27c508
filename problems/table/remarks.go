package table

import (
	"fmt"
	"slices"
)

// looksLikeRemarks reports whether a column holds text or dates in only some rows:
// in fewer than half, or another in each. R writes NA for the gaps, but that may be
// a category too, so among NA no text may occur twice.
func (s *Sheet) looksLikeRemarks(column int) bool {
	filled, blank := s.filledRows(column)
	if len(filled) == 0 || len(filled) == s.Len() {
		return false
	}
	texts, numbers := map[string]bool{}, 0
	for _, row := range filled {
		texts[s.Cell(row, column)] = true
		if s.HoldsNumber(row, column) && s.Value(row, column).Kind != Date {
			numbers++
		}
	}
	sparse, distinct := 2*len(filled) < s.Len(), len(texts) == len(filled)
	return 2*numbers < len(filled) && (sparse && distinct || blank && (sparse || isLabel(len(texts), len(filled))))
}

// filledRows returns the rows in which a column is not missing, and whether one of
// the others is blank.
func (s *Sheet) filledRows(column int) (rows []int, blank bool) {
	for row := range s.Len() {
		if !s.Missing(row, column) {
			rows = append(rows, row)
		}
		blank = blank || s.Cell(row, column) == ""
	}
	return rows, blank
}

// settleRemarks leaves out the columns that look like remarks. One that mostly
// tells equal designs apart may be a setting, such as an additive, and is not.
func (t *Table) settleRemarks(columns []int) error {
	if columns == nil {
		return nil
	}
	designs, copies := make([]string, t.Len()), map[string]int{}
	for row := range designs {
		var key []byte
		for _, feature := range t.Features {
			key = fmt.Append(key, feature.Values[row], ",")
		}
		designs[row] = string(key)
		copies[designs[row]]++
	}
	for _, column := range columns {
		filled, blank := t.Sheet.filledRows(column)
		twins := slices.DeleteFunc(slices.Clone(filled), func(row int) bool { return copies[designs[row]] == 1 })
		if 2*len(twins) <= len(filled) {
			t.note(column, "is left out: it holds remarks on some rows", TextOption)
			if !blank {
				t.Marks = append(t.Marks, column)
			}
			continue
		}
		feature, _, err := t.Sheet.feature(column, forced)
		if err != nil {
			return err
		}
		t.Features = append(t.Features, feature)
	}
	return nil
}

package table

import (
	"fmt"
	"slices"
	"sync"

	"github.com/sapeo-go/sapeo/internal/list"
)

// gaps describes a column that has something in only some rows.
type gaps struct {
	column   int
	filled   []int // the rows
	blank    bool  // the other rows are blank, rather than NA as R writes them
	distinct bool  // hardly a text occurs twice
}

// findGaps reports whether a column holds text or dates in only some rows, as
// remarks do. NA may be a category, and so is a gap only if most rows have it.
func (s *Sheet) findGaps(column int) (g gaps, ok bool) {
	missing := 0
	for row := range s.Len() {
		if s.Missing(row, column) {
			missing++
			g.blank = g.blank || s.Cell(row, column) == ""
		}
	}
	if missing == s.Len() || !g.blank && 2*missing <= s.Len() {
		return g, false
	}
	texts, numbers := map[string]bool{}, 0
	for row := range s.Len() {
		if s.Missing(row, column) {
			continue
		}
		g.filled = append(g.filled, row)
		texts[s.Cell(row, column)] = true
		if s.isQuantity(row, column) {
			numbers++
		}
	}
	g.column, g.distinct = column, len(texts) == len(g.filled) || isLabel(len(texts), len(g.filled))
	return g, 2*numbers < len(g.filled)
}

// settleGaps leaves out the columns of remarks. They follow the outputs, which follow
// the features, or they are blank or else say something new. Any other column may be
// a setting, such as an additive, and is read as a feature.
func (t *Table) settleGaps(columns []gaps, outputs []int) error {
	s, lastFeature := t.Sheet, -1
	for _, feature := range t.Features {
		lastFeature = max(lastFeature, feature.Column)
	}
	twins := sync.OnceValue(t.twins)
	for _, g := range columns {
		trailing := slices.ContainsFunc(outputs, func(output int) bool {
			goesWith := s.find(func(row int) bool { return s.Missing(row, g.column) != s.Missing(row, output) }) < 0
			return lastFeature < output && output < g.column && (2*len(g.filled) < t.Len() || g.distinct || goesWith)
		})
		trailing = trailing && (g.blank || lastFeature >= 0)      // or it is all that describes the designs
		headsGroups := g.filled[0] == 0 && g.column < lastFeature // as merged cells do in CSV
		if trailing && g.distinct || (trailing || g.blank && g.distinct && !headsGroups) && !g.tellsApart(twins()) {
			t.note(g.column, "is left out: it holds remarks on some rows", TextOption)
			if !g.blank {
				t.Marks = append(t.Marks, g.column)
			}
			continue
		}
		feature, err := s.feature(g.column, forced)
		if err != nil {
			return err
		}
		t.Features = append(t.Features, feature)
	}
	return nil
}

// tellsApart reports whether the column mostly marks rows that are otherwise equal.
func (g gaps) tellsApart(twins []bool) bool {
	return 2*len(list.Filter(g.filled, func(row int) bool { return twins[row] })) > len(g.filled)
}

// twins says of each row whether another has the same features.
func (t *Table) twins() []bool {
	twins, firstRow := make([]bool, t.Len()), map[string]int{}
	var key []byte
	for row := range twins {
		key = key[:0]
		for _, feature := range t.Features {
			key = fmt.Append(key, feature.Values[row], ",")
		}
		if first, seen := firstRow[string(key)]; seen {
			twins[first], twins[row] = true, true
		} else {
			firstRow[string(key)] = row
		}
	}
	return twins
}

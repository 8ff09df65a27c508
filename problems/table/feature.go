package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// MaxLevels is the most distinct values that a text feature may have.
const MaxLevels = 100

// A Feature is a column that describes the designs.
type Feature struct {
	Name   string
	Column int
	// Values holds one number per row. For text it is an index into Levels.
	Values []float64
	// Levels lists the distinct texts in order of appearance; nil for numbers.
	Levels []string
}

var booleans = map[string]float64{"false": 0, "no": 0, "off": 0, "true": 1, "yes": 1, "on": 1}

func (t *Table) readFeatures(columns []int, assigned []role) error {
	var spare []Feature // used only if there is no other
	var patchy []gaps
	for _, column := range columns {
		s, r := t.Sheet, assigned[column]
		if row := s.findKind(column, Uncomputed); row >= 0 {
			return withOptions(s.Errorf(row, column, "%.40q %w", s.Cell(row, column), errUncomputed), IgnoreOption)
		}
		if first := s.Cell(0, column); s.find(func(row int) bool { return s.Cell(row, column) != first }) < 0 {
			t.leaveOutConstant(column)
			continue
		}
		if g, ok := s.findGaps(column); ok && r == automatic {
			patchy = append(patchy, g)
			continue
		}
		feature, err := s.feature(column, r)
		switch {
		case r == automatic && isLabel(len(feature.Levels), t.Len()):
			t.note(column, "is left out: it is a label, with another text in (nearly) every row")
		case err != nil:
			return err
		case r == automatic && feature.Levels == nil && (t.countsRows(feature) || t.stampsRows(feature)):
			spare = append(spare, feature)
		default:
			t.Features = append(t.Features, feature)
		}
	}
	// Of the columns with gaps, only one that spells them NA can become a feature.
	t.settleSpare(spare, len(t.Features) == 0 && !slices.ContainsFunc(patchy, func(g gaps) bool { return !g.blank }))
	if err := t.settleGaps(patchy, outputColumns(assigned)); err != nil {
		return err
	}
	if len(t.Features) == 0 && t.Len() > 1 {
		return t.errNoFeatures()
	}
	slices.SortStableFunc(t.Features, func(a, b Feature) int { return cmp.Compare(nameKey(a.Name), nameKey(b.Name)) })
	return nil
}

func (t *Table) leaveOutConstant(column int) {
	if t.Sheet.Cell(0, column) == "" {
		t.note(column, "is left out: it is empty")
		return
	}
	t.note(column, "is left out: it is constant")
	t.Marks = append(t.Marks, column)
}

func (t *Table) settleSpare(spare []Feature, needed bool) {
	for _, feature := range spare {
		what := "a row number"
		if t.Sheet.Value(0, feature.Column).Kind == Date {
			what = "the date of each row"
		}
		if needed {
			t.Features = append(t.Features, feature)
			t.note(feature.Column, "looks like "+what+", but is used as a feature because there is no other")
		} else {
			t.note(feature.Column, "is left out: it looks like "+what, FeatureOption)
		}
	}
}

func (t *Table) errNoFeatures() error {
	err := errors.New("no column describes the designs")
	for _, note := range t.Notes {
		err = fmt.Errorf("%w; %s", err, note)
	}
	return err
}

func (t *Table) note(column int, what string, options ...Option) {
	t.Notes = append(t.Notes, Note{fmt.Sprintf("column %q %s", t.Sheet.Names[column], what), options})
}

// isLabel reports whether so many distinct values name rows rather than group them.
func isLabel(distinct, rows int) bool { return distinct > 2 && 10*distinct > 9*rows }

func countDistinct(values []float64) int {
	return len(slices.Compact(slices.Sorted(slices.Values(values))))
}

// stampsRows reports whether a column has another date in nearly every row.
func (t *Table) stampsRows(feature Feature) bool {
	stamps := t.Sheet.Value(0, feature.Column).Kind == Date && isLabel(countDistinct(feature.Values), t.Len())
	if stamps {
		t.Marks = append(t.Marks, feature.Column)
	}
	return stamps
}

// countsRows reports whether a column holds distinct whole numbers that are
// consecutive in some order, or rise down the table. Other distinct whole
// numbers may be identifiers too, and get a note.
func (t *Table) countsRows(feature Feature) bool {
	values := feature.Values
	if len(values) < 3 || slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) }) {
		return false
	}
	span := slices.Max(values) - slices.Min(values) + 1
	if span < float64(len(values)) || countDistinct(values) < len(values) {
		return false
	}
	if span == float64(len(values)) || slices.IsSorted(values) {
		return true
	}
	if t.Sheet.Value(0, feature.Column).Kind != Date {
		t.note(feature.Column, "has another whole number in every row, as an identifier has, and is used as a feature", IgnoreOption)
	}
	return false
}

// feature reads a column. Its levels are set even with an error.
func (s *Sheet) feature(column int, r role) (feature Feature, err error) {
	feature = Feature{Name: s.Names[column], Column: column}
	if r != verbatim {
		feature.Values, err = s.ordered(column)
	}
	if feature.Values != nil || err != nil {
		return feature, err
	}
	feature.Values, feature.Levels = s.categories(column)
	if levels := len(feature.Levels); levels > MaxLevels {
		err = withOptions(fmt.Errorf("column %q has %d different texts and the limit is %d; describe them by numbers", feature.Name, levels, MaxLevels), IgnoreOption)
	} else if r != verbatim {
		err = s.checkSpelling(feature)
	}
	return feature, err
}

// ordered returns a column of booleans, dates or numbers, and nil for one of text.
func (s *Sheet) ordered(column int) ([]float64, error) {
	if row := s.find(func(row int) bool { return s.Cell(row, column) == "" }); row >= 0 {
		return nil, withOptions(s.Errorf(row, column, "the cell is blank; fill in the whole column"), IgnoreOption)
	}
	values := s.convert(func(row int) (float64, bool) {
		value, ok := booleans[strings.ToLower(s.Cell(row, column))]
		return value, ok
	})
	if values == nil {
		values = s.Dates(column)
	}
	if numbers, texts, gaps := s.tally(column, 0, s.Len()); values != nil || numbers < texts+gaps {
		return values, nil
	}
	values, err := s.Numbers(column)
	if row := slices.IndexFunc(values, math.IsNaN); row >= 0 {
		err = s.Errorf(row, column, "%q belongs in an objective's cell", s.Cell(row, column))
	}
	if err != nil {
		return nil, withOptions(err, TextOption, IgnoreOption)
	}
	return values, nil
}

func (s *Sheet) categories(column int) (values []float64, levels []string) {
	values = make([]float64, s.Len())
	index := map[string]int{}
	for row := range values {
		text := norm.NFKC.String(s.Cell(row, column))
		level, seen := index[text]
		if !seen {
			level = len(levels)
			index[text] = level
			levels = append(levels, s.Cell(row, column))
		}
		values[row] = float64(level)
	}
	return values, levels
}

// checkSpelling refuses levels that differ only in case or a final period:
// "Steel" and "steel" are one material, but "Co" and "CO" are two.
func (s *Sheet) checkSpelling(feature Feature) error {
	seen := map[string]int{}
	for level, text := range feature.Levels {
		key := strings.TrimSuffix(nameKey(text), ".")
		if other, clash := seen[key]; clash {
			return withOptions(s.Errorf(slices.Index(feature.Values, float64(level)), feature.Column,
				"%.40q is nearly the same as %.40q in row %d; spell them alike unless they differ",
				text, feature.Levels[other], slices.Index(feature.Values, float64(other))+1), TextOption)
		}
		seen[key] = level
	}
	return nil
}

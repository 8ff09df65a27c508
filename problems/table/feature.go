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
	s := t.Sheet
	var spare []Feature // used only if there is no other
	var patchy []gaps
	for _, column := range columns {
		r := assigned[column]
		if err := s.checkComputed(column); err != nil {
			return err
		}
		if g, ok := s.findGaps(column); ok && r == automatic {
			patchy = append(patchy, g)
			continue
		}
		feature, unfit, err := s.feature(column, r)
		switch {
		case err != nil:
			return err
		case unfit != "":
			t.note(column, "is left out: "+unfit)
		case r == automatic && feature.Levels == nil && (t.countsRows(feature) || t.stampsRows(feature)):
			spare = append(spare, feature)
		default:
			t.Features = append(t.Features, feature)
		}
	}
	needed := len(t.Features) == 0
	for _, feature := range spare {
		what := "a row number"
		if s.Value(0, feature.Column).Kind == Date {
			what = "the date of each row"
		}
		if needed {
			t.Features = append(t.Features, feature)
			t.note(feature.Column, "looks like "+what+", but is used as a feature because there is no other")
		} else {
			t.note(feature.Column, "is left out: it looks like "+what, FeatureOption)
		}
	}
	if err := t.settleGaps(patchy, columnsWith(assigned, minimized, maximized, unread)); err != nil {
		return err
	}
	if len(t.Features) == 0 && t.Len() > 1 {
		return t.errNoFeatures()
	}
	slices.SortStableFunc(t.Features, func(a, b Feature) int { return cmp.Compare(nameKey(a.Name), nameKey(b.Name)) })
	return nil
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

func (s *Sheet) checkComputed(column int) error {
	for row := 0; s.values != nil && row < s.Len(); row++ {
		if s.Value(row, column).Kind == Uncomputed {
			return withOptions(s.Errorf(row, column, "%.40q %w", s.Cell(row, column), errUncomputed), IgnoreOption)
		}
	}
	return nil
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

// feature reads a column, or says why it cannot tell designs apart.
func (s *Sheet) feature(column int, r role) (feature Feature, unfit string, err error) {
	feature = Feature{Name: s.Names[column], Column: column}
	if s.isConstant(column) {
		if s.Cell(0, column) == "" {
			return feature, "it is empty", nil
		}
		return feature, "it is constant", nil
	}
	if r != verbatim {
		for row := range s.Len() {
			if s.Cell(row, column) == "" {
				return feature, "", withOptions(s.Errorf(row, column, "the cell is blank; fill in the whole column"), IgnoreOption)
			}
		}
		if feature.Values = s.booleans(column); feature.Values != nil {
			return feature, "", nil
		}
		if feature.Values = s.Dates(column); feature.Values != nil {
			return feature, "", nil
		}
		if s.isMostlyNumbers(column) {
			feature.Values, err = s.completeNumbers(column)
			return feature, "", err
		}
	}
	feature.Values, feature.Levels = s.categories(column)
	switch levels := len(feature.Levels); {
	case r == automatic && isLabel(levels, s.Len()):
		return feature, "it is a label, with another text in (nearly) every row", nil
	case levels > MaxLevels:
		return feature, "", withOptions(fmt.Errorf("column %q has %d different texts and the limit is %d; describe them by numbers", feature.Name, levels, MaxLevels), IgnoreOption)
	case r != verbatim:
		err = s.checkSpelling(feature)
	}
	return feature, "", err
}

func (s *Sheet) isConstant(column int) bool {
	for row := range s.Len() {
		if s.Cell(row, column) != s.Cell(0, column) {
			return false
		}
	}
	return true
}

// booleans returns a column as zeros and ones, or nil if it holds anything else.
func (s *Sheet) booleans(column int) (values []float64) {
	for row := range s.Len() {
		value, ok := booleans[strings.ToLower(s.Cell(row, column))]
		if !ok {
			return nil
		}
		values = append(values, value)
	}
	return values
}

// isMostlyNumbers judges a column by cells from all over it.
func (s *Sheet) isMostlyNumbers(column int) bool {
	balance := 0
	for row := 0; row < s.Len(); row += 1 + s.Len()/(10*headRows) {
		if s.holdsNumber(row, column) {
			balance++
		} else {
			balance--
		}
	}
	return balance >= 0
}

func (s *Sheet) completeNumbers(column int) ([]float64, error) {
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

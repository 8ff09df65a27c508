package table

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// A Limit is one bound on a column. A row that misses it is not feasible.
type Limit struct {
	Name   string
	Column int
	// Relation is ">=", ">", "<=" or "<".
	Relation string
	Bound    float64
	// Values holds one value per row in the table's own units; NaN if there is none.
	Values []float64
	// Known says that the column is a feature, so that its values cost nothing.
	Known bool

	written string // the bound as the user gave it
}

func (l Limit) String() string { return fmt.Sprintf("%q %s %s", l.Name, l.Relation, l.written) }

// Excess returns by how much a row misses the limit: at most 0 if it meets it, and
// NaN if it is not measured.
func (l Limit) Excess(row int) float64 {
	excess := l.Values[row] - l.Bound
	if strings.HasPrefix(l.Relation, ">") {
		excess = -excess
	}
	if excess == 0 && !strings.HasSuffix(l.Relation, "=") {
		return math.SmallestNonzeroFloat64
	}
	return excess
}

// Excesses appends the row's [Limit.Excess] for each limit to dst.
func (t *Table) Excesses(dst []float64, row int) []float64 {
	for _, l := range t.Limits {
		dst = append(dst, l.Excess(row))
	}
	return dst
}

// Infeasible reports whether the row is known to miss a limit.
func (t *Table) Infeasible(row int) bool {
	return slices.ContainsFunc(t.Limits, func(l Limit) bool { return l.Excess(row) > 0 })
}

// condition splits at the last relation, since a column's name may hold one too.
var condition = regexp.MustCompile(`^(.*[^<>=!\s])\s*([<>=]=?)\s*([^<>=\s][^<>=]*)$`)

var plainRelations = strings.NewReplacer("≥", ">=", "≤", "<=")

// parseLimits finds the columns of conditions such as "purity>=95". An equality makes two limits.
func parseLimits(sheet *Sheet, conditions []string) (limits []Limit, err error) {
	for _, text := range conditions {
		parts := condition.FindStringSubmatch(plainRelations.Replace(strings.TrimSpace(text)))
		if parts == nil {
			return nil, fmt.Errorf("%.60q is no limit; write a column, one of >= > <= < == and a number, as in 'purity>=95' with the quotes", text)
		}
		column, err := sheet.Column(parts[1])
		if errors.Is(err, ErrNoColumn) && strings.ContainsAny(parts[1], "<>=") {
			return nil, fmt.Errorf("limit %.60q has more than one relation; give each as a limit of its own", text)
		}
		if err != nil {
			return nil, fmt.Errorf("limit %.60q: %w", text, err)
		}
		relations := []string{parts[2]}
		if strings.HasPrefix(parts[2], "=") {
			relations = []string{">=", "<="}
		}
		for _, relation := range relations {
			limits = append(limits, Limit{Name: sheet.Names[column], Column: column, Relation: relation, written: parts[3]})
		}
	}
	return limits, nil
}

// readLimits reads the limits' values and bounds.
func (t *Table) readLimits() error {
	for i := range t.Limits {
		l := &t.Limits[i]
		if err := l.read(t.Sheet); err != nil {
			return fmt.Errorf("limit %v: %w", l, err)
		}
		for _, other := range t.Limits[:i] {
			if other.Column == l.Column && l.contradicts(other) {
				return fmt.Errorf("no value meets both %v and %v", other, l)
			}
		}
	}
	return nil
}

// contradicts reports whether each of two opposed limits rules out the other's bound.
func (l Limit) contradicts(other Limit) bool {
	l.Values, other.Values = []float64{other.Bound}, []float64{l.Bound}
	return l.Relation[0] != other.Relation[0] && max(l.Excess(0), other.Excess(0)) > 0
}

func (l *Limit) read(s *Sheet) (err error) {
	if truth, ok := booleans[strings.ToLower(l.written)]; ok {
		l.Bound = truth
		l.Values, err = s.truths(l.Column)
		return err
	}
	digits, written := splitUnit(l.written)
	byPoint, byComma, valid := readings(digits)
	switch {
	case valid == 0:
		return fmt.Errorf("%.40q %w; to rule out a category, delete its rows", l.written, errNotNumber)
	case valid == comma:
		l.Bound = byComma
	case valid != point && byPoint != byComma && strings.Contains(digits, ","):
		return fmt.Errorf("%s may mean %v or %v; write one of these", l.written, byPoint, byComma)
	default:
		l.Bound = byPoint
	}
	var unit string
	if l.Values, unit, err = s.output(l.Column); err != nil {
		return err
	}
	isBlank := !slices.ContainsFunc(l.Values, func(v float64) bool { return !math.IsNaN(v) })
	switch {
	case unit == Fractions && written == "%":
		l.Bound, _ = decimal(fmt.Sprintf("%.15g", l.Bound/100)) // as the workbook rounds it
	case unit == Fractions && math.Abs(l.Bound) > 1:
		return fmt.Errorf("the workbook stores the column's percentages as fractions; write %s%% or %.15g", digits, l.Bound/100)
	case written != "" && written != unit && !isBlank:
		return fmt.Errorf("the column's cells do not have the unit %q; write the bound as they are written", written)
	}
	return nil
}

// truths reads a column of yes and no as 1 and 0.
func (s *Sheet) truths(column int) ([]float64, error) {
	values := make([]float64, s.Len())
	for row := range values {
		truth, ok := booleans[strings.ToLower(s.Cell(row, column))]
		switch {
		case ok:
			values[row] = truth
		case s.Missing(row, column) || s.Failed(row, column):
			values[row] = math.NaN()
		default:
			return nil, s.Errorf(row, column, "%.40q is neither yes nor no", s.Cell(row, column))
		}
	}
	return values, nil
}

// keepSettings makes a feature of a limited column that is filled in every row
// while a feasible one still lacks its objectives: it is known before measuring.
// In a complete table nothing tells the two apart.
func (t *Table) keepSettings(assigned []role) {
	isOpen := func(row int) bool {
		return !t.Infeasible(row) && !t.Failed(row) && !slices.ContainsFunc(t.Objectives, func(o Objective) bool { return !math.IsNaN(o.Values[row]) })
	}
	for i, l := range t.Limits {
		isFirst := !slices.ContainsFunc(t.Limits[:i], func(other Limit) bool { return other.Column == l.Column })
		switch {
		case assigned[l.Column] != limited || !isFirst || slices.ContainsFunc(l.Values, math.IsNaN):
		case t.Sheet.find(isOpen) >= 0:
			assigned[l.Column] = forced
		case !slices.ContainsFunc(t.Objectives, func(o Objective) bool { return o.Column < l.Column }):
			t.note(l.Column, "has a limit, so it is taken for a measurement and not for a feature", FeatureOption)
		}
		t.Limits[i].Known = assigned[l.Column] == forced || assigned[l.Column] == verbatim
	}
}

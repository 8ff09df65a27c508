package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Roles says what the columns of a sheet are for. Each entry is a name or a
// number from 1. A column that is not mentioned becomes a feature, unless it
// is empty, constant, a row number, a label or remarks; [Table.Notes] lists those.
type Roles struct {
	Minimize, Maximize []string
	Ignore             []string
	// Require holds limits such as "purity>=95", with one of >=, >, <=, < and ==.
	// The column is measured, unless it is among Features or is filled in every
	// row of an unfinished table.
	Require []string
	// Outputs are measured columns whose values are not read.
	Outputs []string
	// Features are used even if they look like row numbers.
	Features []string
	// Text columns are categories exactly as written, even if they hold numbers.
	Text []string
}

// An Objective is a measured column.
type Objective struct {
	Name     string
	Column   int
	Maximize bool
	// Values holds one value per row in the table's own units; NaN if there is none.
	Values []float64
}

// Sign returns the factor, 1 or −1, that makes smaller values better.
func (o Objective) Sign() float64 {
	if o.Maximize {
		return -1
	}
	return 1
}

// A Table is a set of candidate designs with what has been measured of them.
type Table struct {
	// Sheet holds the designs, without a footer.
	Sheet *Sheet
	// Features are sorted by name, so that moving a column changes nothing.
	Features []Feature
	// Objectives lists the minimised columns, then the maximised ones. It may
	// be empty, if a program does the measuring.
	Objectives []Objective
	// Limits are the bounds that a feasible row meets.
	Limits []Limit
	// Marks lists the columns that belong to a design although a model can learn
	// nothing from them, such as its own date, or a setting that all share.
	Marks []int
	// Notes tells the user which rows and columns were left out or look doubtful.
	Notes []Note

	outcomes []Outcome // nil unless a column tells of errors or states
}

type role int

const (
	automatic role = iota
	minimized
	maximized
	unread
	ignored
	forced
	verbatim
	limited
)

// New interprets the columns of a sheet.
func New(sheet *Sheet, roles Roles) (*Table, error) {
	t := &Table{}
	assigned := make([]role, len(sheet.Names))
	for r, names := range [][]string{minimized: roles.Minimize, maximized: roles.Maximize, unread: roles.Outputs, ignored: roles.Ignore, forced: roles.Features, verbatim: roles.Text} {
		for _, name := range names {
			column, err := sheet.Column(name)
			if err != nil {
				return nil, err
			}
			if assigned[column] != automatic {
				return nil, fmt.Errorf("column %q is named twice; give each column one role", sheet.Names[column])
			}
			assigned[column] = role(r)
			if role(r) == minimized || role(r) == maximized {
				t.Objectives = append(t.Objectives, Objective{Name: sheet.Names[column], Column: column, Maximize: role(r) == maximized})
			}
		}
	}
	var err error
	if t.Limits, err = parseLimits(sheet, roles.Require); err != nil {
		return nil, err
	}
	for _, l := range t.Limits {
		if r := assigned[l.Column]; r == automatic || r == unread {
			assigned[l.Column] = limited
		}
	}
	if sheet, err = sheet.WithoutFooter(settingColumns(assigned), outputColumns(assigned)); err != nil {
		return nil, err
	}
	t.Sheet, t.Notes = sheet, slices.Clone(sheet.Notes)
	// A total that is out of date is no aggregate, but it is no design either.
	if last := sheet.Len() - 1; slices.Contains([]string{"total", "totals", "sum"}, strings.TrimSuffix(nameKey(sheet.Cell(last, 0)), ":")) && assigned[0] != verbatim {
		return nil, sheet.Errorf(last, 0, "this looks like a row of totals, not a design; delete it")
	}
	for i, o := range t.Objectives {
		if t.Objectives[i].Values, _, err = sheet.output(o.Column); err != nil {
			return nil, err
		}
	}
	if err := t.readLimits(); err != nil {
		return nil, err
	}
	t.keepSettings(assigned)
	if err := t.readFeatures(settingColumns(assigned), assigned); err != nil {
		return nil, err
	}
	if err := t.readOutcomes(assigned); err != nil {
		return nil, withOptions(err, IgnoreOption)
	}
	return t, nil
}

func columnsWith(assigned []role, roles ...role) (columns []int) {
	for column, r := range assigned {
		if slices.Contains(roles, r) {
			columns = append(columns, column)
		}
	}
	return columns
}

func settingColumns(assigned []role) []int { return columnsWith(assigned, automatic, forced, verbatim) }

func outputColumns(assigned []role) []int {
	return columnsWith(assigned, minimized, maximized, unread, limited)
}

// output reads a measured column.
func (s *Sheet) output(column int) (values []float64, unit string, err error) {
	if column < len(s.header) && isNumber(s.header[column]) {
		return nil, "", withOptions(fmt.Errorf("the header of column %d is the number %s", column+1, s.header[column]), NoHeaderOption)
	}
	reader := s.NumberReader(column)
	values, err = reader.readAll()
	if errors.Is(err, errNotNumber) {
		return nil, "", fmt.Errorf("%w; leave the cell blank if it is not measured yet, or write \"failed\"", err)
	}
	return values, reader.Unit(), err
}

// Len returns the number of rows.
func (t *Table) Len() int { return t.Sheet.Len() }

// Failed reports whether a measured cell of the row says "failed", or its
// column "error" or "state" says so.
func (t *Table) Failed(row int) bool {
	return t.outcomes != nil && t.outcomes[row].Failure != "" || slices.ContainsFunc(t.Objectives, func(o Objective) bool {
		return math.IsNaN(o.Values[row]) && t.Sheet.Failed(row, o.Column)
	}) || slices.ContainsFunc(t.Limits, func(l Limit) bool { return t.Sheet.Failed(row, l.Column) })
}

// Costs appends the row's objectives to dst, negated where they are maximised,
// and NaN where they are not measured.
func (t *Table) Costs(dst []float64, row int) []float64 {
	for _, o := range t.Objectives {
		dst = append(dst, o.Sign()*o.Values[row])
	}
	return dst
}

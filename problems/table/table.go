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
// is empty, constant, a row number or a label; [Table.Notes] lists those.
type Roles struct {
	Minimize, Maximize []string
	Ignore             []string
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
	Sheet *Sheet
	// Features are sorted by name, so that moving a column changes nothing.
	Features []Feature
	// Objectives lists the minimised columns, then the maximised ones. It may
	// be empty, if a program does the measuring.
	Objectives []Objective
	// Notes tells the user which columns were left out or look doubtful.
	Notes []string
}

type role int

const (
	automatic role = iota
	minimized
	maximized
	ignored
	forced
	verbatim
)

// New interprets the columns of a sheet.
func New(sheet *Sheet, roles Roles) (*Table, error) {
	t := &Table{Sheet: sheet}
	assigned := make([]role, len(sheet.Names))
	for r, names := range [][]string{minimized: roles.Minimize, maximized: roles.Maximize, ignored: roles.Ignore, forced: roles.Features, verbatim: roles.Text} {
		for _, name := range names {
			if err := t.assign(assigned, name, role(r)); err != nil {
				return nil, err
			}
		}
	}
	if last := sheet.Len() - 1; slices.Contains([]string{"total", "totals", "sum"}, strings.TrimSuffix(nameKey(sheet.Cell(last, 0)), ":")) && assigned[0] != verbatim {
		return nil, sheet.Errorf(last, 0, "this looks like a row of totals, not a design; delete it")
	}
	if err := t.readFeatures(assigned); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Table) assign(assigned []role, name string, r role) error {
	sheet := t.Sheet
	column, err := sheet.Column(name)
	if err != nil {
		return err
	}
	if assigned[column] != automatic {
		return fmt.Errorf("column %q is named twice; give each column one role", sheet.Names[column])
	}
	assigned[column] = r
	if r != minimized && r != maximized {
		return nil
	}
	if sheet.header != nil && isNumber(sheet.header[column]) {
		return fmt.Errorf("the header of column %d is the number %s; if the table has no header, say so (--no-header)", column+1, sheet.header[column])
	}
	values, err := sheet.Numbers(column)
	if errors.Is(err, errNotNumber) {
		return fmt.Errorf("%w; leave the cell blank if it is not measured yet, or write \"failed\"", err)
	}
	t.Objectives = append(t.Objectives, Objective{Name: sheet.Names[column], Column: column, Maximize: r == maximized, Values: values})
	return err
}

// Len returns the number of rows.
func (t *Table) Len() int { return t.Sheet.Len() }

// Failed reports whether an objective cell of the row says "failed".
func (t *Table) Failed(row int) bool {
	return slices.ContainsFunc(t.Objectives, func(o Objective) bool {
		return math.IsNaN(o.Values[row]) && t.Sheet.Failed(row, o.Column)
	})
}

// Costs appends the row's objectives to dst, negated where they are maximised,
// and NaN where they are not measured.
func (t *Table) Costs(dst []float64, row int) []float64 {
	for _, o := range t.Objectives {
		dst = append(dst, o.Sign()*o.Values[row])
	}
	return dst
}

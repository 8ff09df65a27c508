package study

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/spelling"
	"github.com/sapeo-go/sapeo/problems/table"
)

// sheetColumns says where a told sheet has each of a study's values.
type sheetColumns struct {
	table.Results
	// outputs has the column of each output, and residuals those of its
	// residuals, which can stand in for it. Results.Outputs lists all that there are.
	outputs   []int
	residuals [][]int
	variables map[string]int
	id        int
	// optuna says that the sheet is Optuna's table of trials.
	optuna bool
}

func (h *History) findColumns(sheet *table.Sheet) (c sheetColumns, err error) {
	if c.residuals, err = h.findAllResiduals(sheet); err != nil {
		return c, err
	}
	// optional finds the first of the names that a column has.
	optional := func(names ...string) int {
		for _, name := range names {
			column, fault := sheet.Column(name)
			if fault == nil {
				return column
			}
			if !errors.Is(fault, table.ErrNoColumn) {
				err = fault
			}
		}
		return table.Absent
	}
	c.id, c.Error = optional(h.ownColumn("id")), optional(list.Map(table.ErrorNames(), h.ownColumn)...)
	c.State = optional(h.ownColumn("state"), h.ownColumn("status"))
	c.variables = map[string]int{}
	var missing []string
	for _, name := range h.names {
		column := optional("params_"+name, name)
		if column == table.Absent {
			missing = append(missing, name)
			continue
		}
		c.variables[name] = column
		c.optuna = c.optuna || strings.HasPrefix(sheet.Names[column], "params_") && !strings.HasPrefix(name, "params_")
	}
	// A row of a design table has its number, and an answer its id.
	if h.Definition.Table.Path != "" || c.id != table.Absent && len(c.variables) == 0 {
		missing = nil
	}
	var unnamed []string
	if c.optuna {
		c.State, unnamed = optional("state"), optunaValues(sheet, len(h.Definition.Objectives))
	}
	for i, name := range h.Definition.OutputNames() {
		names := []string{name}
		if c.optuna {
			names = append(names, "value_"+name, "values_"+name, "user_attrs_"+name)
		}
		if i < len(unnamed) {
			names = append(names, unnamed[i])
		}
		c.outputs = append(c.outputs, optional(names...))
		if c.outputs[i] == table.Absent && c.residuals[i] == nil {
			missing = append(missing, name)
		}
	}
	c.Outputs = list.Filter(slices.Concat(c.outputs, slices.Concat(c.residuals...)), func(column int) bool { return column != table.Absent })
	missing = list.Filter(missing, func(name string) bool { return !h.mayLack(sheet, c, name) })
	if err == nil && len(missing) > 0 {
		_, err = sheet.Column(missing[0])
	}
	return c, err
}

// mayLack reports whether a sheet may leave an output to another sheet: it names its
// points by id, gives some output, and has no column that looks like this one misspelt.
func (h *History) mayLack(sheet *table.Sheet, c sheetColumns, name string) bool {
	outputs := h.Definition.OutputNames()
	unknown := list.Filter(sheet.Names, func(column string) bool {
		return !slices.Contains(outputs, column) && !slices.Contains(h.names, column)
	})
	return slices.Contains(outputs, name) && c.id != table.Absent && len(c.Outputs) > 0 && spelling.Nearest(name, unknown) == ""
}

// optunaValues returns the names that Optuna gives to so many unnamed objectives,
// or nil if the sheet has more.
func optunaValues(sheet *table.Sheet, objectives int) (names []string) {
	if objectives == 1 {
		return []string{"value"}
	}
	for i := range objectives + 1 {
		names = append(names, fmt.Sprint("values_", i))
	}
	if slices.Contains(sheet.Names, names[objectives]) {
		return nil
	}
	return names[:objectives]
}

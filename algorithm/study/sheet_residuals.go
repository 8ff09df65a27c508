package study

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"

	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/program"
	"github.com/sapeo-go/sapeo/problems/table"
)

// findAllResiduals is findResiduals for each output.
func (h *History) findAllResiduals(sheet *table.Sheet) (columns [][]int, err error) {
	columns = make([][]int, len(h.Definition.OutputNames()))
	for k, o := range h.Definition.Objectives {
		if o.Residuals > 0 && err == nil {
			columns[k], err = h.findResiduals(sheet, o)
		}
	}
	return columns, err
}

// findResiduals returns the columns named as in misfit[1] or misfit_1, counted from 0
// or from 1, in the order of their numbers. It is nil if there are none.
func (h *History) findResiduals(sheet *table.Sheet, o Objective) ([]int, error) {
	numbered := regexp.MustCompile(`(?i)^` + regexp.QuoteMeta(o.Name) + `(?:[ _.]?(\d+)| ?\[(\d+)\])$`)
	others := map[string]bool{}
	for _, name := range append(h.Definition.OutputNames(), h.names...) {
		others[name] = true
	}
	byNumber, found := map[int]int{}, 0
	for column, name := range sheet.Names {
		if match := numbered.FindStringSubmatch(name); match != nil && !others[name] {
			at, _ := strconv.Atoi(match[1] + match[2]) // one out of range is then missing below
			byNumber[at] = column
			found++
		}
	}
	if found == 0 {
		return nil, nil
	}
	first := 1
	if _, fromZero := byNumber[0]; fromZero {
		first = 0
	}
	var columns []int
	for i := range o.Residuals {
		if column, ok := byNumber[first+i]; ok {
			columns = append(columns, column)
		}
	}
	if len(columns) != o.Residuals || found != o.Residuals {
		return nil, fmt.Errorf("want the columns %s, each once, but the sheet has %d of that kind", residualRange(o), found)
	}
	return columns, nil
}

func residualRange(o Objective) string {
	return program.ResidualName(o.Name, 1) + " to " + program.ResidualName(o.Name, o.Residuals)
}

// readResiduals returns a row's residuals of one objective, from their own columns or
// from a list in the objective's. The sum is the one that the sheet shows, or NaN.
func (r *sheetReader) readResiduals(row, objective int) (residuals []float64, sum float64, err error) {
	own := r.outputs[objective]
	if r.residuals[objective] == nil {
		residuals, err = r.readList(row, own, r.Definition.Objectives[objective])
		return residuals, math.NaN(), err
	}
	for _, column := range r.residuals[objective] {
		value, err := r.readColumn(row, column)
		if err != nil {
			return nil, 0, err
		}
		residuals = append(residuals, value)
	}
	sum = math.NaN()
	if own != table.Absent {
		if shown, err := r.readColumn(row, own); err == nil {
			sum = shown
		}
	}
	return residuals, sum, nil
}

func (r *sheetReader) readColumn(row, column int) (float64, error) {
	if err := r.checkFilled(row, column); err != nil {
		return 0, err
	}
	if r.byColumn[column] == nil {
		r.byColumn[column] = r.sheet.NumberReader(column)
	}
	return r.byColumn[column].Read(row)
}

func (r *sheetReader) readList(row, column int, o Objective) ([]float64, error) {
	if o.Residuals == 1 {
		value, err := r.readColumn(row, column)
		return []float64{value}, err
	}
	task := problems.Task{Objectives: 1, Residuals: []int{o.Residuals}}
	outcome, err := program.ParseOutcome([]byte(r.sheet.Cell(row, column)), task, []string{o.Name})
	switch {
	case errors.Is(err, program.ErrNotFinite):
		return nil, err
	case err != nil:
		return nil, r.sheet.Errorf(row, column, "want a list of %d residuals, as in [0.5, -1.2, ...], or else the columns %s", o.Residuals, residualRange(o))
	}
	return outcome.Residuals[0], nil
}

// residualNames names the export's columns of residuals.
func (d *Definition) residualNames() (names []string) {
	for _, o := range d.Objectives {
		for i := range o.Residuals {
			names = append(names, program.ResidualName(o.Name, i+1))
		}
	}
	return names
}

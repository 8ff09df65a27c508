package report

import (
	"fmt"
	"slices"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/internal/page"
	"github.com/sapeo-go/sapeo/internal/stats"
)

// Number is a figure that is null in JSON where it is infinite.
type Number float64

// MarshalJSON implements [json.Marshaler].
func (n Number) MarshalJSON() ([]byte, error) { return number.JSON(float64(n)) }

// Delta is an algorithm's error on a function after Budget × Dimension evaluations:
// the median and the quartiles of Δ over its runs, but no less than the smallest target.
type Delta struct {
	Algorithm string `json:"algorithm"`
	Function  int    `json:"function"`
	Dimension int    `json:"dimension"`
	Budget    int    `json:"budget"`
	Median    Number `json:"median"`
	Low       Number `json:"low"`
	High      Number `json:"high"`
}

// deltas lists the errors on a function, by algorithm and then by budget.
func (s *suite) deltas(d *dimension, function int) (deltas []Delta) {
	shown := d.budgetsShown()
	for _, own := range d.scoredOn(function) {
		for _, budget := range list.Filter(shown, func(budget int) bool { return own.covers(budget * d.size) }) {
			values := list.Map(own.scored[function], func(run scoredRun) float64 {
				return max(deltaAt(run.Run, budget*d.size), s.floor)
			})
			quantile := func(p float64) Number { return Number(stats.Quantile(values, p)) }
			deltas = append(deltas, Delta{own.name, function, d.size, budget, quantile(0.5), quantile(0.25), quantile(0.75)})
		}
	}
	return deltas
}

func (s *suite) errorTables() []page.Block {
	return s.perDimension(func(d *dimension) page.Block {
		columns, headers := budgetColumns(d.budgetsShown())
		table := page.Table{
			Name: s.fileName("errors", d.size),
			Caption: fmt.Sprintf("Median Δ for D = %d after a number of evaluations, down to %s, with the interquartile range in brackets. "+
				"The lowest is in bold, unless tied. Before a run's end Δ is as last logged, which is up to 12%% too high.",
				d.size, page.Number(s.floor)),
			Header: append([]string{"function", "algorithm"}, headers...),
		}
		for _, id := range d.functions {
			addErrorRows(&table, functionTitle(id), columns, s.deltas(d, id.Function))
		}
		if len(table.Rows) == 0 {
			return nil
		}
		return table
	})
}

func addErrorRows(table *page.Table, title string, columns []int, deltas []Delta) {
	for _, own := range list.Groups(deltas, func(e Delta) string { return e.Algorithm }) {
		row := append([]string{title, own[0].Algorithm}, blankRow(len(columns))...)
		table.Add(row...)
		title = ""
		for _, e := range own {
			column := 2 + slices.Index(columns, e.Budget)
			row[column] = rough(e.Median)
			if spread := e.High - e.Low; spread > 0 {
				row[column] += " (" + rough(spread) + ")"
			}
			rivals := list.Filter(deltas, func(r Delta) bool { return r.Budget == e.Budget && r.Algorithm != e.Algorithm })
			if len(rivals) > 0 && !slices.ContainsFunc(rivals, func(r Delta) bool { return r.Median <= e.Median }) {
				table.Embolden(column)
			}
		}
	}
}

// rough gives three significant digits.
func rough(n Number) string {
	rounded := number.Round(float64(n), 3)
	return page.Number(rounded)
}

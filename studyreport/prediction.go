package studyreport

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/sapeo-go/sapeo/algorithm/explain"
	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
	"github.com/sapeo-go/sapeo/problems/program"
)

// PrintPredictions writes predictions for the study d as a table.
func PrintPredictions(w io.Writer, d *study.Definition, predictions []explain.Prediction) error {
	if len(predictions) == 0 {
		return nil
	}
	outputs := d.OutputNames()
	names := list.Map(predictions[0].Variables, func(v program.Input) string { return v.Name })
	table := page.Table{Caption: "Predicted, not measured, with 95 % intervals", Header: slices.Concat([]string{"point"}, names, outputs)}
	var notes []page.Block
	for i, p := range predictions {
		cells := list.Map(outputs, func(name string) string {
			if predicted, ok := p.Outputs[name]; ok {
				return interval(predicted)
			}
			return page.Missing
		})
		table.Add(slices.Concat([]string{strconv.Itoa(i + 1)}, list.Map(p.Variables, func(v program.Input) string { return brief(v, 6) }), cells)...)
		for _, note := range withheld(outputs, p.Withheld, "prediction") {
			if !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
		if p.NearFailure != 0 {
			notes = append(notes, page.Note(fmt.Sprintf("Point %d may fail, as the nearest evaluation (%d) did.", i+1, p.NearFailure)))
		}
	}
	return printBlocks(w, append([]page.Block{table}, notes...))
}

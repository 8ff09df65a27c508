package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/bbob/cocolog"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
	"github.com/sapeo-go/sapeo/internal/stats"
)

// maxBands is the most algorithms whose quartile bands can be told apart.
const maxBands = 3

func (s *suite) convergence() []page.Block {
	return s.perDimension(func(d *dimension) page.Block {
		figure := page.Figure{
			Name: s.fileName("convergence", d.size),
			Caption: fmt.Sprintf("Median Δ over the instances for D = %d, down to %s. A run keeps its last value once it has ended.",
				d.size, page.Number(s.floor)),
		}
		if len(d.samples) <= maxBands {
			figure.Caption += " Bands span the quartiles."
		}
		for _, id := range d.functions {
			figure.Panels = append(figure.Panels, s.convergencePanel(d, id))
		}
		if slices.ContainsFunc(figure.Panels, func(p page.Panel) bool { return !p.Y.Log }) {
			figure.Caption += " Where there is no reference to measure Δ against, the hypervolume itself is shown."
		}
		return compact(figure)
	})
}

func (s *suite) convergencePanel(d *dimension, id bbob.ID) page.Panel {
	panel := page.Panel{Title: functionTitle(id), X: page.Axis{Label: "evaluations", Log: true}, Y: page.Axis{Label: "hypervolume"}}
	measure := hypervolumeAt
	scored := len(d.scoredOn(id.Function)) > 0
	if scored {
		panel.Y = page.Axis{Label: "Δ", Log: true}
		measure = func(run cocolog.Run, evaluations int) float64 {
			return max(deltaAt(run, evaluations), s.floor)
		}
	}
	for _, own := range d.samples {
		runs := list.Filter(own.all[id.Function], func(run cocolog.Run) bool { return hasTargets(run) == scored })
		if len(runs) == 0 {
			continue
		}
		series := quartiles(runs, measure)
		series.Label, series.Color = own.name, own.color
		if len(d.samples) > maxBands {
			series.Low, series.High = nil, nil
		}
		panel.Series = append(panel.Series, series)
	}
	return panel
}

// quartiles follows a measure of the runs until the last has ended.
func quartiles(runs []cocolog.Run, measure func(cocolog.Run, int) float64) page.Series {
	longest := 1
	for _, run := range runs {
		longest = max(longest, run.Evaluations)
	}
	var series page.Series
	values := make([]float64, len(runs))
	for _, evaluations := range slices.Compact(logSpaced(longest)) {
		for i, run := range runs {
			values[i] = measure(run, evaluations)
		}
		series.X, series.Y = append(series.X, float64(evaluations)), append(series.Y, stats.Quantile(values, 0.5))
		series.Low, series.High = append(series.Low, stats.Quantile(values, 0.25)), append(series.High, stats.Quantile(values, 0.75))
	}
	return series
}

// logSpaced returns numbers from 1 to last, evenly spaced on a logarithmic axis.
func logSpaced(last int) []int {
	numbers := make([]int, 60)
	for i := range numbers {
		numbers[i] = int(math.Round(math.Pow(float64(last), float64(i)/float64(len(numbers)-1))))
	}
	return numbers
}

package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/internal/page"
)

func dimensionAxis(label string, dimensions []*dimension) page.Axis {
	const margin = 1.1
	sizes := list.Map(dimensions, func(d *dimension) float64 { return float64(d.size) })
	return page.Axis{Label: label, Log: true, Min: sizes[0] / margin, Max: sizes[len(sizes)-1] * margin, Ticks: sizes}
}

func (s *suite) scaling(speedups []Speedup) (blocks []page.Block) {
	dimensions := s.comparable()
	if len(dimensions) > 1 && !slices.ContainsFunc(dimensions, func(d *dimension) bool { return !slices.Equal(d.common, dimensions[0].common) }) {
		blocks = append(blocks, s.overallScaling(dimensions, speedups))
	}
	figure := page.Figure{
		Name: s.fileName("scaling functions", 0),
		Caption: "Expected runtime (ERT) over D against the dimension, for each function. Its target is the hardest of those in the " +
			"ERT tables that half of the algorithms reached in every dimension, or else the easiest of all. A point is missing where no run reached it.",
	}
	for _, function := range s.functions() {
		scored := list.Filter(s.dimensions, func(d *dimension) bool { return len(d.scoredOn(function.Function)) > 0 })
		if len(scored) > 1 {
			figure.Panels = append(figure.Panels, s.functionScaling(function, scored))
		}
	}
	if len(figure.Panels) > 0 {
		shareY(figure.Panels)
		blocks = append(blocks, compact(figure))
	}
	return blocks
}

// shareY gives the panels one logarithmic range, so that none magnifies a trifle.
func shareY(panels []page.Panel) {
	const margin = 1.3
	var values []float64
	for _, panel := range panels {
		for _, series := range panel.Series {
			values = append(values, list.Filter(series.Y, number.Finite)...)
		}
	}
	if len(values) == 0 {
		return
	}
	for i := range panels {
		panels[i].Y.Min, panels[i].Y.Max = slices.Min(values)/margin, slices.Max(values)*margin
	}
}

// functions returns one problem of each function, ascending.
func (s *suite) functions() []bbob.ID {
	all := slices.Concat(list.Map(s.dimensions, func(d *dimension) []bbob.ID { return d.functions })...)
	slices.SortStableFunc(all, func(a, b bbob.ID) int { return a.Function - b.Function })
	return slices.CompactFunc(all, func(a, b bbob.ID) bool { return a.Function == b.Function })
}

// overDimensions draws a measure of each algorithm.
func (s *suite) overDimensions(dimensions []*dimension, measure func(*dimension, *sample) float64) []page.Series {
	return list.Map(s.entrants, func(e *entrant) page.Series {
		series := page.Series{Label: e.name, Color: e.color, Markers: true}
		for _, d := range dimensions {
			if own := d.sample(e.name); own != nil {
				series.X, series.Y = append(series.X, float64(d.size)), append(series.Y, measure(d, own))
			}
		}
		return series
	})
}

func (s *suite) overallScaling(dimensions []*dimension, speedups []Speedup) page.Figure {
	budget := slices.Min(list.Map(dimensions, func(d *dimension) int { return commonBudget(d.scoredSamples()...) / d.size }))
	axis := dimensionAxis("dimension D", dimensions)
	figure := page.Figure{
		Name:    s.fileName("scaling", 0),
		Caption: "How the results change with the dimension. Bands are 95% intervals.",
		Panels: []page.Panel{{
			Title: fmt.Sprintf("within %d × D evaluations", budget), X: axis, Y: page.Axis{Label: "fraction of targets", Max: 1},
			Series: s.overDimensions(dimensions, func(d *dimension, own *sample) float64 { return own.curve.fraction(budget * d.size) }),
		}},
	}
	paired := list.Filter(speedups, func(found Speedup) bool { return !found.Pooled })
	for _, same := range list.Groups(paired, func(found Speedup) string { return found.Baseline }) {
		panel := page.Panel{Title: "over " + same[0].Baseline, X: axis, Y: page.Axis{Label: "speed-up", Log: true}}
		panel.Series = []page.Series{{Kind: page.Horizontal, Y: []float64{1}, Color: page.Grey, Dashed: true}}
		for _, found := range same {
			series := page.Series{Label: found.Algorithm, Color: s.entrants[slices.Index(names(s.entrants), found.Algorithm)].color, Markers: true}
			for _, cell := range found.Dimensions {
				series.X, series.Y = append(series.X, float64(cell.Dimension)), append(series.Y, cell.Value)
				if cell.Low > 0 {
					series.Low, series.High = append(series.Low, cell.Low), append(series.High, cell.High)
				} else {
					series.Low, series.High = append(series.Low, math.NaN()), append(series.High, math.NaN())
				}
			}
			panel.Series = append(panel.Series, series)
		}
		figure.Panels = append(figure.Panels, panel)
	}
	return figure
}

func (s *suite) functionScaling(id bbob.ID, dimensions []*dimension) page.Panel {
	perDimension := func(d *dimension, own *sample, target float64) float64 {
		if ert, successes := expectedRuntime(own.scored[id.Function], target); successes > 0 {
			return ert / float64(d.size)
		}
		return math.NaN()
	}
	chosen := s.targets[0]
	for _, target := range s.tableTargets() {
		unreached := func(d *dimension) bool {
			rivals := d.scoredOn(id.Function)
			return 2*len(list.Filter(rivals, func(own *sample) bool { return perDimension(d, own, target) > 0 })) < len(rivals)
		}
		if !slices.ContainsFunc(dimensions, unreached) {
			chosen = target
		}
	}
	return page.Panel{
		Title: functionTitle(id), Y: page.Axis{Label: "ERT / D", Log: true},
		X:      dimensionAxis("D, for Δ = "+page.Number(chosen), dimensions),
		Series: s.overDimensions(dimensions, func(d *dimension, own *sample) float64 { return perDimension(d, own, chosen) }),
	}
}

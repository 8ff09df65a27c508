package report

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/internal/page"
)

// perDimension shows the block for the dimension with the most functions, or of
// those the one nearest to 5, and folds the others away. Dimensions whose block is nil are left out.
func (s *suite) perDimension(block func(*dimension) page.Block) []page.Block {
	const featured = 5
	var dimensions []*dimension
	var blocks []page.Block
	for _, d := range s.dimensions {
		if b := block(d); b != nil {
			dimensions, blocks = append(dimensions, d), append(blocks, b)
		}
	}
	if len(blocks) == 0 {
		return nil
	}
	open := 0
	for i, d := range dimensions {
		if more := len(d.functions) - len(dimensions[open].functions); more > 0 || more == 0 && dimensions[open].size < featured {
			open = i
		}
	}
	shown := []page.Block{blocks[open]}
	for i, b := range blocks {
		if i != open {
			shown = append(shown, page.Fold{Title: fmt.Sprintf("The same for D = %d", dimensions[i].size), Blocks: []page.Block{b}})
		}
	}
	return shown
}

func (s *suite) distributions(versus []string) []page.Block {
	overall := page.Figure{Name: s.fileName("ecdf", 0), Caption: "Runtime distributions over all functions, by dimension."}
	anyPublished := false
	for _, d := range s.comparable() {
		panel := d.distributionPanel(fmt.Sprintf("D = %d, %s", d.size, count(len(d.common), "function")), d.common)
		published := s.publishedSeries(d, versus, panel.X.Max)
		panel.Series, anyPublished = append(panel.Series, published...), anyPublished || len(published) > 0
		overall.Panels = append(overall.Panels, panel)
	}
	if len(overall.Panels) == 0 {
		return nil
	}
	if anyPublished {
		overall.Caption += " Dashed lines join published fractions, which are known only at the marked budgets, come from other " +
			"instances and are good to about 0.01. “Highest published” takes the best algorithm that has a curve in " +
			"COCO's archive up to 2023, at each budget separately."
	}
	return append([]page.Block{page.Text(s.targetsText()), overall}, s.perDimension(s.groupFigure)...)
}

// deltaMeanings says what Δ is, where that is not as usual.
var deltaMeanings = map[bbob.Suite]string{
	bbob.Noisy:       "the best noise-free value of any point evaluated less the optimal one",
	bbob.Constrained: "the least sum of a point's excess over the optimal value and its violations of constraints",
	bbob.Engineering: "the excess of its best feasible value over the best known one, as a share of that",
}

func (s *suite) targetsText() string {
	delta := cmp.Or(deltaMeanings[s.name], "its best value less the optimal one")
	if s.objectives > 1 {
		delta = "the reference hypervolume less that of all its points so far"
	}
	targets := fmt.Sprintf("Each run has %d targets for Δ, %s, from %s down to %s.",
		len(s.targets), delta, page.Number(s.targets[0]), page.Number(s.targets[len(s.targets)-1]))
	return targets + " A curve shows the fraction of targets reached, over functions and instances, and ends where the runs " +
		"do; no restarts are simulated. Further left is faster, and the horizontal gap between two curves is the pooled speed-up."
}

func (d *dimension) distributionPanel(title string, functions []int) page.Panel {
	panel := page.Panel{
		Title: title,
		X:     page.Axis{Label: "evaluations / D", Log: true, Min: 1},
		Y:     page.Axis{Label: "fraction of targets"},
	}
	var highest float64
	for _, own := range d.scoredSamples() {
		curve := own.distribution(functions)
		series := page.Series{Kind: page.Step, Label: own.name, Color: own.color, Markers: true}
		for _, evaluations := range slices.Sorted(slices.Values(append(logSpaced(own.budget), curve.runtimes...))) {
			series.X = append(series.X, float64(evaluations)/float64(d.size))
			series.Y = append(series.Y, curve.fraction(evaluations))
		}
		panel.Series = append(panel.Series, series)
		panel.X.Max = max(panel.X.Max, float64(own.budget)/float64(d.size), 2)
		highest = max(highest, curve.fraction(own.budget))
	}
	// With several objectives, short runs reach few of the targets.
	panel.Y.Max = 1
	if highest < 0.45 && d.functions[0].Objectives() > 1 {
		panel.Y.Max = 0.5
	}
	return panel
}

func (s *suite) publishedSeries(d *dimension, versus []string, longest float64) []page.Series {
	var all []page.Series
	for i, name := range s.curvesShown(versus) {
		series := page.Series{Label: name, Dashed: true, Markers: true, Color: page.Nth(len(s.entrants) + i)}
		if greys := []page.Color{page.Grey, page.Black}; i < len(greys) {
			series.Color = greys[i]
		}
		for j, reached := range s.publishedCurve(name, d) {
			if float64(budgets[j]) <= longest {
				series.X, series.Y = append(series.X, float64(budgets[j])), append(series.Y, reached)
			}
		}
		if len(series.X) > 0 {
			all = append(all, series)
		}
	}
	return all
}

var groupNumber = regexp.MustCompile(`\d-`)

func (s *suite) groupFigure(d *dimension) page.Block {
	groups := map[string][]int{}
	for _, id := range d.functions {
		if slices.Contains(d.common, id.Function) {
			groups[id.Group()] = append(groups[id.Group()], id.Function)
		}
	}
	if len(groups) < 2 {
		return nil
	}
	figure := page.Figure{
		Name:    s.fileName("ecdf groups", d.size),
		Caption: fmt.Sprintf("Runtime distributions for D = %d, by function group.", d.size),
	}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		title := strings.ReplaceAll(groupNumber.ReplaceAllString(group, ""), "_", " / ")
		if s.objectives == 1 {
			title += " (f" + ranges(groups[group]) + ")"
		}
		figure.Panels = append(figure.Panels, d.distributionPanel(title, groups[group]))
	}
	figure.Panels = append(figure.Panels, d.distributionPanel("all functions", d.common))
	var top float64
	for _, panel := range figure.Panels {
		top = max(top, panel.Y.Max)
	}
	for i := range figure.Panels {
		figure.Panels[i].Y.Max = top
	}
	return compact(figure)
}

// compact sets many panels four abreast, and labels the y axis once a row.
func compact(figure page.Figure) page.Figure {
	if len(figure.Panels) > 9 {
		figure.Columns = 4
	}
	if len(figure.Panels) <= 4 {
		return figure
	}
	columns := cmp.Or(figure.Columns, 3)
	for i := range figure.Panels {
		if i%columns > 0 && figure.Panels[i].Y.Label == figure.Panels[i-i%columns].Y.Label {
			figure.Panels[i].Y.Label = ""
		}
	}
	return figure
}

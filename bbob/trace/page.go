package trace

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/internal/page"
)

func (r *Run) page() page.Page {
	p := page.Page{Title: r.title(), Subtitle: r.outcome(), Paper: true}
	if r.Failure != "" {
		p.Add("Failure", page.Note(r.Failure))
	}
	if len(r.Evaluations) == 0 {
		return p
	}
	p.Add("Who gained what", r.progressFigure(), r.partTable())
	if figure := r.searchFigure(); len(figure.Panels) > 0 {
		p.Add("The state of the search", figure)
	}
	if len(r.path) > 0 {
		p.Add("The path", r.pathFigure())
	}
	return p
}

func (r *Run) title() string {
	s := r.Settings
	return fmt.Sprintf("%s on %s f%d %s, D = %d, instance %d", s.Algorithm, s.Suite, s.Function, s.Name(), s.Dimension, s.Instance)
}

func (r *Run) outcome() string {
	if len(r.Evaluations) == 0 {
		return fmt.Sprintf("no evaluation (%s)", r.Stop)
	}
	last := r.Evaluations[len(r.Evaluations)-1]
	text := fmt.Sprintf("Δ = %s after %d evaluations (%s); restarts: %d", page.Number(last.Delta), len(r.Evaluations), r.Stop, last.Restarts)
	if r.Settings.Unsolved() {
		text += "; no optimum is known, so Δ is measured from the run's best value"
	}
	return text
}

func (r *Run) partTable() page.Table {
	t := page.Table{
		Name: "trace parts", Header: []string{"part", "points", "improvements", "gain"},
		Caption: "The points that each part made, those that lowered Δ, and the powers of ten by which they did.",
	}
	for _, part := range r.Parts() {
		t.Add(part.Name, strconv.Itoa(part.Points), strconv.Itoa(part.Improvements), fmt.Sprintf("%.2f", part.Gain))
	}
	return t
}

func (r *Run) partNames() []string {
	return list.Map(r.Parts(), func(part Part) string { return part.Name })
}

// course follows a value over the evaluations.
func (r *Run) course(series page.Series, value func(Evaluation) float64) page.Series {
	for i, e := range r.Evaluations {
		series.X, series.Y = append(series.X, float64(i+1)), append(series.Y, value(e))
	}
	return series
}

// byPart draws the chosen evaluations in the colours of their parts.
func (r *Run) byPart(faint bool, chosen func(Evaluation) bool, place func(n int, e Evaluation) (x, y float64)) (all []page.Series) {
	for k, name := range r.partNames() {
		series := page.Series{Kind: page.Scatter, Label: name, Color: page.Nth(k), Faint: faint}
		if faint {
			series.Label = ""
		}
		for i, e := range r.Evaluations {
			if e.Part == name && chosen(e) {
				x, y := place(i+1, e)
				series.X, series.Y = append(series.X, x), append(series.Y, y)
			}
		}
		all = append(all, series)
	}
	return all
}

func gained(e Evaluation) bool { return e.Gain > 0 }

func every(Evaluation) bool { return true }

// panel sets series against the evaluations, over a rule at each restart.
func (r *Run) panel(y page.Axis, series ...page.Series) page.Panel {
	rules := page.Series{Label: "restart", Color: page.Grey, Dashed: true}
	for i, e := range r.Evaluations[1:] {
		if between := float64(i) + 1.5; e.Restarts > r.Evaluations[i].Restarts {
			rules.X, rules.Y = append(rules.X, between, between, between), append(rules.Y, math.Inf(-1), math.Inf(1), math.NaN())
		}
	}
	if len(rules.X) > 0 {
		series = slices.Insert(series, 0, rules)
	}
	return page.Panel{X: page.Axis{Label: "evaluations", Max: float64(len(r.Evaluations) + 1)}, Y: y, Series: series}
}

const stripAspect = 0.26

func (r *Run) progressFigure() page.Figure {
	names, floor := r.partNames(), r.Settings.SmallestTarget()
	delta := func(e Evaluation) float64 { return max(e.Delta, floor) }
	best := r.course(page.Series{Kind: page.Step, Color: page.Black}, delta)
	onCurve := func(n int, e Evaluation) (x, y float64) { return float64(n), delta(e) }
	inRow := func(n int, e Evaluation) (x, y float64) { return float64(n), float64(slices.Index(names, e.Part)) }
	return page.Figure{
		Name: "trace progress", Columns: 1, Aspect: stripAspect,
		Caption: "Above, the distance Δ of the best value so far from the optimum, marked by the part that improved it. " +
			"Below, the part that made each point; faint points gained nothing.",
		Panels: []page.Panel{
			r.panel(page.Axis{Label: "Δ", Log: true}, append([]page.Series{best}, r.byPart(false, gained, onCurve)...)...),
			r.panel(page.Axis{Names: names}, slices.Concat(r.byPart(true, every, inRow), r.byPart(false, gained, inRow))...),
		},
	}
}

// step is NaN if the host does not tell it.
func (e Evaluation) step() float64 {
	if e.Step == 0 {
		return math.NaN()
	}
	return e.Step
}

func (e Evaluation) halfWidth() float64 { return (first(e.High) - first(e.Low)) / 2 }

func (r *Run) searchFigure() page.Figure {
	figure := page.Figure{
		Name: "trace search", Columns: 1, Aspect: stripAspect,
		Caption: "The host's step size, as a share of the box. For the first objective, how far each measurement was from the model's " +
			"prediction, half the width of its interval, and the threshold ε. What the algorithm lacks is left out.",
	}
	add := func(label string, series ...page.Series) {
		series = list.Filter(series, func(s page.Series) bool { return slices.ContainsFunc(s.Y, number.Finite) })
		if len(series) > 0 {
			figure.Panels = append(figure.Panels, r.panel(page.Axis{Label: label, Log: true}, series...))
		}
	}
	add("step size", r.course(page.Series{Kind: page.Step, Color: page.Black}, Evaluation.step))
	add("units of the objective",
		r.course(page.Series{Label: "half-width of the interval", Color: page.Sky}, r.tame(Evaluation.halfWidth)),
		r.course(page.Series{Kind: page.Scatter, Label: "error of the model", Color: page.Blue}, r.tame(Evaluation.modelError)),
		r.course(page.Series{Kind: page.Step, Label: "ε", Color: page.Red}, func(e Evaluation) float64 { return first(e.Epsilon) }))
	return figure
}

// tame moves a size that dwarfs all measured values beyond the edge of its panel.
// A model on a logarithmic scale can predict such, and would flatten the rest.
func (r *Run) tame(size func(Evaluation) float64) func(Evaluation) float64 {
	const factor = 1e3
	var largest float64
	for _, e := range r.Evaluations {
		if number.Finite(e.Objectives[0]) {
			largest = max(largest, math.Abs(e.Objectives[0]))
		}
	}
	return func(e Evaluation) float64 {
		if size(e) > factor*largest {
			return math.Inf(1)
		}
		return size(e)
	}
}

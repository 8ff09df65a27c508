package studyreport

import (
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
	"github.com/sapeo-go/sapeo/problems"
)

// The most panels that a figure has, and variables that parallel coordinates show.
const maxPanels, maxAxes = 12, 16

// outputAxis is logarithmic for an output that is positive and spans decades.
func (r report) outputAxis(output int) page.Axis {
	least, most := math.Inf(1), math.Inf(-1)
	for _, e := range r.Evaluations {
		if !e.Failed() {
			least, most = min(least, e.Outputs[output]), max(most, e.Outputs[output])
		}
	}
	return page.Axis{Label: r.Definition.OutputNames()[output], Log: least > 0 && most > 100*least}
}

func variableAxis(v problems.Variable) page.Axis {
	if v.Kind == problems.Categorical {
		return page.Axis{Label: v.Name, Names: v.Values}
	}
	return page.Axis{Label: v.Name, Log: v.Log, Min: v.Min, Max: v.Max}
}

// cloud plots the successful evaluations, the feasible ones apart from the rest.
func (r report) cloud(at func(i int, e study.Evaluation) (x, y float64)) []page.Series {
	series := []page.Series{
		{Kind: page.Scatter, Label: "infeasible or outside", Color: page.Orange, Faint: true},
		{Kind: page.Scatter, Label: "measured", Color: page.Grey, Faint: true},
	}
	for i, e := range r.Evaluations {
		if e.Failed() {
			continue
		}
		s := &series[0]
		if r.Feasible(e) {
			s = &series[1]
		}
		x, y := at(i, e)
		s.X, s.Y = append(s.X, x), append(s.Y, y)
	}
	return slices.DeleteFunc(series, func(s page.Series) bool { return len(s.X) == 0 })
}

func (r report) progress() page.Figure {
	figure := page.Figure{Name: "progress", Caption: "Each evaluation's objectives, and the best feasible value so far."}
	for k, o := range r.Definition.Objectives[:min(len(r.Definition.Objectives), maxPanels)] {
		best, record := page.Series{Kind: page.Step, Label: "best so far", Color: page.Blue}, math.NaN()
		for i, e := range r.Evaluations {
			if r.Feasible(e) && (math.IsNaN(record) || e.Outputs[k] > record == o.Maximize) {
				record = e.Outputs[k]
			}
			best.X, best.Y = append(best.X, float64(i+1)), append(best.Y, record)
		}
		cloud := r.cloud(func(i int, e study.Evaluation) (x, y float64) { return float64(i + 1), e.Outputs[k] })
		figure.Panels = append(figure.Panels, page.Panel{
			Title: o.Name + ", " + goal(o), X: page.Axis{Label: "evaluations"}, Y: r.outputAxis(k), Series: append(cloud, best),
		})
	}
	if m := len(r.Definition.Objectives); len(r.best) > 1 && m <= 3 {
		figure.Panels = append(figure.Panels, r.hypervolume())
		figure.Caption += " The hypervolume is a share of the present one, with the reference a tenth beyond the present front."
	}
	return figure
}

func (r report) hypervolume() page.Panel {
	reference := make([]float64, len(r.Definition.Objectives))
	for k := range reference {
		costs := list.Map(r.best, func(e study.Evaluation) float64 { return r.Trial(e).Objectives[k] })
		least, most := slices.Min(costs), slices.Max(costs)
		reference[k] = math.Nextafter(most+(most-least)/10, math.Inf(1))
	}
	const samples = 100
	series := page.Series{Kind: page.Step, Label: "best so far", Color: page.Blue}
	var costs [][]float64
	for i, e := range r.Evaluations {
		if r.Feasible(e) {
			costs = append(costs, r.Trial(e).Objectives)
		}
		if left := len(r.Evaluations) - 1 - i; left%(1+len(r.Evaluations)/samples) == 0 {
			series.X, series.Y = append(series.X, float64(i+1)), append(series.Y, archive.Hypervolume(costs, reference))
		}
	}
	for i, volume := range series.Y {
		series.Y[i] = volume / series.Y[len(series.Y)-1]
	}
	return page.Panel{Title: "hypervolume", X: page.Axis{Label: "evaluations"}, Y: page.Axis{Label: "share"}, Series: []page.Series{series}}
}

func (r report) front() []page.Block {
	figure := page.Figure{Name: "front", Caption: "Every measured point, and the Pareto set among the feasible ones."}
	for a := range r.Definition.Objectives {
		for b := a + 1; b < len(r.Definition.Objectives) && len(figure.Panels) < maxPanels; b++ {
			front := page.Series{Kind: page.Scatter, Label: "Pareto set", Color: page.Blue}
			for _, e := range r.best {
				front.X, front.Y = append(front.X, e.Outputs[a]), append(front.Y, e.Outputs[b])
			}
			cloud := r.cloud(func(_ int, e study.Evaluation) (x, y float64) { return e.Outputs[a], e.Outputs[b] })
			figure.Panels = append(figure.Panels, page.Panel{X: r.outputAxis(a), Y: r.outputAxis(b), Series: append(cloud, front)})
		}
	}
	if len(figure.Panels) == 0 {
		return nil
	}
	return []page.Block{figure}
}

func (r report) parallel() page.Figure {
	shown := min(len(r.space), maxAxes)
	axes := list.Map(r.space[:shown], variableAxis)
	for output := range r.Definition.OutputNames() {
		axes = append(axes, r.outputAxis(output))
	}
	groups := map[string]*page.Group{
		"infeasible": {Label: "infeasible", Color: page.Orange, Faint: true},
		"ok":         {Label: "measured", Color: page.Grey, Faint: true},
		"best":       {Label: "best", Color: page.Blue},
	}
	isBest := map[int]bool{}
	for _, e := range r.best {
		isBest[e.ID] = true
	}
	for i, e := range r.Evaluations {
		group := groups[r.State(e)]
		if isBest[e.ID] {
			group = groups["best"]
		}
		if group != nil {
			group.Rows = append(group.Rows, slices.Concat(r.places[i][:shown], e.Outputs))
		}
	}
	drawn := slices.DeleteFunc([]page.Group{*groups["infeasible"], *groups["ok"], *groups["best"]}, func(g page.Group) bool { return len(g.Rows) == 0 })
	caption := "Each line is an evaluation, across its variables and then its outputs."
	if shown < len(r.space) {
		caption += " Only the first variables are shown."
	}
	return page.Figure{Name: "parallel", Caption: caption, Columns: 1, Panels: []page.Panel{page.Parallel(axes, drawn...)}}
}

func (r report) failureMap() page.Figure {
	figure := page.Figure{Name: "failures", Caption: "Where and when evaluations failed. A band of failures shows a range that the program cannot handle."}
	for k, v := range r.space[:min(len(r.space), maxPanels)] {
		series := []page.Series{
			{Kind: page.Scatter, Label: "measured", Color: page.Grey, Faint: true},
			{Kind: page.Scatter, Label: "failed", Color: page.Red},
		}
		for i, e := range r.Evaluations {
			s := &series[0]
			if e.Failed() {
				s = &series[1]
			}
			if r.places[i] != nil {
				s.X, s.Y = append(s.X, float64(i+1)), append(s.Y, r.places[i][k])
			}
		}
		figure.Panels = append(figure.Panels, page.Panel{X: page.Axis{Label: "evaluations"}, Y: variableAxis(v), Series: series})
	}
	return figure
}

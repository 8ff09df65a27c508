package trace

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/internal/page"
	"github.com/sapeo-go/sapeo/internal/stats"
	"github.com/sapeo-go/sapeo/problems"
)

const (
	gridPoints    = 70 // along each axis
	contourLevels = 9
	// closeUp is the width of the second view, as a share of the first.
	closeUp = 0.1
)

// survey returns the backgrounds of a run in two dimensions: the whole box, and
// the surroundings of its last improvement.
func (r *Run) survey(contours bool) []page.Panel {
	if len(r.task.Space) != 2 || len(r.Evaluations) == 0 {
		return nil
	}
	whole := list.Map(r.task.Space, axisOf)
	whole[0].Label, whole[1].Label = cmp.Or(whole[0].Label, "x1"), cmp.Or(whole[1].Label, "x2")
	panels := []page.Panel{{Title: "the whole box", X: whole[0], Y: whole[1]}}
	if slices.ContainsFunc(r.task.Space, func(v problems.Variable) bool { return v.Kind != problems.Real }) {
		return panels
	}
	if improvements := list.Filter(r.Evaluations, gained); len(improvements) > 0 {
		x := improvements[len(improvements)-1].X
		panels = append(panels, page.Panel{Title: "around the last improvement", X: around(whole[0], x[0]), Y: around(whole[1], x[1])})
	}
	for i, panel := range panels {
		if contours {
			panels[i].Series = r.contours(span(panel.X), span(panel.Y))
		}
	}
	return panels
}

func axisOf(v problems.Variable) page.Axis {
	if v.Kind == problems.Categorical {
		return page.Axis{Label: v.Name, Names: v.Values}
	}
	return page.Axis{Label: v.Name, Log: v.Log, Min: v.Min, Max: v.Max}
}

// around narrows an axis to the surroundings of a value.
func around(axis page.Axis, value float64) page.Axis {
	reach := closeUp / 2 * (axis.Max - axis.Min)
	low, high := value-reach, value+reach
	if axis.Log {
		factor := math.Pow(axis.Max/axis.Min, closeUp/2)
		low, high = value/factor, value*factor
	}
	axis.Min, axis.Max = max(axis.Min, low), min(axis.Max, high)
	return axis
}

func span(axis page.Axis) []float64 {
	if axis.Log {
		return floats.LogSpan(make([]float64, gridPoints), axis.Min, axis.Max)
	}
	return floats.Span(make([]float64, gridPoints), axis.Min, axis.Max)
}

// contours draws the objectives at levels that crowd towards their lowest values,
// and the constraints where they turn.
func (r *Run) contours(xs, ys []float64) (all []page.Series) {
	values := list.Map(xs, func(x float64) [][]float64 {
		return list.Map(ys, func(y float64) []float64 { return r.problem.Values(nil, []float64{x, y}) })
	})
	for k := range r.task.Objectives + r.task.Constraints {
		z := list.Map(values, func(row [][]float64) []float64 { return list.Map(row, func(v []float64) float64 { return v[k] }) })
		if k >= r.task.Objectives {
			lines := page.Contours(xs, ys, z, []float64{0})
			lines.Label, lines.Color = "edge of a constraint", page.Grey
			all = append(all, lines)
			continue
		}
		finite, levels := list.Filter(slices.Concat(z...), number.Finite), make([]float64, contourLevels)
		for i := range levels {
			levels[i] = stats.Quantile(finite, math.Pow(float64(i+1)/(contourLevels+1), 2))
		}
		lines := page.Contours(xs, ys, z, levels)
		lines.Color, lines.Faint = page.Grey, true
		all = append(all, lines)
	}
	return all
}

func (r *Run) pathFigure() page.Figure {
	figure := page.Figure{
		Name: "trace path", Columns: 2, Aspect: 1,
		Caption: "The points in the colours of their parts; faint ones gained nothing. Grey contours, if drawn, are those of the noise-free function.",
	}
	var best page.Series
	if r.task.Objectives == 1 {
		best = page.Series{Label: "best point so far", Color: page.Black}
		for i, e := range r.Evaluations {
			if gained(e) || number.Finite(e.Delta) && (i == 0 || !number.Finite(r.Evaluations[i-1].Delta)) {
				best.X, best.Y = append(best.X, e.X[0]), append(best.Y, e.X[1])
			}
		}
	}
	at := func(_ int, e Evaluation) (x, y float64) { return e.X[0], e.X[1] }
	for _, panel := range r.path {
		panel.Series = slices.Concat(panel.Series, []page.Series{best}, r.byPart(true, every, at), r.byPart(false, gained, at))
		figure.Panels = append(figure.Panels, panel)
	}
	return figure
}

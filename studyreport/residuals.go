package studyreport

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
)

// residuals has a figure for each objective that has them, at the evaluation that fits best.
func (r report) residuals() (blocks []page.Block) {
	candidates := list.Filter(r.Evaluations, r.Feasible)
	if nearest, _, ok := r.Nearest(); ok {
		candidates = append(candidates, nearest)
	}
	for k, o := range r.Definition.Objectives {
		if o.Residuals == 0 || len(candidates) == 0 {
			continue
		}
		e := candidates[floats.MinIdx(list.Map(candidates, func(e study.Evaluation) float64 { return e.Outputs[k] }))]
		rms := math.Sqrt(e.Outputs[k] / float64(o.Residuals))
		blocks = append(blocks, page.Figure{
			Name: fmt.Sprint("residuals-", k+1), Columns: 2,
			Caption: fmt.Sprintf("The %d residuals of %s at evaluation %d, whose root mean square is %.4g. "+
				"A pattern on the left is something that the model misses; points far from the line on the right are outliers.", o.Residuals, o.Name, e.ID, rms),
			Panels: []page.Panel{inOrder(e.Residuals[k]), againstNormal(e.Residuals[k], rms)},
		})
	}
	return blocks
}

func inOrder(residuals []float64) page.Panel {
	points := page.Series{Kind: page.Scatter, Label: "residuals", Color: page.Blue, Y: residuals}
	for i := range residuals {
		points.X = append(points.X, float64(i+1))
	}
	zero := page.Series{Kind: page.Horizontal, Color: page.Grey, Y: []float64{0}}
	return page.Panel{Title: "in their order", X: page.Axis{Label: "number"}, Y: page.Axis{Label: "residual"}, Series: []page.Series{zero, points}}
}

func againstNormal(residuals []float64, deviation float64) page.Panel {
	points := page.Series{Kind: page.Scatter, Label: "residuals", Color: page.Blue, Y: slices.Sorted(slices.Values(residuals))}
	for i := range residuals {
		points.X = append(points.X, distuv.UnitNormal.Quantile((float64(i)+0.5)/float64(len(residuals))))
	}
	reach := max(-points.X[0], 1)
	normal := page.Series{Kind: page.Line, Label: "normal errors", Color: page.Orange, X: []float64{-reach, reach}, Y: []float64{-reach * deviation, reach * deviation}}
	return page.Panel{Title: "sorted", X: page.Axis{Label: "normal quantile"}, Y: page.Axis{Label: "residual"}, Series: []page.Series{normal, points}}
}

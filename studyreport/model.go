package studyreport

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/internal/page"
	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

// The fewest and the most points on which a model is checked.
const leastChecked, mostChecked = 8, 150

// predictions checks a Kriging model of each output by leaving one point out.
func (r report) predictions() []page.Block {
	var usable []int
	for i, e := range r.Evaluations {
		if e.X != nil && !e.Failed() {
			usable = append(usable, i)
		}
	}
	if len(usable) < leastChecked || r.space.Width() == 0 {
		return []page.Block{page.Text("There are too few results to check a model.")}
	}
	points := make([][]float64, min(len(usable), mostChecked))
	outputs := make([][]float64, len(points))
	for j := range points {
		i := usable[j*len(usable)/len(points)]
		points[j], outputs[j] = r.space.Encode(nil, r.places[i]), r.Evaluations[i].Outputs
	}

	table := page.Table{Header: []string{"output", "pairs in the right order", "inside the 95 % interval"}}
	figure := page.Figure{Name: "predictions", Caption: "Predicted against measured values. A perfect model puts every point on the line."}
	names := r.Definition.OutputNames()
	for k, name := range names[:min(len(names), maxPanels)] {
		c, ok := crossValidate(points, outputs, k, r.outputAxis(k).Log)
		if !ok {
			table.Add(name, page.Missing, page.Missing)
			continue
		}
		table.Add(name, page.Percent(c.ordered), page.Percent(c.covered))
		ends := []float64{slices.Min(c.measured), slices.Max(c.measured)}
		figure.Panels = append(figure.Panels, page.Panel{
			Title: name, X: page.Axis{Label: "measured", Log: c.log}, Y: page.Axis{Label: "predicted", Log: c.log},
			Series: []page.Series{
				{Kind: page.Line, X: ends, Y: ends, Color: page.Grey},
				{Kind: page.Scatter, X: c.measured, Y: c.predicted, Color: page.Blue},
			},
		})
	}
	blocks := []page.Block{page.Text(fmt.Sprintf("Each of %d results is predicted from the others by a Kriging model fitted for this page. "+
		"It is of the kind that guides the search, but covers the whole space. A model that orders half of the pairs rightly knows nothing.", len(points))), table}
	if len(figure.Panels) > 0 {
		blocks = append(blocks, figure)
	}
	return blocks
}

type validation struct {
	log                 bool
	measured, predicted []float64
	ordered, covered    float64
}

// crossValidate models one output, or its logarithm. It fails for a constant one.
func crossValidate(points, outputs [][]float64, output int, log bool) (v validation, ok bool) {
	n := len(points)
	v.log = log
	values := make([]float64, n)
	for i := range values {
		v.measured = append(v.measured, outputs[i][output])
		if values[i] = v.measured[i]; log {
			values[i] = math.Log(values[i])
		}
	}
	process := kriging.Process{Lengths: slices.Repeat([]float64{1}, len(points[0])), Nugget: 1e-4}
	if slices.Min(values) == slices.Max(values) || process.Fit(points, values) != nil || process.Tune(kriging.Tuning{Steps: 25}) != nil {
		return v, false
	}
	residual, deviation := make([]float64, n), make([]float64, n)
	process.LeaveOneOut(0, residual, deviation)
	for i, value := range values {
		if v.predicted = append(v.predicted, value-residual[i]); log {
			v.predicted[i] = math.Exp(v.predicted[i])
		}
		if math.Abs(residual[i]) <= bounds.Z(0.05)*deviation[i] {
			v.covered += 1 / float64(n)
		}
	}
	v.ordered = (1 + stat.Kendall(v.measured, v.predicted, nil)) / 2
	return v, true
}

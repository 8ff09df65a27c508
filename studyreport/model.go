package studyreport

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/internal/page"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

// The fewest and the most points on which a model is checked.
const leastChecked, mostChecked = 8, 150

// predictions checks a Kriging model of each output by leaving one point out.
func (r report) predictions() []page.Block {
	cube := r.space.Domain()
	points, outputs := r.spreadSample(cube)
	if len(points) < leastChecked {
		return []page.Block{page.Text("There are too few results to check a model.")}
	}
	table := page.Table{Header: []string{"output", "pairs in the right order", "inside the 95 % interval"}}
	figure := page.Figure{Name: "predictions", Caption: "Predicted against measured values. A perfect model puts every point on the line."}
	names := r.Definition.OutputNames()
	for k, name := range names[:min(len(names), maxPanels)] {
		c, ok := crossValidate(cube, points, outputs, k, r.outputAxis(k).Log)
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
	blocks := []page.Block{page.Text(fmt.Sprintf("Each of %d well-spread results is predicted from the others by a Kriging model fitted for this page. "+
		"It is of the kind that guides the search, but covers the whole space. A model that orders half of the pairs rightly knows nothing.", len(points))), table}
	if len(figure.Panels) > 0 {
		blocks = append(blocks, figure)
	}
	return blocks
}

// spreadSample picks results that lie far apart, in the unit cube. The cluster that
// a converged search leaves would otherwise decide the check.
func (r report) spreadSample(cube problems.Domain) (points, outputs [][]float64) {
	const leastGap = 1e-3
	var all, values [][]float64
	for i, e := range r.Evaluations {
		if e.X != nil && !e.Failed() {
			all, values = append(all, cube.Encode(r.places[i])), append(values, e.Outputs)
		}
	}
	gaps := slices.Repeat([]float64{math.Inf(1)}, len(all))
	for len(all) > 0 && len(points) < mostChecked && slices.Max(gaps) > leastGap {
		farthest := floats.MaxIdx(gaps)
		points, outputs = append(points, all[farthest]), append(outputs, values[farthest])
		for i := range gaps {
			gaps[i] = min(gaps[i], floats.Distance(all[i], all[farthest], 2))
		}
	}
	return points, outputs
}

// fit returns a model with one length for each variable, unless the values are all equal.
func fit(cube problems.Domain, points [][]float64, values []float64) (process *kriging.Process, ok bool) {
	tuning := kriging.Tuning{Length: kriging.Prior{Median: 0.5, Spread: 1.5}, Steps: 25}
	process = &kriging.Process{Choices: cube.Choices, Lengths: slices.Repeat([]float64{tuning.Length.Median}, len(cube.Axes)), Nugget: 1e-3}
	return process, slices.Min(values) < slices.Max(values) && process.Fit(points, values) == nil && process.Tune(tuning) == nil
}

type validation struct {
	log                 bool
	measured, predicted []float64
	ordered, covered    float64
}

// crossValidate models one output, or its logarithm. It fails for a constant one.
func crossValidate(cube problems.Domain, points, outputs [][]float64, output int, log bool) (v validation, ok bool) {
	n := len(points)
	v.log = log
	values := make([]float64, n)
	for i := range values {
		v.measured = append(v.measured, outputs[i][output])
		if values[i] = v.measured[i]; log {
			values[i] = math.Log(values[i])
		}
	}
	process, ok := fit(cube, points, values)
	if !ok {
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
	v.ordered = rightlyOrdered(v.measured, v.predicted)
	return v, true
}

// rightlyOrdered is the share of the pairs of unequal measurements that the
// predictions put in the same order.
func rightlyOrdered(measured, predicted []float64) float64 {
	var right, pairs float64
	for i := range measured {
		for j := range measured {
			if measured[i] < measured[j] {
				if pairs++; predicted[i] < predicted[j] {
					right++
				}
			}
		}
	}
	return right / pairs
}

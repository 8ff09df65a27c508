package studyreport

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

// The fewest and the most points on which a model is checked.
const leastChecked, mostChecked = 8, 150

// predictions checks a Kriging model of each output by leaving one point out.
func (r report) predictions() []page.Block {
	cube, results := locate(r.History)
	results = spreadSample(results)
	if len(results) < leastChecked {
		return []page.Block{page.Text("There are too few results to check a model.")}
	}
	table := page.Table{Header: []string{"output", "pairs in the right order", "inside the 95 % interval"}}
	figure := page.Figure{Name: "predictions", Caption: "Predicted against measured values. A perfect model puts every point on the line."}
	names := r.Definition.OutputNames()
	for k, name := range names[:min(len(names), maxPanels)] {
		log := r.outputAxis(k).Log
		c, ok := crossValidate(cube, results, k, log)
		if !ok {
			table.Add(name, page.Missing, page.Missing)
			continue
		}
		table.Add(name, page.Percent(c.ordered), page.Percent(c.covered))
		ends := []float64{slices.Min(c.measured), slices.Max(c.measured)}
		figure.Panels = append(figure.Panels, page.Panel{
			Title: name, X: page.Axis{Label: "measured", Log: log}, Y: page.Axis{Label: "predicted", Log: log},
			Series: []page.Series{
				{Kind: page.Line, X: ends, Y: ends, Color: page.Grey},
				{Kind: page.Scatter, X: c.measured, Y: c.predicted, Color: page.Blue},
			},
		})
	}
	blocks := []page.Block{page.Text(fmt.Sprintf("Each of %d well-spread results is predicted from the others by a Kriging model fitted for this page. "+
		"It is of the kind that guides the search, but covers the whole space. A model that orders half of the pairs rightly knows nothing.", len(results))), table}
	if len(figure.Panels) > 0 {
		blocks = append(blocks, figure)
	}
	return blocks
}

// located is a successful evaluation with its place in the unit cube.
type located struct {
	study.Evaluation
	point []float64
}

func locate(h *study.History) (cube problems.Domain, results []located) {
	space, places := h.Features()
	cube = space.Domain()
	for i, e := range h.Evaluations {
		if e.X != nil && !e.Failed() {
			results = append(results, located{e, cube.Encode(places[i])})
		}
	}
	return cube, results
}

func pointsOf(results []located) [][]float64 {
	return list.Map(results, func(e located) []float64 { return e.point })
}

// spreadSample picks results that lie far apart. The cluster that a converged search
// leaves would otherwise decide the check.
func spreadSample(results []located) (sample []located) {
	const leastGap = 1e-3
	gaps := slices.Repeat([]float64{math.Inf(1)}, len(results))
	for len(results) > 0 && len(sample) < mostChecked && slices.Max(gaps) > leastGap {
		farthest := results[floats.MaxIdx(gaps)]
		sample = append(sample, farthest)
		for i, e := range results {
			gaps[i] = min(gaps[i], floats.Distance(e.point, farthest.point, 2))
		}
	}
	return sample
}

// fit returns a model with one length for each variable, unless the values are all equal.
func fit(cube problems.Domain, points [][]float64, values []float64) (process *kriging.Process, ok bool) {
	tuning := kriging.Tuning{Length: kriging.Prior{Median: 0.5, Spread: 1.5}, Steps: 25}
	process = &kriging.Process{Choices: cube.Choices, Lengths: slices.Repeat([]float64{tuning.Length.Median}, len(cube.Axes)), Nugget: 1e-3}
	return process, slices.Min(values) < slices.Max(values) && process.Fit(points, values) == nil && process.Tune(tuning) == nil
}

type validation struct {
	measured, predicted []float64
	ordered, covered    float64
}

// crossValidate models one output, or its logarithm. It fails for a constant one.
func crossValidate(cube problems.Domain, results []located, output int, log bool) (v validation, ok bool) {
	n := len(results)
	v.measured = list.Map(results, func(e located) float64 { return e.Outputs[output] })
	values := v.measured
	if log {
		values = list.Map(values, math.Log)
	}
	process, ok := fit(cube, pointsOf(results), values)
	if !ok {
		return v, false
	}
	residual, deviation := make([]float64, n), make([]float64, n)
	process.LeaveOneOut(0, residual, deviation)
	v.predicted = floats.SubTo(make([]float64, n), values, residual)
	if log {
		v.predicted = list.Map(v.predicted, math.Exp)
	}
	for i := range values {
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
				pairs++
				if predicted[i] < predicted[j] {
					right++
				}
			}
		}
	}
	return right / pairs
}

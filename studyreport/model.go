package studyreport

import (
	"slices"

	"github.com/sapeo-go/sapeo/internal/page"
)

// predictions shows how well the model of each output predicts a result that is left out.
func (r report) predictions() []page.Block {
	table := page.Table{Header: []string{"output", "pairs in the right order", "inside the 95 % interval"}}
	figure := page.Figure{Name: "predictions", Caption: "Predicted against measured values. A perfect model puts every point on the line."}
	names, checks := r.Definition.OutputNames(), r.model.Checks()
	for k, name := range names[:min(len(names), maxPanels)] {
		c, log := checks[k], r.outputAxis(k).Log
		if len(c.Measured) == 0 {
			table.Add(name, page.Missing, page.Missing)
			continue
		}
		table.Add(name, page.Percent(rightlyOrdered(c.Measured, c.Predicted)), page.Percent(c.Covered))
		ends := []float64{slices.Min(c.Measured), slices.Max(c.Measured)}
		figure.Panels = append(figure.Panels, page.Panel{
			Title: name, X: page.Axis{Label: "measured", Log: log}, Y: page.Axis{Label: "predicted", Log: log},
			Series: []page.Series{
				{Kind: page.Line, X: ends, Y: ends, Color: page.Grey},
				{Kind: page.Scatter, X: c.Measured, Y: c.Predicted, Color: page.Blue},
			},
		})
	}
	if len(figure.Panels) == 0 {
		return []page.Block{page.Text("There are too few results that differ to check a model.")}
	}
	return []page.Block{page.Text("This checks the model that says what matters. Each of a well-spread sample of results is predicted from the others. " +
		"Guessing would put half of the pairs in the right order. If too few results lie inside their intervals, the intervals are widened."), table, figure}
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

package kriging

import (
	"slices"

	"github.com/sapeo-go/sapeo/surrogate"
)

// localOutput is the model of one output on a local sample.
type localOutput struct {
	process Process
	values  []float64
	sorted  []float64
	warps   bool
	warper  warper
	scale   surrogate.Scale
	// tuned is the size of the archive at the last tuning.
	tuned int
}

// The sample has a radius of about 1, so lengths carry over between fits.
var localTuning = Tuning{
	Length: Prior{Median: 2, Spread: 1.5, Min: 0.05, Max: 30},
	Nugget: Prior{Median: 1e-8, Spread: 8, Min: 1e-12, Max: 3},
	Steps:  2,
}

func (o *localOutput) fit(points [][]float64, measured int) error {
	if err := o.process.Fit(points, o.candidates()...); err != nil {
		return err
	}
	if err := o.chooseScale(); err != nil {
		return err
	}
	// The hyperparameters change only as fast as the sample does.
	if 8*(measured-o.tuned) < len(points) && measured >= o.tuned {
		return nil
	}
	o.tuned = measured
	return o.process.Tune(localTuning)
}

func (o *localOutput) add(point []float64, value float64) error {
	if err := o.process.Add(point, o.scale.Apply(min(value, ceiling(o.sorted)))); err != nil {
		return err
	}
	o.values = append(o.values, value)
	if !o.warps {
		return nil
	}
	if err := o.process.SetOutputs(o.candidates()...); err != nil {
		return err
	}
	return o.chooseScale()
}

// candidates returns the values on each scale that may be chosen.
func (o *localOutput) candidates() [][]float64 {
	o.sorted = append(o.sorted[:0], o.values...)
	slices.Sort(o.sorted)
	if limit := ceiling(o.sorted); limit < o.sorted[len(o.sorted)-1] {
		for i := range o.values {
			o.values[i], o.sorted[i] = min(o.values[i], limit), min(o.sorted[i], limit)
		}
	}
	if !o.warps || o.sorted[0] == o.sorted[len(o.sorted)-1] {
		return [][]float64{o.values}
	}
	return o.warper.prepare(o.values, o.sorted)
}

func (o *localOutput) chooseScale() error {
	o.scale = surrogate.Identity{}
	if len(o.process.outputs) == 1 {
		return nil
	}
	best, values := o.warper.choose(&o.process)
	o.scale = best.scale()
	return o.process.SetOutputs(values)
}

// ceiling returns the level at which to cap the sorted values. Programs report
// failure by values such as 1e50, beside which all others would round to equal.
func ceiling(sorted []float64) float64 {
	const cliff = 1e12
	for i := max(len(sorted)/8, 2); i+1 < len(sorted); i++ {
		if spread := sorted[i] - sorted[0]; spread > 0 && sorted[i+1]-sorted[0] > cliff*spread {
			return sorted[i] + spread
		}
	}
	last := sorted[len(sorted)-1]
	return last + cliff*(last-sorted[0])
}

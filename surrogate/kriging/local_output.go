package kriging

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/surrogate"
)

// localOutput is the model of one output on a local sample.
type localOutput struct {
	process Process
	metric  Metric
	tracker tracker
	// owed counts the steps that the tracker is due, for the first tuned measurements.
	owed  float64
	tuned int

	values []float64
	warps  bool
	warper warper
	scale  surrogate.Scale
	// inflation is the logarithm of the factor that calibrates the deviations.
	inflation float64
}

func (l *Local) newOutput(metric Metric, dimension, choices int) *localOutput {
	o := &localOutput{
		process: Process{Kernel: l.Kernel, Choices: choices}, metric: metric, tracker: newTracker(metric, dimension, choices),
		warps: l.Warp, inflation: math.Log(cmp.Or(l.Inflation, DefaultInflation)),
	}
	if metric == FullMetric {
		o.process.Metric = mat.NewDense(dimension, dimension, nil)
	}
	return o
}

// fit conditions the process on the likeliest warp of the values. The tracker's
// last step takes effect in the next fit.
func (o *localOutput) fit(s *localSample, values []float64, measured int) error {
	p := &o.process
	if o.metric == RegionMetric {
		p.Metric, o.tracker.unit = s.metric, s.radius(s.metric)
	} else {
		o.tracker.unit = s.radius(nil)
	}
	o.values = append(o.values[:0], values...)
	o.tracker.apply(p)
	if err := p.Fit(s.points, o.warper.prepare(o.values, o.warps)...); err != nil {
		return err
	}
	o.scale = o.warper.choose(p)
	for step := range o.stepsDue(measured) {
		if step > 0 {
			o.tracker.apply(p)
			if err := p.Refit(); err != nil {
				return err
			}
		}
		o.tracker.climb(p)
	}
	return nil
}

// stepsDue lets the hyperparameters change as fast as the sample does, and faster
// where there are many to learn.
func (o *localOutput) stepsDue(measured int) int {
	const stepsPerSample, mostSteps = 12, 20
	size, fresh := float64(o.process.Len()), float64(max(measured-o.tuned, 0))
	rate, most := 1.0, float64(mostSteps)
	switch o.metric {
	case RegionMetric:
		rate = min(stepsPerSample/size, 1)
		if fresh < size {
			most = 1.9 // one step, and what is left over
		}
	case FullMetric:
		rate = 2
	}
	steps, rest := math.Modf(min(o.owed+rate*fresh, most))
	o.owed, o.tuned = rest, measured
	if o.process.SignalDeviation(0) == 0 {
		return 0
	}
	return int(steps)
}

func (o *localOutput) add(point []float64, value float64) error {
	scaled := o.scale.Apply(min(value, o.warper.ceiling))
	news := o.calibrate(point, scaled)
	if err := o.process.Add(point, scaled); err != nil {
		return err
	}
	o.values = append(o.values, value)
	if !o.warps || !news {
		return nil
	}
	if err := o.process.SetOutputs(o.warper.prepare(o.values, o.warps)...); err != nil {
		return err
	}
	o.scale = o.warper.choose(&o.process)
	return nil
}

// calibrate widens the deviations after a measurement that fell outside its
// 95 % interval, and narrows them a little after one that fell inside. The
// likelihood alone is too bold, since no objective is a stationary process. It
// reports whether the measurement differs from the prediction at all.
func (o *localOutput) calibrate(point []float64, measured float64) (news bool) {
	const z, misses, rate, most = 1.96, 0.07, 0.5, 5
	var mean, deviation [1]float64
	o.process.Predict(0, [][]float64{point}, mean[:], deviation[:])
	expected := math.Hypot(deviation[0], o.process.NoiseDeviation(0))
	switch miss := math.Abs(measured - mean[0]); {
	case miss <= o.rounding(): // exact, or the model's own mean standing in for a pending trial
		return false
	case o.metric != RegionMetric: // Searches on a learned metric do better without.
	case miss > z*math.Exp(o.inflation)*expected:
		o.inflation = min(o.inflation+rate*(1-misses), most)
	default:
		o.inflation = max(o.inflation-rate*misses, 0)
	}
	return true
}

// rounding is the error to expect even where the trend is exact.
func (o *localOutput) rounding() float64 {
	least := o.warper.sorted[0]
	return 1e-12*o.process.outputs[0].size + o.scale.Apply(least+1e-14*math.Abs(least)) - o.scale.Apply(least)
}

// widen calibrates the deviations of a prediction.
func (o *localOutput) widen(deviations []float64) {
	factor, rounding := math.Exp(o.inflation), o.rounding()
	for i, deviation := range deviations {
		deviations[i] = math.Hypot(factor*deviation, rounding)
	}
}

func (o *localOutput) covariance(points [][]float64, means, deviations []float64, covariance *mat.SymDense) {
	o.process.Covariance(0, points, means, covariance)
	for i := range points {
		deviations[i] = math.Sqrt(covariance.At(i, i))
	}
	o.widen(deviations)
	covariance.ScaleSym(math.Exp(2*o.inflation), covariance)
	for i, deviation := range deviations {
		covariance.SetSym(i, i, deviation*deviation)
	}
}

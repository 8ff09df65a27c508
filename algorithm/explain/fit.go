package explain

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

const confidence = 0.95

// fit is a process of one output on one scale.
type fit struct {
	process *kriging.Process
	scale
	// likelihood is that of the values in their own units, so that scales compare, less
	// one for each coupling (Akaike).
	likelihood float64
	// reach is half the width of an interval, in the process's deviations.
	reach float64
	Check
}

// tuner finds a length for each variable, and the noise.
type tuner struct {
	cube  problems.Domain
	noisy bool
	// coupled lets variables act apart from each other, as in a sum.
	coupled bool
	// probes are spread over the space. There are none for a model of a small part of it.
	probes [][]float64
}

func (t tuner) tune(points [][]float64, values []float64, on scale, kernel kriging.Kernel) (f fit, ok bool) {
	// Distances grow with the root of the dimension, so the lengths do too. They start
	// short, since from long ones the ascent can end by taking waves for noise.
	size := math.Sqrt(float64(len(t.cube.Axes)))
	tuning := kriging.Tuning{Length: kriging.Prior{Median: 0.7 * size, Spread: 2.5, Min: 0.02, Max: 200 * size}, Steps: 30}
	// The high derivatives at a cluster of exact results tell of far places, unless a nugget blurs them.
	tuning.Nugget.Min = 1e-13
	if t.noisy { // Few results could otherwise be interpolated, noise and all.
		tuning.Length.Spread, tuning.Nugget = 1.5, kriging.Prior{Median: 0.02, Spread: 1.5}
	}
	p := &kriging.Process{Kernel: kernel, Choices: t.cube.Choices, Lengths: slices.Repeat([]float64{0.2 * size}, len(t.cube.Axes)), Nugget: 1e-3}
	if t.coupled { // The priors let a term vanish altogether: even a trace of it frees the model far from the results.
		tuning.Coupling = kriging.Prior{Median: 1, Spread: 10, Min: 1e-12}
		tuning.Solo = kriging.Prior{Median: 0.1, Spread: 10, Min: 1e-12}
		tuning.Steps = 100
		p.Couplings, p.Solos = slices.Repeat([]float64{1}, len(t.cube.Axes)), slices.Repeat([]float64{0.3}, len(t.cube.Axes))
	}
	if p.Fit(points, list.Map(values, on.apply)) != nil || p.Tune(tuning) != nil {
		return f, false
	}
	// The trend uses up one value's share of the Jacobian.
	logSlope := stat.Mean(list.Map(values, func(y float64) float64 { return math.Log(on.slope(y)) }), nil)
	likelihood := p.LogLikelihood(0) + float64(len(values)-1)*logSlope
	return fit{process: p, scale: on, likelihood: likelihood - float64(len(p.Couplings))}, true
}

// Check says how well a model predicts each of its results from the others. It is
// empty if there is no model.
type Check struct {
	Measured, Predicted []float64
	// Explained is the share of the variance, on the model's scale, that the
	// predictions account for.
	Explained float64
	// Covered is the share of the results within their 95 % interval. Where it falls
	// short, the model widens its intervals.
	Covered float64
}

// condition fits the process to the values, and leaves out each in turn to check it.
func (f *fit) condition(points [][]float64, values []float64) error {
	n, scaled := len(values), list.Map(values, f.apply)
	if err := f.process.Fit(points, scaled); err != nil {
		return err
	}
	residuals, deviations := make([]float64, n), make([]float64, n)
	f.process.LeaveOneOut(0, residuals, deviations)
	f.Measured = values
	f.Predicted = list.Map(floats.SubTo(make([]float64, n), scaled, residuals), f.invert)
	f.Explained = max(1-floats.Dot(residuals, residuals)/float64(n-1)/stat.Variance(scaled, nil), 0)

	misses := list.Map(floats.DivTo(make([]float64, n), residuals, deviations), math.Abs)
	slices.Sort(misses)
	// The hyperparameters were tuned on the same results, so each costs a degree of freedom.
	const leastFreedom = 3
	freedom := max(float64(n-1-len(f.process.Lengths)-len(f.process.Couplings)-len(f.process.Solos)), leastFreedom)
	f.reach = distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile((1 + confidence) / 2)
	f.Covered = stat.CDF(f.reach, stat.Empirical, misses, nil)
	// This ratio is that of the lone results, whose deviations are largest. Most new points are like them.
	understated := floats.Norm(residuals, 2) / floats.Norm(deviations, 2)
	f.reach = max(f.reach, f.reach*understated, stat.Quantile(confidence, stat.Empirical, misses, nil))
	return nil
}

// extended returns f conditioned on more results, or f itself if they belie its hyperparameters.
func (f *fit) extended(points [][]float64, values []float64) *fit {
	const mostGrowth = 1.5 // of the signal's deviation
	p, other := f.process, *f
	other.process = &kriging.Process{
		Kernel: p.Kernel, Choices: p.Choices, Lengths: p.Lengths, Couplings: p.Couplings, Solos: p.Solos, Nugget: p.Nugget,
	}
	if other.condition(points, values) != nil || other.process.SignalDeviation(0) > mostGrowth*p.SignalDeviation(0) {
		return f
	}
	return &other
}

// Interval is a prediction with its 95 % interval.
type Interval struct {
	Mean float64 `json:"mean"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

func (f *fit) interval(center, deviation float64) Interval {
	return Interval{f.invert(center), f.invert(center - f.reach*deviation), f.invert(center + f.reach*deviation)}
}

// predict returns the intervals of the output, or with its noise those of a measurement.
func (f *fit) predict(points [][]float64, withNoise bool) []Interval {
	means, deviations, intervals := make([]float64, len(points)), make([]float64, len(points)), make([]Interval, len(points))
	f.process.Predict(0, points, means, deviations)
	for i, deviation := range deviations {
		if withNoise {
			deviation = math.Hypot(deviation, f.process.NoiseDeviation(0))
		}
		intervals[i] = f.interval(means[i], deviation)
	}
	return intervals
}

// uninformed reports whether the results have left a point about as uncertain as it
// would be without them.
func (f *fit) uninformed(point []float64) bool {
	const mostKept = 0.95
	deviation := make([]float64, 1)
	f.process.Predict(0, [][]float64{point}, nil, deviation)
	return deviation[0] > mostKept*f.process.SignalDeviation(0)
}

// means returns the predictions in the scale's unit.
func (f *fit) means(points [][]float64) []float64 {
	means := make([]float64, len(points))
	f.process.Predict(0, points, means, nil)
	return list.Map(means, func(z float64) float64 { return f.invert(z) / f.unit })
}

// average predicts the mean over the points. Its deviation is to first order in the scale.
func (f *fit) average(points [][]float64) Interval {
	var covariance mat.SymDense
	means, n := make([]float64, len(points)), float64(len(points))
	f.process.Covariance(0, points, means, &covariance)
	values := list.Map(means, f.invert)
	mean := floats.Sum(list.Map(values, func(y float64) float64 { return y / n }))
	weights := mat.NewVecDense(len(values), list.Map(values, func(y float64) float64 { return f.slope(mean) / f.slope(y) / n }))
	if variance := mat.Inner(weights, &covariance, weights); variance > 0 {
		return f.interval(f.apply(mean), math.Sqrt(variance))
	}
	return Interval{mean, mean, mean}
}

// relative predicts the output at the points, given that it has a value at points[at].
func (f *fit) relative(points [][]float64, at int, value float64) []Interval {
	var c mat.SymDense
	means, intervals := make([]float64, len(points)), make([]Interval, len(points))
	f.process.Covariance(0, points, means, &c)
	for i, mean := range means {
		variance := c.At(i, i) + c.At(at, at) - 2*c.At(i, at)
		intervals[i] = f.interval(f.apply(value)+mean-means[at], math.Sqrt(max(variance, 0)))
	}
	return intervals
}

package kriging

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/surrogate"
)

// smoothOutput is a [Smoother]'s model of one output.
type smoothOutput struct {
	*localGroup
	errors errorModel
	rows   []row
	// cliffs says that it takes a row for good which is very bad.
	cliffs bool
}

// mostLuck is how many deviations of the noise a true value may lie from its measurement.
const mostLuck = 3

// row is a place of the sample, as the model of one output sees it.
type row struct {
	x          []float64
	replicates []float64 // sorted
	// mean is theirs, and scatter their sum of squares on the model's scale.
	mean, scatter float64
	// level decides the misfit.
	level   float64
	outlier bool
}

func (r *row) count() float64 { return float64(len(r.replicates)) }

// newRow pulls gross errors among the replicates in towards their median.
func newRow(p *place, output int, noise float64) row {
	const gross = 4 // deviations
	r := row{x: p.x, replicates: slices.Sorted(slices.Values(p.values[output])), level: p.levels[output]}
	n := len(r.replicates)
	median := r.replicates[n/2]/2 + r.replicates[(n-1)/2]/2
	reach := gross * noise
	if n > 3 {
		reach = max(reach, gross*(r.replicates[n-1-n/4]-r.replicates[n/4]))
	}
	if n == 2 && reach > 0 && r.replicates[1]-median > reach { // Of two that disagree, the model decides.
		r.replicates = []float64{slices.MinFunc(r.replicates, func(a, b float64) int { return cmp.Compare(math.Abs(a-r.level), math.Abs(b-r.level)) })}
		reach = 0
	}
	for i, y := range r.replicates {
		if reach > 0 {
			r.replicates[i] = min(max(y, median-reach), median+reach)
		}
	}
	r.mean = stat.Mean(r.replicates, nil)
	return r
}

// basinLengthPrior is in units of the basin's radius.
var basinLengthPrior = Prior{Median: 1.5, Spread: 1, Min: 0.02, Max: 300}

func newSmoothOutput(output int, s *localSample) *smoothOutput {
	const mostFullInputs = 20
	metric := FullMetric
	if s.ordered > mostFullInputs {
		metric = RegionMetric
	}
	g := (&Local{Warp: true, Inflation: 1}).newGroup(output, 1, metric, s)
	g.tracker.lengths[0] = basinLengthPrior.parameters(1)[0]
	g.tracker.unit = math.Sqrt(float64(s.ordered))
	return &smoothOutput{localGroup: g, errors: newErrorModel(s.ordered)}
}

// noise returns the typical deviation of one measurement, on the model's scale.
func (o *smoothOutput) noise() float64 {
	return o.process.SignalDeviation(0) * math.Exp(o.errors.nugget.value/2)
}

// scaled puts a value on the model's scale, and caps a penalty.
func (o *smoothOutput) scaled(value float64) float64 {
	return o.scale.Apply(min(value, o.warper.ceiling))
}

// fit climbs the likelihood by so many steps, and leaves the process fitted.
func (o *smoothOutput) fit(b *basin, s *localSample, steps int) error {
	o.errors.standardise(b, o.first)
	noise := b.usualNoise(o.first)
	o.rows = list.Map(b.sample, func(p *place) row { return newRow(p, o.first, noise) })
	o.values = list.Map(o.rows, func(r row) float64 { return r.mean })
	o.process.Trend = (&Local{Trend: Quadratic}).trendFor(s.ordered, 5*len(o.rows)/6)
	if err := o.condition(s); err != nil || !o.varies() {
		return err
	}
	if o.markOutliers() {
		if err := o.condition(s); err != nil {
			return err
		}
	}
	o.censor(s)
	for range steps {
		o.climb()
		if err := o.condition(s); err != nil {
			return err
		}
	}
	return nil
}

// condition fits the process with the present hyperparameters.
func (o *smoothOutput) condition(s *localSample) error {
	const ignored, jitter = 1e30, 1e-3
	p, nugget := &o.process, math.Exp(o.errors.nugget.value)
	o.tracker.apply(p)
	if o.metric == FullMetric {
		p.Metric.Mul(mat.DenseCopyOf(p.Metric), s.Metric)
	} else {
		p.Metric = s.Metric
	}
	p.Nugget, p.Variance, p.Noises = jitter*nugget, 0, p.Noises[:0]
	for i := range o.rows {
		if o.rows[i].outlier {
			p.Noises = append(p.Noises, ignored)
		} else {
			p.Noises = append(p.Noises, nugget*o.errors.variance(&o.rows[i]))
		}
	}
	if err := p.Fit(s.points, o.warper.prepare(o.values, o.warps)...); err != nil {
		return err
	}
	for i, w := range o.warper.candidates {
		if len(p.outputs) > 1 && p.freedom() > 0 {
			o.warper.logSlopes[i] += o.evenness(w.scale()) / p.freedom()
		}
	}
	o.scale = o.warper.choose(p)
	o.poolVariance(nugget)
	return nil
}

// evenness is the log-likelihood, less a constant, that the replicates scatter alike
// on a scale. It keeps a warp from distorting noise that they have shown to be even.
func (o *smoothOutput) evenness(scale surrogate.Scale) (logLikelihood float64) {
	var squares, freedom float64
	for i := range o.rows {
		r := &o.rows[i]
		if least, most := r.replicates[0], r.replicates[len(r.replicates)-1]; least < most {
			slope := (scale.Apply(most) - scale.Apply(least)) / (most - least)
			squares += (r.count() - 1) * slope * slope * stat.Variance(r.replicates, nil)
			logLikelihood += (r.count() - 1) * math.Log(slope)
			freedom += r.count() - 1
		}
	}
	if freedom == 0 {
		return 0
	}
	return logLikelihood - freedom/2*math.Log(squares)
}

// poolVariance gives the scatter of the replicates its say in the variance of the process.
func (o *smoothOutput) poolVariance(nugget float64) {
	p, out := &o.process, &o.process.outputs[0]
	squares, freedom := out.misfit*out.size*out.size, p.freedom()
	for i := range o.rows {
		if r := &o.rows[i]; len(r.replicates) > 1 {
			_, variance := stat.PopMeanVariance(list.Map(r.replicates, o.scaled), nil)
			r.scatter = r.count() * variance
			squares += r.scatter / (nugget * o.errors.unevenness(r.x))
			freedom += r.count() - 1
		}
	}
	if freedom > p.freedom() && squares > 0 {
		p.Variance = squares / freedom
		p.solve()
	}
}

// markOutliers reports whether the others contradict a row that has no replicate.
func (o *smoothOutput) markOutliers() (found bool) {
	const suspect = 3.5 // deviations; the full test is costly
	residuals, deviations := make([]float64, len(o.rows)), make([]float64, len(o.rows))
	o.process.LeaveOneOut(0, residuals, deviations)
	floats.Div(residuals, deviations)
	if floats.Norm(residuals, math.Inf(1)) < suspect {
		return false
	}
	for _, i := range o.process.outliers() {
		if r := &o.rows[i]; len(r.replicates) == 1 {
			r.outlier, o.values[i] = true, o.errors.high // lest it decide the warp
		}
	}
	return true
}

// censor lowers the values that lie far above the model, and gives them weight instead.
// Their misfit would else let the model run downhill through a wall.
func (o *smoothOutput) censor(s *localSample) {
	const limit, levelShare = 5, 0.3 // in deviations, and of that
	means := make([]float64, len(o.rows))
	o.process.Predict(0, s.points, means, nil)
	floor := o.scale.Apply(o.errors.low)
	for i, mean := range means {
		r := &o.rows[i]
		mean = max(mean, floor)
		expected := row{x: r.x, replicates: r.replicates[:1], level: o.scale.Invert(mean)}
		excess := limit * o.noise() * math.Sqrt(o.errors.variance(&expected))
		if !r.outlier && o.scale.Apply(o.values[i]) > mean+excess {
			o.values[i], r.level = o.scale.Invert(mean+excess), o.scale.Invert(mean+levelShare*excess)
		}
	}
}

// climb takes one step up from the present fit.
func (o *smoothOutput) climb() {
	p, e := &o.process, &o.errors
	o.tracker.climb(p)
	slopes := errorSlopes{tilts: make([]float64, len(e.tilts))}
	nugget, noise := math.Exp(e.nugget.value), o.noise()
	for i := range o.rows {
		if !o.rows[i].outlier {
			e.addSlopes(&slopes, &o.rows[i], -nugget*p.precision.sensitivity.At(i, i)/2, noise*noise)
		}
	}
	e.climb(&slopes)
}

// estimate adds the function's own detail to a prediction: at a row, or at a new
// point if that is negative. It also returns the share of the prediction that is kept.
func (o *smoothOutput) estimate(index int, mean, deviation float64) (_, _, kept float64) {
	e, unit, rough := &o.errors, o.noise(), o.errors.evidentRoughness()
	if index < 0 || o.rows[index].outlier {
		return mean, math.Hypot(deviation, unit*math.Sqrt(rough)), 1
	}
	r := &o.rows[index]
	noise := e.unevenness(r.x) / r.count()
	kept = noise / (noise + rough)
	// Far from the best, or where the model fails, a measurement knows better.
	measured, slack := o.scaled(r.mean), mostLuck*unit*math.Sqrt(noise)
	if gap := math.Abs(mean - measured); kept*gap > slack {
		kept = slack / gap
	}
	return measured + kept*(mean-measured), math.Hypot(kept*deviation, unit*math.Sqrt((1-kept)*noise)), kept
}

// hasCliffs reports whether the means take rows for good that are very bad, or
// that are on average worse by more than the noise.
func (o *smoothOutput) hasCliffs(means []float64) bool {
	const cliff = 4 // times as far above the leaders as expected
	e := &o.errors
	var excess, good float64
	for i, r := range o.rows {
		expected := o.scale.Invert(means[i]) - e.high
		least := o.scale.Invert(o.scaled(r.mean) - mostLuck*o.noise()*math.Sqrt(e.unevenness(r.x)/r.count()))
		if least-e.high > cliff*max(expected, e.unit) {
			return true
		}
		if expected < e.unit && !r.outlier {
			excess += o.scaled(r.mean) - means[i]
			good++
		}
	}
	return excess > good*o.noise()
}

// judge tells the basin what the fit makes of its sample.
func (o *smoothOutput) judge(b *basin, s *localSample) {
	means, deviations := make([]float64, len(o.rows)), make([]float64, len(o.rows))
	o.process.Predict(0, s.points, means, deviations)
	o.cliffs = o.hasCliffs(means)
	for i, p := range b.sample {
		mean, deviation, _ := o.estimate(i, means[i], deviations[i])
		p.levels[o.first] = o.scale.Invert(mean)
		p.doubts[o.first] = o.scale.Invert(mean+deviation) - p.levels[o.first]
	}
	best := o.scale.Apply(o.errors.high)
	noise := o.noise() * math.Sqrt(o.errors.unevenness(b.leaders[0].x)+o.errors.roughness())
	b.noises[o.first] = o.scale.Invert(best+noise) - o.scale.Invert(best)
}

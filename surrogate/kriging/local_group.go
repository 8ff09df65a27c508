package kriging

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/internal/linalg"
	"github.com/sapeo-go/sapeo/surrogate"
)

// localGroup is the model of some outputs that share their hyperparameters, and so
// one factorisation. Only an output that is alone gets a warp and a calibration.
type localGroup struct {
	first, count int // of its outputs
	process      Process
	metric       Metric
	tracker      tracker
	// owed counts the steps that the tracker is due, for the first tuned measurements.
	owed  float64
	tuned int

	values []float64 // of an output that is alone
	warps  bool
	warper warper
	scale  surrogate.Scale
	// inflation is the logarithm of the factor that calibrates the deviations to the share of misses.
	inflation, misses float64
	// ripples says that the nugget is no noise, but a part of the true values that the model cannot resolve.
	ripples bool
}

func (l *Local) newGroup(first, count int, metric Metric, s *localSample) *localGroup {
	choices := len(s.points[0]) - s.ordered
	g := &localGroup{
		first: first, count: count, process: Process{Kernel: l.Kernel, Choices: choices},
		metric: metric, tracker: newTracker(metric, s.ordered, choices),
		warps: l.Warp, scale: surrogate.Identity{},
		inflation: math.Log(cmp.Or(l.Inflation, DefaultInflation)), misses: cmp.Or(l.Misses, DefaultMisses),
	}
	g.ripples = metric == RegionMetric && count == 1 && !s.Noisy
	if metric == FullMetric {
		g.process.Metric = mat.NewDense(s.ordered, s.ordered, nil)
	}
	return g
}

// fit conditions the process on the sample. The tracker's last step takes effect in the next fit.
func (g *localGroup) fit(s *localSample, measured int) (err error) {
	if s.Kind == surrogate.Focused {
		return g.focus(s)
	}
	p := &g.process
	if g.metric == RegionMetric {
		p.Metric, g.tracker.unit = s.Metric, s.radius(s.Metric)
	} else {
		g.tracker.unit = s.radius(nil)
	}
	g.tracker.apply(p)
	if g.count > 1 {
		err = g.fitShared(s)
	} else {
		err = g.fitAlone(s)
	}
	if err != nil {
		return err
	}
	for step := range g.stepsDue(measured) {
		if step > 0 {
			g.tracker.apply(p)
			if err := p.Refit(); err != nil {
				return err
			}
		}
		g.tracker.climb(p)
	}
	return nil
}

func (g *localGroup) fitShared(s *localSample) error {
	values := s.values[g.first:][:g.count]
	for _, column := range values {
		g.warper.prepare(column, false) // which caps its penalties
	}
	return g.process.Fit(s.points, values...)
}

// fitAlone fits the likeliest warp of the values, and under noise once more without the outliers.
func (g *localGroup) fitAlone(s *localSample) error {
	g.values = append(g.values[:0], s.values[g.first]...)
	if err := g.fitWarped(s.points); err != nil || !s.Noisy {
		return err
	}
	outliers := g.process.outliers()
	if len(outliers) == 0 {
		return nil
	}
	var points [][]float64
	g.values = g.values[:0]
	for i, point := range s.points {
		if !slices.Contains(outliers, i) {
			points, g.values = append(points, point), append(g.values, s.values[g.first][i])
		}
	}
	return g.fitWarped(points)
}

func (g *localGroup) fitWarped(points [][]float64) error {
	err := g.process.Fit(points, g.warper.prepare(g.values, g.warps)...)
	if err == nil {
		g.scale = g.warper.choose(&g.process)
	}
	return err
}

// focus conditions the process on a sample in which a point counts less the
// farther it lies from the centre: its error grows as the cube of its distance.
// That holds at every scale, so nothing is tuned.
func (g *localGroup) focus(s *localSample) error {
	const length, nugget, noiseAtOneUnit = 3, 1e-9, 0.01
	p, n := &g.process, float64(s.ordered)
	p.Metric, p.Lengths, p.Nugget = s.Metric, []float64{length * math.Sqrt(n)}, nugget
	p.Noises = linalg.SquaredDistances(s.Metric, s.Center[:s.ordered], s.points...)
	for i, squared := range p.Noises {
		p.Noises[i] = noiseAtOneUnit * squared * squared * squared / (n * n * n)
	}
	if g.count == 1 && !s.Noisy {
		return g.fitAlone(s)
	}
	return g.fitShared(s)
}

// stepsDue lets the hyperparameters change as fast as the sample does, and faster
// where there are many to learn.
func (g *localGroup) stepsDue(measured int) int {
	const stepsPerSample, mostSteps = 12, 20
	size, fresh := float64(g.process.Len()), float64(max(measured-g.tuned, 0))
	rate, most := 1.0, float64(mostSteps)
	switch g.metric {
	case RegionMetric:
		rate = min(stepsPerSample/size, 1)
		if fresh < size {
			most = 1.9 // one step, and what is left over
		}
	case FullMetric:
		rate = 2
	}
	steps, rest := math.Modf(min(g.owed+rate*fresh, most))
	g.owed, g.tuned = rest, measured
	if !g.varies() {
		return 0
	}
	return int(steps)
}

func (g *localGroup) varies() bool {
	for k := range g.count {
		if g.process.SignalDeviation(k) > 0 {
			return true
		}
	}
	return false
}

func (g *localGroup) add(point, values []float64) error {
	if g.values == nil {
		return g.process.Add(point, values...)
	}
	scaled := g.scale.Apply(min(values[0], g.warper.ceiling))
	news := g.calibrate(point, scaled)
	if err := g.process.Add(point, scaled); err != nil {
		return err
	}
	g.values = append(g.values, values[0])
	const largeSample = 60 // in which one more value seldom changes the likeliest warp
	if !g.warps || !news || g.metric == RegionMetric && len(g.values) > largeSample {
		return nil
	}
	if err := g.process.SetOutputs(g.warper.prepare(g.values, g.warps)...); err != nil {
		return err
	}
	g.scale = g.warper.choose(&g.process)
	return nil
}

// calibrate widens the deviations after a measurement that fell outside its
// 95 % interval, and narrows them a little after one that fell inside. The
// likelihood alone is too bold, since no objective is a stationary process. It
// reports whether the measurement differs from the prediction at all.
func (g *localGroup) calibrate(point []float64, measured float64) (news bool) {
	const z, rate, most = 1.96, 0.5, 5
	var mean, deviation [1]float64
	g.process.Predict(0, [][]float64{point}, mean[:], deviation[:])
	expected := math.Hypot(deviation[0], g.process.NoiseDeviation(0))
	switch miss := math.Abs(measured - mean[0]); {
	case miss <= g.rounding(): // exact, or the model's own mean standing in for a pending trial
		return false
	case g.metric != RegionMetric: // Searches on a learned metric do better without.
	case miss > z*math.Exp(g.inflation)*expected:
		g.inflation = min(g.inflation+rate*(1-g.misses), most)
	default:
		g.inflation = max(g.inflation-rate*g.misses, 0)
	}
	return true
}

// rounding is the error to expect of an output that is alone, even where the trend is exact.
func (g *localGroup) rounding() float64 {
	if g.values == nil {
		return 0
	}
	least := g.warper.sorted[0]
	return 1e-12*g.process.outputs[0].size + g.scale.Apply(least+1e-14*math.Abs(least)) - g.scale.Apply(least)
}

// widen calibrates the deviations of a prediction.
func (g *localGroup) widen(output int, points [][]float64, deviations []float64) {
	factor, least := math.Exp(g.inflation), g.rounding()
	if g.ripples {
		least = math.Hypot(least, factor*g.process.NoiseDeviation(0))
	}
	for i, deviation := range deviations {
		deviations[i] = math.Hypot(factor*deviation, least)
		// No value tells the slope off a face that holds the whole sample.
		if g.metric == RegionMetric && g.process.frame.leaves(points[i]) {
			deviations[i] = max(deviations[i], g.process.outputs[output-g.first].size)
		}
	}
}

func (g *localGroup) predict(dst *surrogate.Prediction, points [][]float64, detail surrogate.Detail) {
	means, deviations := dst.Mean[g.first:][:g.count], dst.SD[g.first:][:g.count]
	if detail == surrogate.Means {
		deviations = nil
	}
	g.process.predictAll(points, means, deviations)
	for k, deviation := range deviations {
		g.widen(g.first+k, points, deviation)
	}
}

// covariance predicts one output of the group jointly.
func (g *localGroup) covariance(dst *surrogate.Prediction, output int, points [][]float64) {
	covariance, deviations := dst.Cov[output], dst.SD[output]
	g.process.Covariance(output-g.first, points, dst.Mean[output], covariance)
	for i := range points {
		deviations[i] = math.Sqrt(covariance.At(i, i))
	}
	g.widen(output, points, deviations)
	covariance.ScaleSym(math.Exp(2*g.inflation), covariance)
	for i, deviation := range deviations {
		covariance.SetSym(i, i, deviation*deviation)
	}
}

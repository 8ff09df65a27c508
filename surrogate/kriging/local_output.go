package kriging

import (
	"math"

	"github.com/sapeo-go/sapeo/internal/penalty"
	"github.com/sapeo-go/sapeo/surrogate"
)

// localOutput is the model of one output on a local sample.
type localOutput struct {
	// rival tries other hyperparameters, and swaps with process if they are better.
	process, rival *Process
	// rung is the nugget's place in nuggets, and move the next change to try.
	rung, move int
	// climbed is the size of the archive at the last try.
	climbed int

	values []float64
	warps  bool
	warper warper
	scale  surrogate.Scale
	// inflation is the logarithm of the factor that calibrates the deviations.
	inflation float64
}

// The likelihood is level over most of the nugget's range, where a gradient
// leads nowhere. So the nugget climbs a ladder.
var nuggets = []float64{1e-12, 1e-9, 1e-7, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1}

// The sample has a radius of about 1, so a length carries over between fits.
// Its logarithm has a normal prior.
const typicalLength, typicalSpread = 3.2, 0.85

func newLocalOutput(inflation float64) *localOutput {
	return &localOutput{
		process: &Process{Lengths: []float64{1}, Nugget: nuggets[1]}, rival: &Process{}, rung: 1,
		inflation: math.Log(inflation),
	}
}

func (o *localOutput) fit(points [][]float64, measured int) error {
	if err := o.process.Fit(points, o.warper.prepare(o.values, o.warps)...); err != nil {
		return err
	}
	o.scale = o.warper.choose(o.process)
	// The hyperparameters change only as fast as the sample does.
	if 16*(measured-o.climbed) >= len(points) || measured < o.climbed {
		o.climbed = measured
		o.climb(points)
		o.climb(points)
	}
	return nil
}

// climb tries one change to the length or the nugget. One that pays is tried again.
func (o *localOutput) climb(points [][]float64) {
	moves := [...]struct {
		factor float64
		rungs  int
	}{{1.6, 0}, {1, 1}, {1 / 1.6, 0}, {1, -1}}
	rung := o.rung + moves[o.move].rungs
	if rung < 0 || rung == len(nuggets) {
		o.move, rung = (o.move+1)%len(moves), o.rung
	}
	p, rival := o.process, o.rival
	rival.Kernel, rival.Trend, rival.Metric, rival.Nugget = p.Kernel, p.Trend, p.Metric, nuggets[rung]
	rival.Lengths = append(rival.Lengths[:0], p.Lengths[0]*moves[o.move].factor)
	if rival.Fit(points, p.outputs[0].values) == nil && logPosterior(rival) > logPosterior(p) {
		o.process, o.rival, o.rung = rival, p, rung
	} else {
		o.move = (o.move + 1) % len(moves)
	}
}

func logPosterior(p *Process) float64 {
	z := math.Log(p.Lengths[0]/typicalLength) / typicalSpread
	return p.LogLikelihood(0) - z*z/2
}

func (o *localOutput) add(point []float64, value float64) error {
	scaled := o.scale.Apply(min(value, penalty.Ceiling(o.warper.sorted)))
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
	o.scale = o.warper.choose(o.process)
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

// widen calibrates the k-th output of a prediction.
func (o *localOutput) widen(dst *surrogate.Prediction, k int) {
	factor, rounding := math.Exp(o.inflation), o.rounding()
	for i, deviation := range dst.SD[k] {
		dst.SD[k][i] = math.Hypot(factor*deviation, rounding)
	}
	if k < len(dst.Cov) {
		dst.Cov[k].ScaleSym(factor*factor, dst.Cov[k])
		for i, deviation := range dst.SD[k] {
			dst.Cov[k].SetSym(i, i, deviation*deviation)
		}
	}
}

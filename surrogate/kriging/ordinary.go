package kriging

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/surrogate"
	"github.com/sapeo-go/sapeo/surrogate/internal/sample"
)

// Ordinary is the [surrogate.Model] of the published SAPEO (Volz, Rudolph and
// Naujoks, 2017). Each point and output gets its own ordinary Kriging on the
// nearest measurements, with one length chosen by maximum likelihood. So it
// has no joint covariance, and it ignores the metric of the region.
type Ordinary struct {
	// Kernel is Matérn 5/2 by default; the paper's is [SquaredExponential].
	Kernel Kernel
	// Trend is the polynomial mean. Zero is [Constant], as in the paper.
	Trend Trend
	// Neighbours is the size of each sample, and there is no model until that
	// many are measured. Zero means max(15, 2N+1) in N dimensions.
	Neighbours int

	source  sample.Source
	process Process
	// recent and older remember predictions by their point and sample, since
	// most are asked for again and again.
	recent, older map[uint64][]estimate
}

type estimate struct{ mean, deviation float64 }

// Validate reports options that are out of range.
func (o *Ordinary) Validate() error {
	return cmp.Or(checkNeighbours(o.Neighbours), checkForm(o.Kernel, o.Trend))
}

// Fit implements [surrogate.Model]. It fails if an objective is level around a point of the region.
func (o *Ordinary) Fit(measured *archive.Archive, region surrogate.Region) (surrogate.Posterior, error) {
	o.process.Kernel, o.process.Trend, o.process.Unrestricted = o.Kernel, o.Trend, true
	o.process.Choices = measured.Choices
	if err := o.Validate(); err != nil {
		return nil, err
	}
	if !o.source.Reset(measured) {
		return nil, surrogate.ErrTooLittleData
	}
	o.recent, o.older = map[uint64][]estimate{}, o.recent
	for _, x := range region.Points {
		size := o.size(x)
		o.source.Select(x, size)
		if len(o.source.X) != size {
			return nil, fmt.Errorf("%w: %d of %d neighbours", surrogate.ErrTooLittleData, len(o.source.X), size)
		}
		for _, e := range o.estimates(x)[:o.source.Objectives] {
			if math.IsInf(e.deviation, 1) {
				return nil, surrogate.ErrTooLittleData
			}
		}
	}
	return ordinaryPosterior{o}, nil
}

func (o *Ordinary) size(x []float64) int { return cmp.Or(o.Neighbours, sample.DefaultSize(len(x))) }

// estimates predicts every output at x from the selected sample.
func (o *Ordinary) estimates(x []float64) []estimate {
	key := number.Hash(0, x...)
	for _, values := range [][][]float64{o.source.X, o.source.Y} {
		for _, v := range values {
			key = number.Hash(key, v...)
		}
	}
	estimates := o.recent[key]
	if estimates == nil {
		estimates = o.older[key]
	}
	if estimates == nil {
		estimates = make([]estimate, len(o.source.Y))
		for output, y := range o.source.Y {
			estimates[output] = o.estimate(x, o.source.X, y)
		}
	}
	o.recent[key] = estimates
	return estimates
}

// estimate predicts x. If it cannot, it gives the nearest value with an infinite deviation.
func (o *Ordinary) estimate(x []float64, neighbours [][]float64, y []float64) estimate {
	p := &o.process
	radius := floats.Distance(x, neighbours[len(neighbours)-1], 2)
	p.Lengths = append(p.Lengths[:0], radius)
	if p.Fit(neighbours, y) != nil || p.Tune(Tuning{FixedNugget: true}) != nil || p.SignalDeviation(0) == 0 {
		return estimate{y[0], math.Inf(1)}
	}
	var mean, deviation [1]float64
	p.Predict(0, [][]float64{x}, mean[:], deviation[:])
	return estimate{mean[0], deviation[0]}
}

type ordinaryPosterior struct{ *Ordinary }

func (o ordinaryPosterior) Predict(dst *surrogate.Prediction, points [][]float64, _ surrogate.Detail) {
	dst.Resize(len(o.source.Y), len(points))
	for j, x := range points {
		o.source.Select(x, o.size(x))
		for output, e := range o.estimates(x) {
			dst.Mean[output][j], dst.SD[output][j] = e.mean, e.deviation
		}
	}
}

func (o ordinaryPosterior) Condition(x, outputs []float64) error { return o.source.Add(x, outputs) }

func (ordinaryPosterior) Scale(int) surrogate.Scale { return surrogate.Identity{} }

// Residual implements [surrogate.Validator].
func (o ordinaryPosterior) Residual(x []float64) (worst float64) {
	o.source.Select(x, 1)
	nearest := slices.Clone(o.source.X[0])
	o.source.Select(nearest, o.size(x)+1)
	if len(o.source.X) < 2 {
		return math.Inf(1)
	}
	for _, y := range o.source.Y {
		if e := o.estimate(nearest, o.source.X[1:], y[1:]); e.mean != y[0] {
			if math.IsInf(e.deviation, 1) {
				return e.deviation
			}
			worst = max(worst, math.Abs(y[0]-e.mean)/e.deviation)
		}
	}
	return worst
}

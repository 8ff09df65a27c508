package kriging

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/surrogate"
	"github.com/sapeo-go/sapeo/surrogate/internal/sample"
)

// Anisotropic is the [surrogate.Model] that learns, for each output, one length
// per input and a warp of the values. It suits outputs that depend on a few
// inputs each, as constraints tend to, and inputs of different kinds. It fits
// the measurements nearest to a region's centre with the richest trend that
// they support, and ignores the region's metric.
type Anisotropic struct {
	// Neighbours is the size of the sample. Zero means 20 + 8n in n dimensions, up to 200.
	Neighbours int
	// Spacing leaves out each measurement that lies within this distance of a
	// nearer one, so that a cluster does not crowd out the rest. Zero keeps all.
	Spacing float64

	source    sample.Source
	outputs   []*anisotropicOutput
	posterior posterior
}

// Validate reports options that are out of range.
func (a *Anisotropic) Validate() error {
	if !(a.Spacing >= 0) {
		return fmt.Errorf("the spacing of a sample cannot be %v", a.Spacing)
	}
	return checkNeighbours(a.Neighbours)
}

// Fit implements [surrogate.Model]. It fails on a plateau of all outputs.
func (a *Anisotropic) Fit(measured *archive.Archive, region surrogate.Region) (surrogate.Posterior, error) {
	if len(region.Points) == 0 {
		return nil, errNoPoints
	}
	s, center := &a.source, centerOf(region)
	if err := cmp.Or(a.Validate(), s.Reset(measured)); err != nil {
		return nil, err
	}
	size := cmp.Or(a.Neighbours, min(20+8*len(center), 200))
	if s.SelectSpaced(center, size, a.Spacing); len(s.X) < 3 {
		return nil, errTooFew
	}
	radius := spread(s.X)
	for len(a.outputs) < len(s.Y) {
		o := new(anisotropicOutput)
		o.process.Lengths, o.process.Nugget = slices.Repeat([]float64{cmp.Or(2*radius, 1)}, len(center)), 1e-6
		a.outputs, a.posterior = append(a.outputs, o), append(a.posterior, &o.scaledProcess)
	}
	for k, o := range a.outputs {
		if err := o.fit(s.X, s.Y[k]); err != nil {
			return nil, err
		}
		if err := o.tune(radius, measured.Len()); err != nil {
			return nil, err
		}
	}
	if a.posterior.level() {
		return nil, errPlateau
	}
	return a.posterior, nil
}

type anisotropicOutput struct {
	scaledProcess
	warper warper
	tuned  int // the size of the archive at the last tuning
}

// fit conditions the process on the likeliest warp of the values, which it may change.
func (o *anisotropicOutput) fit(points [][]float64, values []float64) error {
	p := &o.process
	for p.Trend = Quadratic; p.Trend > Constant && p.Trend.Terms(len(points[0]))*11/10 >= len(points); {
		p.Trend--
	}
	if err := p.Fit(points, o.warper.prepare(values, true)...); err != nil {
		return err
	}
	o.scale, o.ceiling = o.warper.choose(p), o.warper.ceiling
	return nil
}

// tune moves the hyperparameters once a sixteenth of the sample may be new.
func (o *anisotropicOutput) tune(radius float64, measured int) error {
	if 16*(measured-o.tuned) < o.process.Len() {
		return nil
	}
	o.tuned = measured
	return o.process.Tune(Tuning{
		Length: Prior{Median: 2 * radius, Spread: 1.5, Min: radius / 100, Max: 300 * radius},
		Nugget: Prior{Median: 1e-8, Spread: 8, Min: 1e-12, Max: 3},
		Steps:  4,
	})
}

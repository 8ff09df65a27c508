package kriging

import (
	"cmp"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/surrogate"
	"github.com/sapeo-go/sapeo/surrogate/internal/sample"
)

// Adaptive is the [surrogate.Model] for a search that has no metric to offer,
// or whose outputs each need their own. It fits one [Process] per output to the
// measurements nearest to a region's centre, and learns for each a full metric
// and a power of the values. Priors keep both sound with as few as n+1
// measurements in n dimensions, and each fit carries on from the last.
type Adaptive struct {
	// Neighbours is the size of the sample. Zero means 40 + 6n, or less beyond
	// 26 dimensions.
	Neighbours int
	// Isotropic keeps the metric Euclidean, and Unwarped the values as they are.
	Isotropic, Unwarped bool

	sample    sample.Source
	outputs   []*adaptiveOutput
	posterior posterior
	learned   int // the size of the archive at the last fit
}

const (
	baseNeighbours         = 40
	neighboursPerDimension = 6

	earlySteps = 3
	lateSteps  = 2
	mostSteps  = 20
)

// Validate reports options that are out of range.
func (a *Adaptive) Validate() error { return checkNeighbours(a.Neighbours) }

// Fit implements [surrogate.Model]. It fails on a plateau of all outputs.
func (a *Adaptive) Fit(measured *archive.Archive, region surrogate.Region) (surrogate.Posterior, error) {
	if len(region.Points) == 0 {
		return nil, errNoPoints
	}
	center := centerOf(region)
	n, size := len(center), a.Neighbours
	if size == 0 {
		size = min(baseNeighbours+neighboursPerDimension*n, 170+n, MaxNeighbours)
	}
	s := &a.sample
	if err := cmp.Or(a.Validate(), s.Reset(measured)); err != nil {
		return nil, err
	}
	if s.Select(center, size); len(s.X) < min(size, max(n+1, 3)) {
		return nil, errTooFew
	}
	for len(a.outputs) < len(s.Y) {
		o := newAdaptiveOutput(n, a.Isotropic, a.Unwarped)
		a.outputs, a.posterior = append(a.outputs, o), append(a.posterior, &o.scaledProcess)
	}
	radius, steps := spread(s.X), a.steps(measured.Len(), size)
	for k, o := range a.outputs {
		if err := o.fit(s.X, s.Y[k], radius, steps); err != nil {
			return nil, err
		}
	}
	if a.posterior.level() {
		return nil, errPlateau
	}
	return a.posterior, nil
}

// steps returns how often the parameters move in this fit: a few times for each
// new measurement, which weighs most while the sample is still small.
func (a *Adaptive) steps(measured, fullSize int) int {
	fresh := measured - a.learned
	a.learned = measured
	if fresh > 0 && 2*measured < fullSize {
		return earlySteps
	}
	return min(lateSteps*fresh, mostSteps)
}

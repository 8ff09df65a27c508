package kriging

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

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
	// Neighbours is the size of the sample. Zero means 20 + 6n, or less beyond
	// 30 dimensions.
	Neighbours int
	// Isotropic keeps the metric Euclidean, and Unwarped the values as they are.
	Isotropic, Unwarped bool

	sample  sample.Source
	outputs []*adaptiveOutput
}

const (
	baseNeighbours         = 20
	neighboursPerDimension = 6
)

// Validate reports options that are out of range.
func (a *Adaptive) Validate() error { return (&Local{Neighbours: a.Neighbours}).Validate() }

// Fit implements [surrogate.Model]. It fails on a plateau of all outputs.
func (a *Adaptive) Fit(measured *archive.Archive, region surrogate.Region) (surrogate.Posterior, error) {
	if len(region.Points) == 0 {
		return nil, errors.New("kriging: the region has no points")
	}
	center := region.Center
	if center == nil {
		center = centroid(region.Points)
	}
	n, size := len(center), a.Neighbours
	if size == 0 {
		size = min(baseNeighbours+neighboursPerDimension*n, 170+n, MaxNeighbours)
	}
	s := &a.sample
	if err := s.Reset(measured); err != nil {
		return nil, err
	}
	if s.Select(center, size); len(s.X) < min(size, max(n+1, 3)) {
		return nil, errTooFew
	}
	for len(a.outputs) < len(s.Y) {
		a.outputs = append(a.outputs, newAdaptiveOutput(n, a.Isotropic, a.Unwarped))
	}
	radius, varies := spread(s.X), false
	for k, o := range a.outputs {
		if err := o.fit(s.X, s.Y[k], radius, measured.Len(), size); err != nil {
			return nil, err
		}
		varies = varies || o.process.SignalDeviation(0) > 0
	}
	if !varies {
		return nil, errPlateau
	}
	return adaptivePosterior(a.outputs), nil
}

func centroid(points [][]float64) []float64 {
	center := make([]float64, len(points[0]))
	for _, point := range points {
		floats.AddScaled(center, 1/float64(len(points)), point)
	}
	return center
}

// spread returns the root mean square distance of points from their centroid.
func spread(points [][]float64) float64 {
	center, sum := centroid(points), 0.0
	for _, point := range points {
		for a, v := range point {
			sum += (v - center[a]) * (v - center[a])
		}
	}
	return math.Sqrt(sum / float64(len(points)))
}

type adaptivePosterior []*adaptiveOutput

func (p adaptivePosterior) Predict(dst *surrogate.Prediction, points [][]float64, detail surrogate.Detail) {
	dst.Resize(len(p), len(points))
	for k, o := range p {
		switch detail {
		case surrogate.Means:
			o.process.Predict(0, points, dst.Mean[k], nil)
		case surrogate.Deviations:
			o.process.Predict(0, points, dst.Mean[k], dst.SD[k])
		case surrogate.Covariances:
			if dst.Cov = slices.Grow(dst.Cov, 1)[:k+1]; dst.Cov[k] == nil {
				dst.Cov[k] = &mat.SymDense{}
			}
			o.process.Covariance(0, points, dst.Mean[k], dst.Cov[k])
			for i := range points {
				dst.SD[k][i] = math.Sqrt(dst.Cov[k].At(i, i))
			}
		}
	}
}

func (p adaptivePosterior) Condition(x, outputs []float64) error {
	if len(outputs) != len(p) || !allFinite(outputs) {
		return fmt.Errorf("kriging: %v are not %d finite values", outputs, len(p))
	}
	for k, o := range p {
		if err := o.process.Add(x, o.scale.Apply(min(outputs[k], o.ceiling))); err != nil {
			return err
		}
	}
	return nil
}

func (p adaptivePosterior) Scale(output int) surrogate.Scale { return p[output].scale }

package kriging

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/surrogate"
	"github.com/sapeo-go/sapeo/surrogate/internal/sample"
)

// Local is the [surrogate.Model] that fits one [Process] per output to the
// measurements nearest to a region's centre, or without one to each of its
// points, in the region's metric. It needs n+2 of them in n dimensions. Its
// length and nugget follow the likelihood from one fit to the next, and its
// deviations widen until its intervals hold the values that it is told.
//
// Its posterior has a joint covariance, and is also a [surrogate.Validator] and
// a [surrogate.Smooth].
type Local struct {
	// Kernel is the correlation. Zero is [Matern52].
	Kernel Kernel
	// Trend is the richest trend; a poorer one is used while points are few.
	// Zero is [Constant].
	Trend Trend
	// Neighbours is the size of a local sample. Zero means max(15, 2n+1) in n
	// dimensions for a constant trend, and grows with the trend's terms.
	Neighbours int
	// Warp lets the likelihood choose a power or the logarithm of each output.
	Warp bool
	// Inflation is the factor on the deviations at first, from 1 to 100. It then
	// follows how often the intervals miss. Zero means 2, which keeps them sound
	// in a short run that evaluates little.
	Inflation float64

	memory  memory
	sample  neighbourhood
	outputs []*localOutput
	points  [][]float64 // scratch, in the sample's coordinates
}

// Validate reports options that are out of range.
func (l *Local) Validate() error {
	if l.Inflation != 0 && !(l.Inflation >= 1 && l.Inflation <= 100) {
		return fmt.Errorf("the inflation must lie between 1 and 100, not %v", l.Inflation)
	}
	return cmp.Or(checkNeighbours(l.Neighbours), checkForm(l.Kernel, l.Trend))
}

// maxTerms keeps a fit in many dimensions affordable.
const maxTerms = 250

func (l *Local) richestTrend(dimension int) Trend {
	if l.Trend == Quadratic && l.Trend.Terms(dimension) > maxTerms {
		return Diagonal
	}
	return l.Trend
}

// pointsFor is the least sample for a trend. A full quadratic that barely fits
// is wild between the points.
func pointsFor(trend Trend, dimension int) int {
	if trend == Quadratic {
		return 4*trend.Terms(dimension)/3 + 1
	}
	return trend.Terms(dimension) + 1
}

// sampleSize grows with the pool, as a large population averages over many values.
func (l *Local) sampleSize(dimension, pool int) int {
	switch trend := l.richestTrend(dimension); {
	case l.Neighbours > 0:
		return l.Neighbours
	case trend <= Constant:
		return sample.DefaultSize(dimension)
	default:
		terms := trend.Terms(dimension)
		return max(min(2*(2*terms+4*dimension)/3, terms+150, MaxNeighbours), min(2*pool, 160))
	}
}

// Fit implements [surrogate.Model]. It fails on a plateau of all outputs,
// where a deviation of zero would be a false promise.
func (l *Local) Fit(measured *archive.Archive, region surrogate.Region) (surrogate.Posterior, error) {
	if len(region.Points) == 0 {
		return nil, errNoPoints
	}
	if err := l.Validate(); err != nil {
		return nil, err
	}
	dimension := len(region.Points[0])
	size := l.sampleSize(dimension, len(region.Points))
	least := min(size, dimension+2)
	s := &l.sample
	if measured.Len() < least {
		return nil, errTooFew
	}
	if s.gather(l.memory.recall(measured, region.Metric), region, size); len(s.entries) < least {
		return nil, errTooFew
	}
	trend := l.richestTrend(dimension)
	for trend > Constant && pointsFor(trend, dimension) > len(s.entries) {
		trend--
	}
	s.place(region.Metric, trend == Quadratic)

	objectives := len(s.entries[0].Objectives)
	for len(l.outputs) < objectives+len(s.entries[0].Constraints) {
		l.outputs = append(l.outputs, newLocalOutput(cmp.Or(l.Inflation, 2)))
	}
	varies := false
	for k, o := range l.outputs {
		o.process.Kernel, o.process.Trend, o.process.Metric = l.Kernel, trend, s.kernelMetric
		o.values, o.warps = s.output(o.values[:0], k), l.Warp
		if err := o.fit(s.points, measured.Len()); err != nil {
			return nil, err
		}
		varies = varies || o.process.SignalDeviation(0) > 0
	}
	if !varies {
		return nil, errPlateau
	}
	return (*localPosterior)(l), nil
}

// localPosterior is a Local after a successful fit.
type localPosterior Local

func (l *localPosterior) Predict(dst *surrogate.Prediction, points [][]float64, detail surrogate.Detail) {
	l.points = l.sample.coordinates(l.points, points)
	dst.Resize(len(l.outputs), len(points))
	for k, o := range l.outputs {
		predictOutput(dst, k, o.process, l.points, detail)
		if detail > surrogate.Means {
			o.widen(dst, k)
		}
	}
}

func (l *localPosterior) Condition(x, outputs []float64) error {
	if err := checkOutputs(outputs, len(l.outputs)); err != nil {
		return err
	}
	point := l.sample.add(x)
	for k, o := range l.outputs {
		if err := o.add(point, outputs[k]); err != nil {
			return err
		}
	}
	return nil
}

func (l *localPosterior) Scale(output int) surrogate.Scale { return l.outputs[output].scale }

func (l *localPosterior) Residual(x []float64) float64 {
	l.points = l.sample.coordinates(l.points, [][]float64{x})
	nearest, least := 0, math.Inf(1)
	for i, point := range l.sample.points {
		if distance := floats.Distance(point, l.points[0], 2); distance < least {
			nearest, least = i, distance
		}
	}
	n, largest := len(l.sample.points), 0.0
	residual, deviation := make([]float64, n), make([]float64, n)
	for _, o := range l.outputs {
		if o.process.LeaveOneOut(0, residual, deviation); residual[nearest] != 0 {
			largest = max(largest, math.Abs(residual[nearest])/deviation[nearest])
		}
	}
	return largest
}

func (l *localPosterior) Derivatives(output int, x, gradient []float64, hessian *mat.SymDense) float64 {
	l.points = l.sample.coordinates(l.points, [][]float64{x})
	mean := l.outputs[output].process.Derivatives(0, l.points[0], gradient, hessian)
	l.sample.pullBack(gradient, hessian)
	return mean
}

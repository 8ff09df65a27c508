package kriging

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/surrogate"
	"github.com/sapeo-go/sapeo/surrogate/internal/sample"
)

// Local is the [surrogate.Model] that fits one [Process] per output to the
// measurements nearest to a region's centre, or without one to each of its
// points. It needs n+1 of them for n ordered inputs. Its hyperparameters follow
// the likelihood from one fit to the next.
//
// Its posterior has a joint covariance, and is also a [surrogate.Validator] and
// a [surrogate.Smooth].
type Local struct {
	// Kernel is the correlation. Zero is [Matern52].
	Kernel Kernel
	// Trend is the richest trend; a poorer one is used while points are few.
	// Zero is [Constant].
	Trend Trend
	// Metric says how distance is measured. Zero is [RegionMetric].
	Metric Metric
	// Neighbours is the size of a local sample. Zero means max(15, 2n+1) in n
	// dimensions, and more for a richer trend or a metric that is learned.
	Neighbours int
	// Warp lets the likelihood choose a power or the logarithm of each output.
	Warp bool
	// Inflation is the factor on the deviations, from 1 to 100. In the region's metric
	// it then follows how often the intervals miss. Zero means [DefaultInflation].
	Inflation float64

	// A wide region has other hyperparameters than a narrow one.
	narrow, wide localFit
}

// DefaultInflation keeps the deviations sound in a short run that evaluates little.
const DefaultInflation = 2

// MaxNeighbours bounds a model's sample, whose fit takes cubic time.
const MaxNeighbours = 2000

// Metric is a way to measure distance along the ordered inputs. Each choice has
// a length of its own in all of them.
type Metric int

// The metrics, from the fewest hyperparameters to the most.
const (
	RegionMetric    Metric = iota // one length in the region's metric; AxisMetric for constraints and wide regions
	EuclideanMetric               // one length
	AxisMetric                    // one length for each input
	FullMetric                    // any linear map of the inputs
)

// Validate reports options that are out of range.
func (l *Local) Validate() error {
	switch {
	case l.Inflation != 0 && !(l.Inflation >= 1 && l.Inflation <= 100):
		return fmt.Errorf("the inflation must lie between 1 and 100, not %v", l.Inflation)
	case l.Metric < RegionMetric || l.Metric > FullMetric:
		return fmt.Errorf("kriging: unknown metric %d", l.Metric)
	}
	return cmp.Or(checkNeighbours(l.Neighbours), checkForm(l.Kernel, l.Trend))
}

func checkNeighbours(neighbours int) error {
	if neighbours != 0 && (neighbours < 3 || neighbours > MaxNeighbours) {
		return fmt.Errorf("a local sample holds 3 to %d neighbours, not %d", MaxNeighbours, neighbours)
	}
	return nil
}

// trendFor returns the richest trend that so many points support.
func (l *Local) trendFor(dimension, points int) Trend {
	const mostTerms = 250 // keeps a fit in many dimensions affordable
	trend := l.Trend
	// A full quadratic that barely fits is wild between the points.
	if terms := trend.Terms(dimension); trend == Quadratic && (terms > mostTerms || 4*terms/3 >= points) {
		trend = Diagonal
	}
	for trend > Constant && trend.Terms(dimension) >= points {
		trend--
	}
	return trend
}

// sampleSize grows with what must be estimated, and with the pool, as a large
// population averages over many values.
func (l *Local) sampleSize(metric Metric, dimension, choices, pool int) int {
	switch trend := l.trendFor(dimension, MaxNeighbours); {
	case l.Neighbours > 0:
		return l.Neighbours
	case metric != RegionMetric:
		return min(40+6*(dimension+choices), 170+dimension, MaxNeighbours)
	case trend <= Constant:
		return sample.DefaultSize(dimension + choices)
	default:
		terms := trend.Terms(dimension) + 2*choices
		return max(min(2*(2*terms+4*dimension)/3, terms+150, MaxNeighbours), min(2*pool, 160))
	}
}

// Fit implements [surrogate.Model]. It fails on a plateau of all outputs,
// where a deviation of zero would be a false promise.
func (l *Local) Fit(measured *archive.Archive, region surrogate.Region) (surrogate.Posterior, error) {
	if err := l.Validate(); err != nil {
		return nil, err
	}
	if len(region.Points) == 0 {
		return nil, surrogate.ErrTooLittleData
	}
	fit, metric := &l.narrow, l.Metric
	if region.Wide {
		fit, metric = &l.wide, cmp.Or(metric, AxisMetric)
	}
	if metric != RegionMetric {
		region.Metric = nil
	}
	s, dimension := &fit.sample, len(region.Points[0])-measured.Choices
	size := l.sampleSize(metric, dimension, measured.Choices, len(region.Points))
	s.gather(measured, region, size)
	if len(s.points) < min(size, max(dimension+1, 3)) {
		return nil, surrogate.ErrTooLittleData
	}
	for len(fit.outputs) < len(s.values) {
		// A search's metric follows the objectives, and says nothing of a constraint.
		if len(fit.outputs) >= s.objectives {
			metric = cmp.Or(metric, AxisMetric)
		}
		fit.outputs = append(fit.outputs, l.newOutput(metric, dimension, measured.Choices))
	}
	for k, o := range fit.outputs {
		o.process.Trend = l.trendFor(dimension, len(s.points))
		if err := o.fit(s, s.values[k], measured.Len()); err != nil {
			return nil, err
		}
	}
	if !slices.ContainsFunc(fit.outputs, func(o *localOutput) bool { return o.process.SignalDeviation(0) > 0 }) {
		return nil, surrogate.ErrTooLittleData
	}
	return fit, nil
}

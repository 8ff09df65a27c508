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
// the likelihood from one fit to the next. Under noise it leaves out gross errors.
//
// Its posterior has a joint covariance, and is also a [surrogate.Validator],
// a [surrogate.Noisy] and a [surrogate.Smooth].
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
	// Misses is the share of results outside their 95 % intervals that the inflation
	// settles at, up to 1/2. Zero means [DefaultMisses].
	Misses float64

	fits     [surrogate.Focused + 1]localFit // by kind of region
	smoother Smoother                        // for a basin
}

// DefaultInflation keeps the deviations sound in a short run that evaluates little.
const DefaultInflation = 2

// DefaultMisses keeps the intervals close to their nominal level.
const DefaultMisses = 0.07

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
	case !(l.Misses >= 0 && l.Misses <= 0.5):
		return fmt.Errorf("the share of misses must lie between 0 and 0.5, not %v", l.Misses)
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

// These limits keep a fit in many dimensions affordable.
const (
	mostQuadraticTerms, mostTerms = 250, 400
	mostPlainNeighbours           = 300
	mostNoisyNeighbours           = 400
	mostMetricInputs              = 200
	// mostSeparateWork bounds the constraints with a model of their own, times the inputs.
	mostSeparateWork = 80
)

// trendFor returns the richest trend that so many points support.
func (l *Local) trendFor(dimension, points int) Trend {
	trend := l.Trend
	// A full quadratic that barely fits is wild between the points.
	if terms := trend.Terms(dimension); trend == Quadratic && (terms > mostQuadraticTerms || 4*terms/3 >= points) {
		trend = Diagonal
	}
	for trend > Constant && trend.Terms(dimension) >= min(points, mostTerms) {
		trend--
	}
	return trend
}

// sampleSize grows with what must be estimated, with noise, and with the pool, as
// a large population averages over many values.
func (l *Local) sampleSize(metric Metric, region surrogate.Region, dimension, choices int) (size int) {
	switch trend := l.trendFor(dimension, MaxNeighbours); {
	case l.Neighbours > 0:
		return l.Neighbours
	case metric != RegionMetric:
		size = min(40+6*(dimension+choices), 170+dimension, MaxNeighbours)
	case trend <= Constant:
		size = min(sample.DefaultSize(dimension+choices), mostPlainNeighbours)
	default:
		terms := trend.Terms(dimension) + 2*choices
		size = max(min(2*(2*terms+4*dimension)/3, terms+150), min(2*len(region.Points), 160))
	}
	switch {
	case region.Noisy:
		return max(size, min(3*size/2, mostNoisyNeighbours))
	case region.Batched || metric != RegionMetric || l.trendFor(dimension, MaxNeighbours) < Quadratic:
		return size
	}
	// Exact values need few points to spare, and a smaller sample keeps up with the search.
	return max(5*size/6, 4*Quadratic.Terms(dimension)/3+1)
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
	if region.Kind == surrogate.Basin {
		return l.smoother.Fit(measured, region)
	}
	fit, dimension := &l.fits[region.Kind], len(region.Points[0])-measured.Choices
	metric := [...]Metric{surrogate.Pool: l.Metric, surrogate.Wide: cmp.Or(l.Metric, AxisMetric), surrogate.Survey: AxisMetric, surrogate.Focused: RegionMetric}[region.Kind]
	if metric != RegionMetric || dimension > mostMetricInputs && region.Kind != surrogate.Focused {
		region.Metric = nil
	}
	s, size := &fit.sample, l.sampleSize(metric, region, dimension, measured.Choices)
	s.gather(measured, region, size)
	fewest := 3
	if region.Kind != surrogate.Survey {
		fewest = min(size, max(dimension+1, fewest))
	}
	if len(s.points) < fewest {
		return nil, surrogate.ErrTooLittleData
	}
	if fit.groups == nil {
		fit.groups = l.newGroups(metric, s)
	}
	for _, g := range fit.groups {
		if region.Kind != surrogate.Survey || g.first >= s.objectives {
			g.process.Trend = l.trendFor(dimension, len(s.points))
		}
		if err := g.fit(s, measured.Len()); err != nil {
			return nil, err
		}
	}
	if !slices.ContainsFunc(fit.groups, (*localGroup).varies) {
		return nil, surrogate.ErrTooLittleData
	}
	return fit, nil
}

// newGroups gives each output a model of its own, unless there are too many
// constraints. In a focus all share one, so that their errors cancel where the
// slopes of an objective and its constraints do.
func (l *Local) newGroups(metric Metric, s *localSample) (groups []*localGroup) {
	outputs := len(s.values)
	if s.Kind == surrogate.Focused {
		return []*localGroup{l.newGroup(0, outputs, metric, s)}
	}
	for k := range s.objectives {
		groups = append(groups, l.newGroup(k, 1, metric, s))
		if s.Kind == surrogate.Survey {
			groups[k].survey(s)
		}
	}
	// A search's metric follows the objectives, and says nothing of a constraint.
	metric = cmp.Or(metric, AxisMetric)
	if constraints := outputs - s.objectives; constraints*s.ordered > mostSeparateWork {
		return append(groups, l.newGroup(s.objectives, constraints, metric, s))
	}
	for k := s.objectives; k < outputs; k++ {
		groups = append(groups, l.newGroup(k, 1, metric, s))
	}
	return groups
}

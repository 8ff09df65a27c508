package kriging

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/stats"
)

// errorModel says how far the mean of a place's replicates may lie from a smooth
// model. In units of the typical variance of the noise, that is
//
//	unevenness(x)/replicates + roughness + misfit(level)
//
// All its parameters are logarithms.
type errorModel struct {
	// nugget is that unit over the variance of the signal.
	nugget parameter
	// tilts give the unevenness: two for each ordered input, which is
	// standardised by center and spread.
	tilts          []parameter
	center, spread []float64
	// rough is the function's own detail, which replicates share.
	rough parameter
	// growth is the misfit at one unit from the leaders' levels, low to high.
	growth          parameter
	low, high, unit float64

	terms []float64
}

// errorSlopes holds the derivatives of a log-likelihood by the parameters of an errorModel.
type errorSlopes struct {
	nugget, rough, growth float64
	tilts                 []float64
}

var (
	noisePrior  = Prior{Median: 0.5, Spread: 3, Min: 1e-10, Max: 100}
	tiltPrior   = Prior{Median: 1, Spread: 0.8, Min: 0.05, Max: 20}
	roughPrior  = Prior{Median: 0.05, Spread: 2.5, Min: 1e-4, Max: 1e8}
	growthPrior = Prior{Median: 0.1, Spread: 3, Min: 1e-8, Max: 1e8}
)

func newErrorModel(inputs int) errorModel {
	return errorModel{
		nugget: noisePrior.parameters(1)[0],
		tilts:  tiltPrior.parameters(2 * inputs),
		rough:  roughPrior.parameters(1)[0],
		growth: growthPrior.parameters(1)[0],
		center: make([]float64, inputs), spread: make([]float64, inputs),
	}
}

// standardise takes the units from the basin's sample.
func (e *errorModel) standardise(b *basin, output int) {
	e.low, e.high = b.span(output)
	const suspect = 0.15                                           // of the sample
	if output < b.objectives && b.leaders[0].count() < confirmed { // The leader may be a gross error, which must not discredit all others.
		levels := list.Map(b.sample, func(p *place) float64 { return p.levels[output] })
		e.high = max(e.high, stats.Quantile(levels, suspect))
	}
	gaps := list.Map(b.sample, func(p *place) float64 { return e.gap(p.levels[output]) })
	slices.Sort(gaps)
	e.unit = cmp.Or(max(gaps[len(gaps)/3], b.noises[output]), gaps[len(gaps)-1], 1)
	for a := range e.center {
		e.center[a], e.spread[a] = stat.PopMeanStdDev(list.Map(b.sample, func(p *place) float64 { return p.x[a] }), nil)
	}
}

func (e *errorModel) gap(level float64) float64 { return max(e.low-level, level-e.high, 0) }

func (e *errorModel) roughness() float64 { return math.Exp(e.rough.value) }

// evidentRoughness leaves out what is mostly the prior's. To chase so little would waste replicates.
func (e *errorModel) evidentRoughness() float64 {
	const slight = 0.5
	rough := e.roughness()
	return rough * rough / (rough + slight)
}

func (e *errorModel) misfit(level float64) float64 {
	const widest = 1e12 // in units; it keeps the variance finite
	gap := min(e.gap(level)/e.unit, widest)
	return math.Exp(e.growth.value) * gap * gap
}

// unevenness also leaves the terms of its logarithm in e.terms.
func (e *errorModel) unevenness(x []float64) float64 {
	const edge = 3 // in deviations; no trend holds beyond the sample
	e.terms = e.terms[:0]
	for a, center := range e.center {
		z := min(max((x[a]-center)/cmp.Or(e.spread[a], 1), -edge), edge)
		e.terms = append(e.terms, z, math.Sqrt(1+z*z)-math.Sqrt2)
	}
	var sum float64
	for i, term := range e.terms {
		sum += e.tilts[i].value * term
	}
	return math.Exp(sum)
}

// variance returns that of the mean of a row.
func (e *errorModel) variance(r *row) float64 {
	return e.unevenness(r.x)/r.count() + e.roughness() + e.misfit(r.level)
}

// addSlopes adds a row's part. byVariance is the derivative by its variance, and
// noise the variance of one unit.
func (e *errorModel) addSlopes(dst *errorSlopes, r *row, byVariance, noise float64) {
	unevenness := e.unevenness(r.x)
	byNoise := byVariance*unevenness/r.count() + (r.scatter/(noise*unevenness)-r.count()+1)/2
	byRough, byGrowth := byVariance*e.roughness(), byVariance*e.misfit(r.level)
	floats.AddScaled(dst.tilts, byNoise, e.terms)
	dst.rough += byRough
	dst.growth += byGrowth
	dst.nugget += byNoise + byRough + byGrowth
}

func (e *errorModel) climb(slopes *errorSlopes) {
	e.nugget.climb(slopes.nugget)
	e.rough.climb(slopes.rough)
	e.growth.climb(slopes.growth)
	for i, slope := range slopes.tilts {
		e.tilts[i].climb(slope)
	}
}

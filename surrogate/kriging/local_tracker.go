package kriging

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/internal/linalg"
)

// parameter climbs its posterior by the sign of the slope (Rprop: Riedmiller and
// Braun 1993). Unlike [Process.Tune], that needs no line search and is not upset
// when the data change between steps.
type parameter struct {
	logPrior
	value         float64
	stride, slope float64 // the last ones; the stride is in deviations of the prior
}

// parameters returns count logarithms of a hyperparameter, at the prior's median.
func (r Prior) parameters(count int) []parameter {
	const firstStride = 0.2
	prior := r.logarithmic(r.Min, r.Max)
	return slices.Repeat([]parameter{{logPrior: prior, value: prior.mean, stride: firstStride}}, count)
}

// climb takes one step, given the slope of the log-likelihood.
func (p *parameter) climb(slope float64) {
	const (
		rounding                      = 1e-6 // whose sign is no guide
		shortestStride, longestStride = 0.03, 0.5
		leastShrinkage, growth        = 0.1, 1.3
	)
	slope -= p.precision * (p.value - p.mean)
	switch turn := slope * p.slope; {
	case !(math.Abs(slope) > rounding):
		return
	case turn > 0:
		p.stride = min(growth*p.stride, longestStride)
	case turn < 0: // Go back to where a straight slope would be zero.
		p.stride = max(p.stride*max(slope/(slope-p.slope), leastShrinkage), shortestStride)
	}
	p.slope = slope
	p.value = p.clamp(p.value + math.Copysign(p.stride/math.Sqrt(p.precision), slope))
}

// tracker holds the hyperparameters of a process whose data change.
type tracker struct {
	// lengths and nugget are logarithms. The ordered inputs' lengths are in units of unit.
	lengths []parameter
	nugget  parameter
	unit    float64
	// absolute leaves the unit out, and rough ties the nugget's prior to the first length.
	absolute, rough bool
	// logMetric, if there is one, is the symmetric B of the metric exp(B). Its upper triangle is used.
	logMetric []parameter

	gradient     likelihoodGradient
	root, square linalg.Matrix
}

// A length is in units of the sample's radius, so it carries over between fits.
var (
	lengthPriors = [...]Prior{
		RegionMetric:    {Median: 3.2, Spread: 0.85, Min: 0.02, Max: 300},
		EuclideanMetric: {Median: 3.5, Spread: 1.3, Min: 0.02, Max: 300},
		AxisMetric:      {Median: 2, Spread: 1.5, Min: 0.02, Max: 300},
		FullMetric:      {Median: 3.5, Spread: 1.3, Min: 0.02, Max: 300},
	}
	stretchPrior = Prior{Median: 1, Spread: 0.5, Min: 0.0025, Max: 400}
	choicePrior  = Prior{Median: 2, Spread: 2, Min: 0.05, Max: 1e4}
	nuggetPrior  = Prior{Median: 1e-8, Spread: 10, Min: 1e-12, Max: 3}
)

func newTracker(metric Metric, dimension, choices int) tracker {
	t := tracker{lengths: lengthPriors[metric].parameters(1), nugget: nuggetPrior.parameters(1)[0]}
	switch metric {
	case RegionMetric:
		t.rough = true
		t.lengths[0].value = 0 // A short length doubts more, until the data say otherwise.
	case AxisMetric:
		t.lengths = lengthPriors[metric].parameters(dimension)
	case FullMetric:
		t.logMetric = Prior{Median: 1, Spread: 1 / float64(dimension), Min: 0.05, Max: 20}.parameters(dimension * dimension)
		for a := range dimension {
			t.logMetric[a*dimension+a] = stretchPrior.parameters(1)[0]
		}
	}
	t.lengths = append(t.lengths, choicePrior.parameters(choices)...)
	return t
}

// climb takes one step up from the fit of p.
func (t *tracker) climb(p *Process) {
	p.differentiate(&t.gradient)
	if t.rough {
		t.nugget.mean = expectedNugget(t.lengths[0].value)
	}
	t.nugget.climb(t.gradient.Nugget)
	for i, slope := range t.gradient.Lengths {
		t.lengths[i].climb(slope)
	}
	// The gradient by a small factor in front of the metric stands in for that by B.
	n := t.gradient.Metric.SymmetricDim()
	for i := range t.logMetric {
		if a, b := i/n, i%n; a <= b {
			t.logMetric[i].climb(t.gradient.Metric.At(a, b))
		}
	}
}

// expectedNugget takes and returns logarithms. A short length is the sign of a
// rugged function, which a long one with a nugget often explains better. But the
// likelihood is level in a small nugget, so only the prior can lead there.
func expectedNugget(length float64) float64 {
	const smoothLength, steepness, largest = 2, 15, -2
	return min(math.Log(nuggetPrior.Median)+steepness*max(math.Log(smoothLength)-length, 0), largest)
}

// apply hands the hyperparameters to p, for its next fit.
func (t *tracker) apply(p *Process) {
	p.Nugget, p.Lengths = math.Exp(t.nugget.value), linalg.Zeros(p.Lengths, len(t.lengths))
	for i, length := range t.lengths {
		p.Lengths[i] = math.Exp(length.value)
		if !t.absolute && i < max(len(t.lengths)-p.Choices, 1) {
			p.Lengths[i] *= t.unit
		}
	}
	if t.logMetric != nil {
		t.exponentiate(p.Metric)
	}
}

// exponentiate sets metric to (I + B/32)³², which is close to exp(B).
func (t *tracker) exponentiate(metric *mat.Dense) {
	const squarings = 5
	n, _ := metric.Dims()
	t.root.Reset(n, n)
	for a := range n {
		for b := a; b < n; b++ {
			t.root.Set(a, b, t.logMetric[a*n+b].value/(1<<squarings))
		}
		t.root.Row(a)[a]++
	}
	t.root.Mirror()
	for range squarings {
		t.square.Reset(n, n)
		t.square.AddMul(1, &t.root, &t.root)
		t.root, t.square = t.square, t.root
	}
	for a := range n {
		metric.SetRow(a, t.root.Row(a))
	}
}

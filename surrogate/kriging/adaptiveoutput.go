package kriging

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/internal/linalg"
)

// Medians and deviations of the normal priors. Lengths are in units of the
// sample's spread, and all but the power are logarithms.
const (
	lengthMedian   = 2.5
	lengthSpread   = 1.0
	nuggetMedian   = 1e-5
	nuggetSpread   = 3.0
	powerMedian    = 0.5
	powerSpread    = 0.5
	shiftMedian    = 1.0
	shiftSpread    = 1.0
	axisSpread     = 0.5
	rotationSpread = 0.3
)

// adaptiveOutput is the model of one output. Its metric is exp(B) for a
// symmetric B, whose diagonal scales the axes.
type adaptiveOutput struct {
	process Process
	scale   powerScale
	ceiling float64
	// learned is the size of the archive when the parameters last moved.
	learned int

	length, nugget, power, shift parameter
	logMetric                    []parameter // B, of which the upper triangle is used

	values, sorted, warped []float64
	residual, deviation    []float64
	gradient               Gradient
	root, square           linalg.Matrix
}

func newAdaptiveOutput(n int, isotropic, unwarped bool) *adaptiveOutput {
	o := &adaptiveOutput{
		process: Process{Lengths: []float64{1}},
		length:  newParameter(math.Log(lengthMedian), lengthSpread, -4, 5),
		nugget:  newParameter(math.Log(nuggetMedian), nuggetSpread, lowestNugget, 2),
		power:   newParameter(powerMedian, powerSpread, lowestPower, 2),
		shift:   newParameter(math.Log(shiftMedian), shiftSpread, lowestShift, 5),
	}
	if unwarped {
		o.power = newParameter(1, powerSpread, 1, 1)
	}
	if isotropic {
		return o
	}
	o.process.Metric = mat.NewDense(n, n, nil)
	o.logMetric = slices.Repeat([]parameter{newParameter(0, rotationSpread/math.Sqrt(float64(n)), -3, 3)}, n*n)
	for a := range n {
		o.logMetric[a*n+a] = newParameter(0, axisSpread, -6, 6)
	}
	return o
}

const (
	lowestNugget = -24.0
	lowestPower  = 0.05
	lowestShift  = -4.6
	earlySteps   = 4
	lateSteps    = 2
)

// fit conditions the process on the sample, after moving the parameters if
// there are new measurements. Each weighs most while the sample is still small.
func (o *adaptiveOutput) fit(points [][]float64, values []float64, radius float64, measured, fullSize int) error {
	o.setValues(values)
	steps := 0
	switch {
	case measured == o.learned || o.sorted[0] == o.sorted[len(values)-1]:
	case 2*measured < fullSize:
		steps = earlySteps
	default:
		steps = min(lateSteps*(measured-o.learned), 20)
	}
	for o.learned = measured; ; steps-- {
		o.apply(radius)
		if err := o.process.Fit(points, o.warped); err != nil || steps <= 0 {
			return err
		}
		o.climbWarp()
		o.climbKernel()
	}
}

// setValues measures the values from their least, in units of the gap to their median.
func (o *adaptiveOutput) setValues(values []float64) {
	o.sorted = append(o.sorted[:0], values...)
	slices.Sort(o.sorted)
	o.ceiling = ceiling(o.sorted)
	o.scale.least, o.scale.gap = o.sorted[0], 1
	for _, y := range o.sorted[len(values)/2:] {
		if y > o.scale.least {
			o.scale.gap = min(y, o.ceiling) - o.scale.least
			break
		}
	}
	o.values = o.values[:0]
	for _, y := range values {
		o.values = append(o.values, min(y, o.ceiling))
	}
}

// apply hands the parameters to the process and the scale.
func (o *adaptiveOutput) apply(radius float64) {
	o.process.Lengths[0], o.process.Nugget = radius*math.Exp(o.length.value), math.Exp(o.nugget.value)
	o.scale.set(o.power.value, math.Exp(o.shift.value))
	o.warped = o.warped[:0]
	for _, y := range o.values {
		o.warped = append(o.warped, o.scale.Apply(y))
	}
	if o.logMetric != nil {
		o.exponentiate()
	}
}

// exponentiate sets the metric to (I + B/32)³², which is close to exp(B).
func (o *adaptiveOutput) exponentiate() {
	const squarings = 5
	n, _ := o.process.Metric.Dims()
	o.root.Reset(n, n)
	for a := range n {
		for b := a; b < n; b++ {
			o.root.Set(a, b, o.logMetric[a*n+b].value/(1<<squarings))
		}
		o.root.Row(a)[a]++
	}
	o.root.Mirror()
	for range squarings {
		o.square.Reset(n, n)
		o.square.AddMul(1, &o.root, &o.root)
		o.root, o.square = o.square, o.root
	}
	for a := range n {
		o.process.Metric.SetRow(a, o.root.Row(a))
	}
}

func (o *adaptiveOutput) climbKernel() {
	o.process.LikelihoodGradient(&o.gradient)
	o.length.climb(o.gradient.Lengths[0])
	o.nugget.climb(o.gradient.Nugget)
	if o.logMetric == nil {
		return
	}
	// The gradient by a small factor in front of the metric stands in for that by B.
	n := o.gradient.Metric.SymmetricDim()
	for a := range n {
		for b := a; b < n; b++ {
			o.logMetric[a*n+b].climb(o.gradient.Metric.At(a, b))
		}
	}
}

// climbWarp follows the likelihood of the values in their own units: that of
// the warped values z, times the Jacobian. Its slope by zᵢ is −residual/deviation²
// of the prediction that leaves point i out.
func (o *adaptiveOutput) climbWarp() {
	n := len(o.values)
	o.residual, o.deviation = linalg.Zeros(o.residual, n), linalg.Zeros(o.deviation, n)
	o.process.LeaveOneOut(0, o.residual, o.deviation)
	floats.Div(o.residual, o.deviation)
	floats.Div(o.residual, o.deviation)
	var byPower, byShift float64
	s, counted := o.scale, float64(n-1)/float64(n) // The restricted likelihood counts one value less.
	for i, z := range o.warped {
		v := s.shifted(o.values[i])
		raised, logarithm := 1+s.power*z, math.Log(v)
		byPower += counted*logarithm - o.residual[i]*(raised*logarithm-z)/s.power
		byShift += (counted*(s.power-1) - o.residual[i]*raised) * s.shift / v
	}
	o.power.climb(byPower)
	o.shift.climb(byShift)
}

// parameter has a normal prior, and climbs the posterior by the sign of its
// slope (Rprop: Riedmiller and Braun 1993). That needs no line search, and is
// not upset when the data change between steps.
type parameter struct {
	value, low, high float64
	median, spread   float64
	step, slope      float64 // the last ones; the step is in units of spread
}

const (
	shortestStride = 0.03
	longestStride  = 0.5
)

func newParameter(median, spread, low, high float64) parameter {
	return parameter{value: median, low: low, high: high, median: median, spread: spread, step: 0.2}
}

// climb takes one step, given the slope of the log-likelihood.
func (p *parameter) climb(slope float64) {
	slope -= (p.value - p.median) / (p.spread * p.spread)
	if !(math.Abs(slope) > 1e-6) { // The sign of a rounding error is no guide.
		return
	}
	if turn := slope * p.slope; turn > 0 {
		p.step = min(1.3*p.step, longestStride)
	} else if turn < 0 {
		p.step = max(p.step/2, shortestStride)
	}
	p.slope = slope
	p.value = min(max(p.value+math.Copysign(p.step*p.spread, slope), p.low), p.high)
}

// powerScale is the Box–Cox scale (v^power − 1)/power of v = (y − least)/gap + shift.
// Below v = knee it goes on as its tangent.
type powerScale struct {
	least, gap, power, shift float64
	knee, atKnee, slope      float64
}

const kneeShare = 0.3

func (s *powerScale) set(power, shift float64) {
	s.power, s.shift, s.knee = power, shift, kneeShare*shift
	raised := math.Pow(s.knee, power)
	s.atKnee, s.slope = (raised-1)/power, raised/s.knee
}

func (s powerScale) shifted(y float64) float64 { return (y-s.least)/s.gap + s.shift }

func (s powerScale) Apply(y float64) float64 {
	v := s.shifted(y)
	if v <= s.knee {
		return s.atKnee + s.slope*(v-s.knee)
	}
	return (math.Exp(s.power*math.Log(v)) - 1) / s.power
}

func (s powerScale) Invert(z float64) float64 {
	v := s.knee + (z-s.atKnee)/s.slope
	if z > s.atKnee {
		v = math.Exp(math.Log(1+s.power*z) / s.power)
	}
	return min(s.least+s.gap*(v-s.shift), math.MaxFloat64)
}

package kriging

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/internal/linalg"
)

// The priors are normal in the power and in the logarithms of the rest. The
// length is in units of the sample's spread.
const (
	lengthMedian   = 3.5
	lengthSpread   = 1.3
	nuggetMedian   = 1e-8
	nuggetSpread   = 4.0
	powerMedian    = 1.0
	powerSpread    = 0.5
	shiftMedian    = 1.0
	shiftSpread    = 1.0
	axisSpread     = 0.5
	rotationSpread = 1.0 // over the dimension
)

// adaptiveOutput is the model of one output. Its metric is exp(B) for a
// symmetric B, whose diagonal scales the axes.
type adaptiveOutput struct {
	scaledProcess
	warp powerScale

	length, nugget, power, shift parameter
	logMetric                    []parameter // B, of which the upper triangle is used

	values, sorted, warped []float64
	residual, deviation    []float64
	gradient               likelihoodGradient
	root, square           linalg.Matrix
}

func newAdaptiveOutput(n int, isotropic, unwarped bool) *adaptiveOutput {
	o := &adaptiveOutput{
		length: newParameter(math.Log(lengthMedian), lengthSpread, -4, 5),
		nugget: newParameter(math.Log(nuggetMedian), nuggetSpread, -18, 2),
		power:  newParameter(powerMedian, powerSpread, 0.05, 2),
		shift:  newParameter(math.Log(shiftMedian), shiftSpread, -4.6, 5),
	}
	o.process.Lengths, o.scale = []float64{1}, &o.warp
	if unwarped {
		o.power = newParameter(1, powerSpread, 1, 1)
	}
	if isotropic {
		return o
	}
	o.process.Metric = mat.NewDense(n, n, nil)
	o.logMetric = slices.Repeat([]parameter{newParameter(0, rotationSpread/float64(n), -3, 3)}, n*n)
	for a := range n {
		o.logMetric[a*n+a] = newParameter(0, axisSpread, -6, 6)
	}
	return o
}

// fit conditions the process on the sample, after moving the parameters by some steps.
func (o *adaptiveOutput) fit(points [][]float64, values []float64, radius float64, steps int) error {
	if o.setValues(values); o.sorted[0] == o.sorted[len(values)-1] {
		steps = 0
	}
	o.process.Trend = Constant
	if len(points) >= 4*Quadratic.Terms(len(points[0])) {
		o.process.Trend = Quadratic
	}
	for ; ; steps-- {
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
	o.values = append(o.values[:0], values...)
	o.sorted, o.ceiling = capPenalties(o.sorted, o.values)
	o.warp.least, o.warp.gap = o.sorted[0], 1
	for _, y := range o.sorted[len(values)/2:] {
		if y > o.warp.least {
			o.warp.gap = y - o.warp.least
			break
		}
	}
}

// apply hands the parameters to the process and the scale.
func (o *adaptiveOutput) apply(radius float64) {
	o.process.Lengths[0], o.process.Nugget = radius*math.Exp(o.length.value), math.Exp(o.nugget.value)
	o.warp.set(o.power.value, math.Exp(o.shift.value))
	o.warped = o.warped[:0]
	for _, y := range o.values {
		o.warped = append(o.warped, o.warp.Apply(y))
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
	o.process.differentiate(&o.gradient)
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
	s, counted := &o.warp, o.process.freedom()/float64(n) // The restricted likelihood counts fewer values.
	for i, z := range o.warped {
		v := s.shifted(o.values[i])
		raised, logarithm := 1+s.power*z, math.Log(v)
		byPower += counted*logarithm - o.residual[i]*(raised*logarithm-z)/s.power
		byShift += (counted*(s.power-1) - o.residual[i]*raised) * s.shift / v
	}
	o.power.climb(byPower)
	o.shift.climb(byShift)
}

package kriging

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/internal/linalg"
	"github.com/sapeo-go/sapeo/internal/number"
)

// MaxPoints bounds the points and the trend terms of a fit. A matrix of this order takes 800 MB.
const MaxPoints = 10_000

const (
	defaultNugget = 1e-10
	// A trend term is left out when the others explain all but this share of its square.
	dependence = 1e-12
	// leastVariance is the rounding error of a standardised output, squared.
	leastVariance = 1e-32
)

// Process is a Kriging model of one or more outputs measured at the same
// points. The outputs share the hyperparameters, and so one factorisation;
// each has its own trend coefficients and variance.
//
// The zero value is ordinary Kriging with a Matérn 5/2 kernel of length 1. A
// Process keeps its memory from one fit to the next and must not be copied
// after use. Changes to its fields take effect at the next Fit or Refit.
// Predict, Covariance and Derivatives may run concurrently with
// each other; no other method may.
type Process struct {
	// Kernel and Trend are [Matern52] and [Constant] if zero.
	Kernel Kernel
	Trend  Trend
	// Choices is how many of the inputs, the last ones, are unordered: any two
	// of their values are at distance 1. The trend and the metric cover the
	// ordered inputs, of which there must be one.
	Choices int
	// Lengths are the correlation lengths: one for all inputs, one for each, or
	// one for the ordered inputs and then one for each choice. None means 1.
	Lengths []float64
	// Metric, if not nil, is a square matrix by which the kernel multiplies
	// each point before it divides by the lengths.
	Metric *mat.Dense
	// Couplings, unless empty, has a positive number for each input, and makes the
	// kernel a product over the inputs. A small one lets the others act regardless of
	// that input, as in a sum. Such a process has no Derivatives.
	Couplings []float64
	// Solos, unless empty, has a positive number for each of the Couplings: the variance
	// that the input adds by itself, over that of the product. With a small coupling it
	// makes an input a mere term of a sum, while others interact.
	Solos []float64
	// Nugget is the noise variance over the signal variance. Zero means 1e-10.
	// A fit raises it tenfold, for that fit alone, until K can be factorised.
	Nugget float64
	// Noises, unless empty, adds to the nugget point by point. Added points get none.
	Noises []float64
	// Variance is the signal variance σ² of every output, if it is known.
	// Zero means that it is estimated.
	Variance float64
	// Unrestricted selects the plain likelihood. The default, the restricted
	// likelihood, allows for the trend having been estimated from the same data.
	Unrestricted bool

	// The data.
	frame   frame
	points  placement
	centers linalg.Matrix // the kernel's coordinates, one point in each row
	outputs []output

	// What the outputs share.
	kernel    Kernel
	trend     Trend
	nugget    float64
	couplings []float64
	solos     []float64
	factor    linalg.Cholesky // K = UᵀU
	basis     linalg.Matrix   // U⁻ᵀF
	gram      linalg.Matrix   // G = FᵀK⁻¹F
	normal    linalg.Cholesky // of G
	rank      int             // of G
	precision precision

	// One column for each output, in standard units.
	coefficients linalg.Matrix // β
	weights      linalg.Matrix // K⁻¹(y − Fβ)

	correction linalg.Matrix
	vector     []float64
	search     search
}

type output struct {
	values []float64
	unit
	misfit   float64 // (y − Fβ)ᵀK⁻¹(y − Fβ), in standard units
	variance float64 // σ², in standard units
}

var errNotFitted = errors.New("kriging: no points have been fitted")

// Fit conditions p on the outputs y measured at the points x, which it copies.
// It costs O(n³) for n points and leaves the hyperparameters alone.
func (p *Process) Fit(x [][]float64, y ...[]float64) error {
	if len(x) == 0 || len(x[0]) == 0 {
		return errors.New("kriging: need at least one point and one input")
	}
	if len(x) > MaxPoints {
		return fmt.Errorf("kriging: %d points are more than the limit of %d", len(x), MaxPoints)
	}
	for _, point := range x {
		if err := checkPoint(point, len(x[0])); err != nil {
			return err
		}
	}
	if len(p.Noises) > 0 && (len(p.Noises) != len(x) || !(slices.Min(p.Noises) >= 0)) {
		return fmt.Errorf("kriging: %d points need as many noises, none of them negative", len(x))
	}
	if err := errors.Join(p.check(len(x[0])), p.store(len(x), y)); err != nil {
		p.outputs = p.outputs[:0]
		return err
	}
	p.frame.enclose(x, p.Choices)
	if len(p.Noises) > 0 { // The trend is best conditioned around the point that weighs most.
		copy(p.frame.center, x[floats.MinIdx(p.Noises)])
	}
	p.frame.measure(p)
	p.frame.place(&p.points, x, p.Trend)
	return p.factorize()
}

// Refit fits the same data again, after a change to p's fields.
func (p *Process) Refit() error {
	if len(p.outputs) == 0 {
		return errNotFitted
	}
	if err := p.check(p.frame.inputs()); err != nil {
		return err
	}
	p.frame.measure(p)
	p.frame.project(&p.points, p.Trend)
	return p.factorize()
}

// SetOutputs replaces the outputs, at O(n²) for each.
func (p *Process) SetOutputs(y ...[]float64) error {
	if len(p.outputs) == 0 {
		return errNotFitted
	}
	if err := p.store(p.Len(), y); err != nil {
		return err
	}
	p.solve()
	return nil
}

// keep drops every output but one, without solving again.
func (p *Process) keep(output int) {
	p.outputs[0], p.outputs[output] = p.outputs[output], p.outputs[0]
	p.outputs = p.outputs[:1]
	for _, m := range []*linalg.Matrix{&p.coefficients, &p.weights} {
		p.vector = m.Column(p.vector, output)
		m.Reset(len(p.vector), 1)
		m.SetColumn(0, p.vector)
	}
}

// Len returns the number of points fitted.
func (p *Process) Len() int {
	_, n := p.points.offset.Dims()
	return n
}

// SignalDeviation returns σ for one output. An estimated σ is zero when all
// values are equal: the data then say nothing of the uncertainty, and the
// predicted deviations of zero are not to be trusted.
func (p *Process) SignalDeviation(output int) float64 {
	o := &p.outputs[output]
	if o.flat && p.Variance == 0 {
		return 0
	}
	return o.size * math.Sqrt(o.variance)
}

// NoiseDeviation returns the deviation of one output's noise, from the nugget in use.
func (p *Process) NoiseDeviation(output int) float64 {
	return p.SignalDeviation(output) * math.Sqrt(p.nugget)
}

// lengthOf returns the index in Lengths of an input's length.
func (p *Process) lengthOf(input int) int {
	return max(input-(p.frame.inputs()-max(len(p.Lengths), 1)), 0)
}

func checkPoint(x []float64, dimension int) error {
	if len(x) != dimension || !number.AllFinite(x) {
		return fmt.Errorf("kriging: point %v does not have %d finite coordinates", slices.Clone(x), dimension)
	}
	return nil
}

func (p *Process) check(dimension int) error {
	if err := checkForm(p.Kernel, p.Trend); err != nil {
		return err
	}
	ordered := dimension - p.Choices
	switch {
	case p.Trend.Terms(ordered) > MaxPoints:
		return fmt.Errorf("kriging: %d trend terms are more than the limit of %d", p.Trend.Terms(ordered), MaxPoints)
	case p.Choices < 0 || ordered < 1:
		return fmt.Errorf("kriging: %d choices among %d inputs, of which one must be ordered", p.Choices, dimension)
	case len(p.Lengths) > 1 && len(p.Lengths) != dimension && len(p.Lengths) != 1+p.Choices:
		return fmt.Errorf("kriging: %d lengths for %d inputs", len(p.Lengths), dimension)
	case !number.AllFinite(p.Lengths) || len(p.Lengths) > 0 && slices.Min(p.Lengths) <= 0:
		return fmt.Errorf("kriging: lengths %v must be positive and finite", p.Lengths)
	case !number.Finite(p.Nugget+p.Variance) || min(p.Nugget, p.Variance) < 0:
		return fmt.Errorf("kriging: nugget %v and variance %v must be finite and not negative", p.Nugget, p.Variance)
	}
	if p.Metric != nil {
		if rows, cols := p.Metric.Dims(); rows != ordered || cols != ordered {
			return fmt.Errorf("kriging: a %d×%d metric for %d ordered inputs", rows, cols, ordered)
		}
	}
	return p.checkCouplings(dimension)
}

func checkForm(kernel Kernel, trend Trend) error {
	switch {
	case kernel < Matern52 || kernel > SquaredExponential:
		return fmt.Errorf("kriging: unknown kernel %d", kernel)
	case trend < ZeroMean || trend > Quadratic:
		return fmt.Errorf("kriging: unknown trend %d", trend)
	}
	return nil
}

// checkOutputs reports why y is not a measurement of so many outputs.
func checkOutputs(y []float64, outputs int) error {
	if len(y) != outputs || !number.AllFinite(y) {
		// The copy lets the caller keep y on its stack.
		return fmt.Errorf("kriging: %v are not %d finite values", slices.Clone(y), outputs)
	}
	return nil
}

func (p *Process) store(n int, y [][]float64) error {
	if len(y) == 0 {
		return errors.New("kriging: need at least one output")
	}
	for k, values := range y {
		if len(values) != n || !number.Finite(slices.Max(values)-slices.Min(values)) {
			return fmt.Errorf("kriging: output %d does not have %d finite values", k, n)
		}
	}
	p.outputs = slices.Grow(p.outputs[:0], len(y))[:len(y)]
	for k, values := range y {
		p.outputs[k].values = append(p.outputs[k].values[:0], values...)
	}
	return nil
}

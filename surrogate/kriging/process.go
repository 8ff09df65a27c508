package kriging

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/internal/linalg"
)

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
// Predict, PredictAll, Covariance and Derivatives may run concurrently with
// each other; no other method may.
type Process struct {
	Kernel Kernel
	Trend  Trend
	// Lengths are the correlation lengths: one for all inputs, or one for each. None means 1.
	Lengths []float64
	// Metric, if not nil, is a square matrix by which the kernel multiplies
	// each point before it divides by the lengths. The trend ignores it.
	Metric *mat.Dense
	// Nugget is the noise variance over the signal variance. Zero means 1e-10.
	// A fit raises it tenfold, for that fit alone, until K can be factorised.
	Nugget float64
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
	factor    linalg.Cholesky // K = UᵀU
	basis     linalg.Matrix   // U⁻ᵀF
	normal    linalg.Cholesky // G = FᵀK⁻¹F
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
	for _, point := range x {
		if err := checkPoint(point, len(x[0])); err != nil {
			return err
		}
	}
	if err := errors.Join(p.check(len(x[0])), p.store(len(x), y)); err != nil {
		p.outputs = p.outputs[:0]
		return err
	}
	p.frame.enclose(x)
	p.frame.measure(p)
	p.frame.place(&p.points, x, p.Trend)
	return p.factorize()
}

// Refit fits the same data again, after a change to p's fields.
func (p *Process) Refit() error {
	if len(p.outputs) == 0 {
		return errNotFitted
	}
	if err := p.check(len(p.frame.center)); err != nil {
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

func checkPoint(x []float64, dimension int) error {
	if len(x) != dimension || !allFinite(x) {
		return fmt.Errorf("kriging: point %v does not have %d finite coordinates", slices.Clone(x), dimension)
	}
	return nil
}

func (p *Process) check(dimension int) error {
	switch {
	case p.Kernel < Matern52 || p.Kernel > SquaredExponential:
		return fmt.Errorf("kriging: unknown kernel %d", p.Kernel)
	case p.Trend < ZeroMean || p.Trend > Quadratic:
		return fmt.Errorf("kriging: unknown trend %d", p.Trend)
	case len(p.Lengths) > 1 && len(p.Lengths) != dimension:
		return fmt.Errorf("kriging: %d lengths for %d inputs", len(p.Lengths), dimension)
	case !allFinite(p.Lengths) || len(p.Lengths) > 0 && slices.Min(p.Lengths) <= 0:
		return fmt.Errorf("kriging: lengths %v must be positive and finite", p.Lengths)
	case !finite(p.Nugget+p.Variance) || min(p.Nugget, p.Variance) < 0:
		return fmt.Errorf("kriging: nugget %v and variance %v must be finite and not negative", p.Nugget, p.Variance)
	}
	if p.Metric != nil {
		if rows, cols := p.Metric.Dims(); rows != dimension || cols != dimension {
			return fmt.Errorf("kriging: a %d×%d metric for %d inputs", rows, cols, dimension)
		}
	}
	return nil
}

func (p *Process) store(n int, y [][]float64) error {
	if len(y) == 0 {
		return errors.New("kriging: need at least one output")
	}
	for k, values := range y {
		if len(values) != n || !finite(slices.Max(values)-slices.Min(values)) {
			return fmt.Errorf("kriging: output %d does not have %d finite values", k, n)
		}
	}
	p.outputs = slices.Grow(p.outputs[:0], len(y))[:len(y)]
	for k, values := range y {
		p.outputs[k].values = append(p.outputs[k].values[:0], values...)
	}
	return nil
}

// factorize computes what the outputs share, and then solves for them.
func (p *Process) factorize() error {
	p.kernel, p.trend, p.nugget = p.Kernel, p.Trend, p.Nugget
	if p.nugget == 0 {
		p.nugget = defaultNugget
	}
	p.centers.Transpose(&p.points.kernel)
	for !p.factorizeCorrelations() {
		if p.nugget > 1 {
			p.outputs = p.outputs[:0]
			return errors.New("kriging: the scaled distances between the points are not finite")
		}
		p.nugget = max(10*p.nugget, 1e-15)
	}
	p.basis.Transpose(&p.points.terms)
	p.factor.Forward(&p.basis)
	p.factorizeTrend()
	p.solve()
	return nil
}

func (p *Process) factorizeCorrelations() (ok bool) {
	n := p.Len()
	p.pairwise(&p.factor.Matrix, p.kernel.correlate)
	for i := range n {
		p.factor.Set(i, i, p.factor.At(i, i)+p.nugget)
	}
	return p.factor.Factorize(p.leastPivot()/(1+p.nugget)) == n
}

// leastPivot is half of what exact arithmetic guarantees: less means that rounding has taken over.
func (p *Process) leastPivot() float64 { return p.nugget / 2 }

// pairwise sets the upper triangle of dst to f of the squared distances between the points.
func (p *Process) pairwise(dst *linalg.Matrix, f func([]float64)) {
	n := p.Len()
	dst.Reset(n, n)
	for i := range n {
		f(dst.SquaredDistances(i, linalg.TileStart(i), p.centers.Row(i), &p.points.kernel))
	}
}

func (p *Process) factorizeTrend() {
	_, terms := p.basis.Dims()
	p.normal.Reset(terms, terms)
	p.normal.AddGram(1, &p.basis)
	p.rank = p.normal.Factorize(dependence)
	p.precision.current = false
}

// solve finds each output's coefficients, variance and weights.
func (p *Process) solve() {
	n, terms := p.basis.Dims()
	residual := &p.weights
	residual.Reset(n, len(p.outputs))
	for k := range p.outputs {
		o := &p.outputs[k]
		o.unit = unitOf(o.values, p.trend)
		for i, v := range o.values {
			residual.Set(i, k, (v-o.origin)/o.size)
		}
	}
	p.factor.Forward(residual)

	// The second pass wins back the digits that the normal equations lose.
	p.coefficients.Reset(terms, len(p.outputs))
	for range 2 {
		p.correction.Reset(terms, len(p.outputs))
		p.correction.AddTransMul(1, &p.basis, residual)
		p.normal.Solve(&p.correction)
		residual.AddMul(-1, &p.basis, &p.correction)
		for t := range terms {
			floats.Add(p.coefficients.Row(t), p.correction.Row(t))
		}
	}
	for k := range p.outputs {
		p.vector = residual.Column(p.vector, k)
		p.outputs[k].misfit = floats.Dot(p.vector, p.vector)
		p.outputs[k].variance = p.varianceOf(&p.outputs[k])
	}
	p.factor.Backward(residual)
}

func (p *Process) varianceOf(o *output) float64 {
	switch {
	case p.Variance > 0:
		return p.Variance / o.size / o.size
	case p.Len() <= p.rank:
		return 1 // the trend passes through every point, so only their range hints at σ
	default:
		return max(o.misfit/p.freedom(), leastVariance)
	}
}

// freedom is the number of values that the likelihood counts.
func (p *Process) freedom() float64 {
	if p.Unrestricted {
		return float64(p.Len())
	}
	return float64(max(p.Len()-p.rank, 0))
}

// Add conditions p on one more point x, with one value for each output. It
// extends the factor of K, at O(n²), and estimates trend and variance anew.
func (p *Process) Add(x []float64, y ...float64) error {
	if len(p.outputs) == 0 {
		return errNotFitted
	}
	if err := checkPoint(x, len(p.frame.center)); err != nil {
		return err
	}
	if len(y) != len(p.outputs) || !allFinite(y) {
		return fmt.Errorf("kriging: %v are not %d finite values", slices.Clone(y), len(p.outputs))
	}
	b := p.newBatch([][]float64{x})
	defer b.release()
	p.whiten(b)
	n := p.Len()
	for k, v := range y {
		p.outputs[k].values = append(p.outputs[k].values, v)
	}
	b.vector = appendColumn(&p.points.offset, &b.offset, b.vector)
	b.vector = appendColumn(&p.points.kernel, &b.kernel, b.vector)
	p.centers.Grow(n+1, len(x))
	copy(p.centers.Row(n), b.vector)

	b.vector = b.correlations.Column(b.vector, 0)
	pivot := 1 + p.nugget - floats.Dot(b.vector, b.vector)
	if !(pivot > p.leastPivot()) {
		return p.Refit()
	}
	p.factor.Append(b.vector, pivot)
	b.vector = b.terms.Column(b.vector, 0)
	p.basis.Grow(n+1, len(b.vector))
	floats.ScaleTo(p.basis.Row(n), 1/math.Sqrt(pivot), b.vector)
	p.factorizeTrend()
	p.solve()
	return nil
}

// appendColumn appends the first column of src to dst, and returns it in the memory of scratch.
func appendColumn(dst, src *linalg.Matrix, scratch []float64) []float64 {
	rows, cols := dst.Dims()
	scratch = src.Column(scratch, 0)
	dst.Grow(rows, cols+1)
	dst.SetColumn(cols, scratch)
	return scratch
}

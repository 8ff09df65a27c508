package kriging

import (
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/internal/linalg"
)

// expansion is the memory for differentiating the mean at one point.
type expansion struct {
	placement
	radial           linalg.Matrix // ρ and its two derivatives, one column for each measured point
	gaps, weighted   linalg.Matrix // z − zᵢ in the kernel's coordinates, one in each row
	hessian, half    linalg.Matrix
	weights, beta, z []float64
}

var expansions = sync.Pool{New: func() any { return new(expansion) }}

// Derivatives returns the mean of one output at x, and sets its gradient and its
// Hessian by the ordered inputs. It resizes hessian.
func (p *Process) Derivatives(output int, x, gradient []float64, hessian *mat.SymDense) (mean float64) {
	if p.coupled() {
		panic("kriging: a process with couplings has no derivatives")
	}
	e, _ := expansions.Get().(*expansion)
	defer expansions.Put(e)
	f := &p.frame
	f.place(&e.placement, [][]float64{x}, p.trend)
	e.weights, e.beta = p.weights.Column(e.weights, output), p.coefficients.Column(e.beta, output)
	mean = p.differentiateKernel(e, gradient)
	e.z = e.terms.Column(e.z, 0)
	mean += floats.Dot(e.beta, e.z)

	trend := e.trend.Column(nil, 0)
	if f.turnsTrend(p.trend) {
		p.trend.addDerivatives(gradient, &e.hessian, e.beta, trend, slices.Repeat([]float64{1}, len(trend)))
		f.pullBack(e, gradient)
	} else {
		f.pullBack(e, gradient)
		p.trend.addDerivatives(gradient, &e.hessian, e.beta, trend, f.trendScale)
	}

	u := p.outputs[output].unit
	floats.Scale(u.size, gradient)
	floats.Scale(u.size, e.hessian.Padded())
	if hessian != nil {
		setSymmetric(hessian, &e.hessian)
	}
	return u.origin + u.size*mean
}

// differentiateKernel returns Σ wᵢρ. It sets its gradient Σ wᵢ·2ρ′·(z − zᵢ) and its
// Hessian Σ wᵢ·[2ρ′·I + 4ρ″·(z − zᵢ)(z − zᵢ)ᵀ], both divided by the lengths.
func (p *Process) differentiateKernel(e *expansion, gradient []float64) float64 {
	n, dimension := p.centers.Dims()
	e.z = e.kernel.Column(e.z, 0)
	e.radial.Reset(3, n)
	for order, derive := range []func([]float64){p.kernel.correlate, p.kernel.slope, p.kernel.curvature} {
		squared := e.radial.SquaredDistances(order, 0, e.z, &p.points.kernel)
		derive(p.frame.addChoices(squared, &e.placement, 0, &p.points, 0))
		floats.Mul(e.radial.Row(order), e.weights)
	}
	e.gaps.Reset(n, dimension)
	e.weighted.Reset(n, dimension)
	for i, curvature := range e.radial.Row(2) {
		floats.SubTo(e.gaps.Row(i), e.z, p.centers.Row(i))
		floats.ScaleTo(e.weighted.Row(i), curvature, e.gaps.Row(i))
	}
	e.hessian.Reset(dimension, dimension)
	e.hessian.AddTransMul(1, &e.gaps, &e.weighted)
	slopes := e.radial.Row(1)
	total := floats.Sum(slopes)
	for a, scale := range p.frame.kernelScale {
		gradient[a] = scale * (floats.Dot(slopes, p.points.kernel.Row(a)) - total*e.z[a])
		row := e.hessian.Row(a)
		row[a] -= total
		floats.Mul(row, p.frame.kernelScale)
		floats.Scale(scale, row)
	}
	return floats.Sum(e.radial.Row(0))
}

// pullBack turns derivatives by the metric's coordinates into derivatives by the inputs.
func (f *frame) pullBack(e *expansion, gradient []float64) {
	if !f.hasMetric() {
		return
	}
	e.z = append(e.z[:0], gradient...)
	clear(gradient)
	for a, slope := range e.z {
		floats.AddScaled(gradient, slope, f.metric.Row(a))
	}
	e.half.Reset(f.metric.Dims())
	e.half.AddMul(1, &e.hessian, &f.metric)
	e.hessian.Reset(f.metric.Dims())
	e.hessian.AddTransMul(1, &f.metric, &e.half)
}

// setSymmetric resizes dst and sets it to the upper triangle of src.
func setSymmetric(dst *mat.SymDense, src *linalg.Matrix) {
	n, _ := src.Dims()
	dst.Reset()
	dst.ReuseAsSym(n)
	raw := dst.RawSymmetric()
	for i := range n {
		copy(raw.Data[i*raw.Stride+i:], src.Row(i)[i:])
	}
}

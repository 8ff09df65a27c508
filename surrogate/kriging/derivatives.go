package kriging

import (
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/internal/linalg"
)

// expansion is the memory for differentiating the mean at one point.
type expansion struct {
	placement
	radial            linalg.Matrix // ρ and its two derivatives, one column for each measured point
	gaps, weighted    linalg.Matrix // z − zᵢ in the kernel's coordinates, one in each row
	second, half      linalg.Matrix
	weights, z, first []float64
	beta              []float64
}

var expansions = sync.Pool{New: func() any { return new(expansion) }}

// Derivatives returns the mean of one output at x, and sets its gradient and,
// unless it is nil, its Hessian. It resizes hessian.
func (p *Process) Derivatives(output int, x, gradient []float64, hessian *mat.SymDense) (mean float64) {
	e, _ := expansions.Get().(*expansion)
	defer expansions.Put(e)
	p.frame.place(&e.placement, [][]float64{x}, p.trend)
	e.z, e.weights = e.kernel.Column(e.z, 0), p.weights.Column(e.weights, output)
	e.radial.Reset(3, p.Len())
	p.kernel.correlate(e.radial.SquaredDistances(0, 0, e.z, &p.points.kernel))
	mean = floats.Dot(e.radial.Row(0), e.weights)

	p.kernelGradient(e, gradient)
	if hessian != nil {
		p.kernelHessian(e, hessian)
	}

	e.beta, e.first = p.coefficients.Column(e.beta, output), e.terms.Column(e.first, 0)
	mean += floats.Dot(e.beta, e.first)
	if p.trend >= Linear {
		e.z = e.trend.Column(e.z, 0)
		p.trend.addDerivatives(gradient, hessian, e.beta, e.z, p.frame.trendScale)
	}

	u := p.outputs[output].unit
	floats.Scale(u.size, gradient)
	if hessian != nil {
		floats.Scale(u.size, hessian.RawSymmetric().Data)
	}
	return u.origin + u.size*mean
}

// kernelGradient sets gradient to Σ wᵢ·2ρ′·(z − zᵢ), in the coordinates of x.
func (p *Process) kernelGradient(e *expansion, gradient []float64) {
	p.kernel.slope(e.radial.SquaredDistances(1, 0, e.z, &p.points.kernel))
	slopes := e.radial.Row(1)
	floats.Mul(slopes, e.weights)
	total := floats.Sum(slopes)
	e.first = linalg.Zeros(e.first, len(e.z))
	for a, z := range e.z {
		e.first[a] = floats.Dot(slopes, p.points.kernel.Row(a)) - total*z
	}
	if !p.frame.hasMetric() {
		floats.MulTo(gradient, e.first, p.frame.kernelScale)
		return
	}
	clear(gradient)
	for a, slope := range e.first {
		floats.AddScaled(gradient, slope, p.frame.metric.Row(a))
	}
}

// kernelHessian sets hessian to Σ wᵢ·[2ρ′·I + 4ρ″·(z − zᵢ)(z − zᵢ)ᵀ], in the coordinates of x.
func (p *Process) kernelHessian(e *expansion, hessian *mat.SymDense) {
	n, dimension := p.centers.Dims()
	p.kernel.curvature(e.radial.SquaredDistances(2, 0, e.z, &p.points.kernel))
	e.gaps.Reset(n, dimension)
	e.weighted.Reset(n, dimension)
	for i, curvature := range e.radial.Row(2) {
		floats.SubTo(e.gaps.Row(i), e.z, p.centers.Row(i))
		floats.ScaleTo(e.weighted.Row(i), curvature*e.weights[i], e.gaps.Row(i))
	}
	e.second.Reset(dimension, dimension)
	e.second.AddTransMul(1, &e.gaps, &e.weighted)
	total := floats.Sum(e.radial.Row(1))
	for a := range dimension {
		e.second.Set(a, a, e.second.At(a, a)-total)
	}

	if p.frame.hasMetric() {
		e.half.Reset(dimension, dimension)
		e.half.AddMul(1, &e.second, &p.frame.metric)
		e.second.Reset(dimension, dimension)
		e.second.AddTransMul(1, &p.frame.metric, &e.half)
	} else {
		for a, scale := range p.frame.kernelScale {
			floats.Mul(e.second.Row(a), p.frame.kernelScale)
			floats.Scale(scale, e.second.Row(a))
		}
	}
	setSymmetric(hessian, &e.second)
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

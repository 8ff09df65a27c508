package kriging

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/internal/linalg"
)

// LogLikelihood returns the log-density of one output's values, in their own
// units, at the estimated or known variance:
//
//	−½·[m·ln 2πσ² + (y − Fβ)ᵀK⁻¹(y − Fβ)/σ² + ln det K + ln det G]
//
// where m is the number of points less the number of trend terms. The
// unrestricted likelihood counts every point and has no G. Restricted
// likelihoods compare only under the same trend.
func (p *Process) LogLikelihood(output int) float64 {
	o := &p.outputs[output]
	deviance := p.freedom()*(math.Log(2*math.Pi*o.variance)+2*math.Log(o.size)) + o.misfit/o.variance + p.factor.LogDet()
	if !p.Unrestricted {
		deviance += p.normal.LogDet()
	}
	return -deviance / 2
}

// likelihoodGradient holds derivatives of the log-likelihood. The zero value sizes itself.
type likelihoodGradient struct {
	// Lengths are by the logarithm of each of the process's lengths.
	Lengths []float64
	// Couplings and Solos are by the logarithm of each. With them there is no Metric.
	Couplings, Solos []float64
	// Nugget is by the logarithm of the nugget.
	Nugget float64
	// Metric is by the elements of E, at zero, when the kernel's coordinates
	// z = (Metric·x)/length become (I + E)·z.
	Metric mat.SymDense
}

// precision holds the matrices that need the inverse of K.
type precision struct {
	current   bool
	projected linalg.Matrix // the upper triangle of P = K⁻¹ − K⁻¹FG⁻¹FᵀK⁻¹
	trendPart linalg.Matrix // B with BᵀB = K⁻¹ − P

	sensitivity, slopes, moments, metric linalg.Matrix
}

func (p *Process) invert() *precision {
	q := &p.precision
	if !q.current {
		p.factor.Inverse(&q.projected, &q.slopes)
		q.slopes.Copy(&p.basis)
		p.factor.Backward(&q.slopes)
		q.trendPart.Transpose(&q.slopes)
		p.normal.Forward(&q.trendPart)
		q.projected.AddGram(-1, &q.trendPart)
		q.current = true
	}
	return q
}

// differentiate sets dst to the gradient of the sum of the log-likelihoods of
// the outputs that vary. It costs about two fits.
func (p *Process) differentiate(dst *likelihoodGradient) {
	q := p.invert()
	p.sensitivities(q)
	if p.coupled() {
		p.differentiateCoupled(dst, q)
		return
	}
	n, dimension := p.centers.Dims()

	// With S = W∘(−2ρ′): Σ Sᵢⱼ·(zᵢ − zⱼ)(zᵢ − zⱼ)ᵀ/2 = Zᵀ(diag(S·1) − S)Z.
	p.pairwise(&q.slopes, p.kernel.slope)
	dst.Nugget = 0
	for i := range n {
		dst.Nugget -= p.nugget * q.sensitivity.At(i, i) / 2
		row, weights := q.slopes.Row(i)[i:], q.sensitivity.Row(i)[i:]
		for j := range row {
			row[j] *= weights[j]
		}
		row[0] = 0
	}
	q.slopes.Mirror()
	for i := range n {
		q.slopes.Set(i, i, -floats.Sum(q.slopes.Row(i)))
	}
	q.moments.Reset(n, dimension)
	q.moments.AddMul(1, &q.slopes, &p.centers)
	q.metric.Reset(dimension, dimension)
	q.metric.AddTransMul(-1, &p.centers, &q.moments)
	setSymmetric(&dst.Metric, &q.metric)

	dst.Lengths = linalg.Zeros(dst.Lengths, max(len(p.Lengths), 1))
	for a := range dimension {
		dst.Lengths[p.lengthOf(a)] -= q.metric.At(a, a)
	}
	for c := range p.frame.choiceScale {
		dst.Lengths[p.lengthOf(dimension+c)] += p.choiceSlope(q, c)
	}
}

// choiceSlope is the derivative by the logarithm of the length of a choice.
func (p *Process) choiceSlope(q *precision, choice int) (sum float64) {
	values := p.points.choices.Row(choice)
	for i, own := range values {
		for j, other := range values[:i] {
			if other != own {
				sum += q.slopes.At(i, j)
			}
		}
	}
	return -sum * p.frame.choiceScale[choice] * p.frame.choiceScale[choice]
}

// sensitivities sets the upper triangle of W, the derivative of the deviance by
// K: the sum over the outputs that vary of P − w·wᵀ/σ².
func (p *Process) sensitivities(q *precision) {
	count := 0.0
	q.moments.Reset(len(p.outputs), p.Len())
	for k, o := range p.outputs {
		if p.SignalDeviation(k) > 0 {
			floats.Scale(1/math.Sqrt(o.variance), p.weights.Column(q.moments.Row(k), k))
			count++
		}
	}
	q.sensitivity.Copy(&q.projected)
	if p.Unrestricted {
		q.sensitivity.AddGram(1, &q.trendPart)
	}
	floats.Scale(count, q.sensitivity.Padded())
	q.sensitivity.AddGram(-1, &q.moments)
}

// LeaveOneOut sets, for each measured point, its value less the mean predicted
// from the other points, and the deviation of that residual, noise included.
// The trend is estimated anew each time, but not σ. A point that the others
// cannot predict, because the trend needs it, has residual 0 and deviation +Inf.
func (p *Process) LeaveOneOut(output int, residual, deviation []float64) {
	q := p.invert()
	size, sigma := p.outputs[output].size, p.SignalDeviation(output)
	for i := range p.Len() {
		p.vector = q.trendPart.Column(p.vector, i)
		if precision := q.projected.At(i, i); precision > 1e-10*floats.Dot(p.vector, p.vector) {
			residual[i], deviation[i] = size*p.weights.At(i, output)/precision, sigma/math.Sqrt(precision)
		} else {
			residual[i], deviation[i] = 0, math.Inf(1)
		}
	}
}

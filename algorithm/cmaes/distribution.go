package cmaes

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm/host"
)

// distribution is the search distribution N(mean, σ²C) of one run.
type distribution struct {
	parameters

	mean         []float64
	sigma        float64
	cov          *mat.SymDense
	pSigma, pCov []float64
	generation   int

	// C = B·diag(scales)²·Bᵀ as of the generation decomposed, and
	// metric = diag(scales)⁻¹·Bᵀ/σ.
	basis, metric *mat.Dense
	scales        []float64
	decomposed    int

	// Scratch.
	z, y, step      []float64
	root, stretched mat.Dense
	spare           *mat.SymDense
}

func newDistribution(mean []float64, sigma float64, lambda int, learning float64) *distribution {
	n := len(mean)
	vector := func() []float64 { return make([]float64, n) }
	d := &distribution{
		parameters: newParameters(n, lambda, learning), mean: slices.Clone(mean), sigma: sigma,
		cov: mat.NewSymDense(n, nil), spare: mat.NewSymDense(n, nil),
		basis: mat.NewDense(n, n, nil), metric: mat.NewDense(n, n, nil),
		pSigma: vector(), pCov: vector(), scales: vector(), z: vector(), y: vector(), step: vector(),
	}
	for i := range n {
		d.cov.SetSym(i, i, 1)
	}
	d.decompose(d.cov)
	d.setMetric()
	return d
}

// sample draws mean + σ·B·diag(scales)·z (38)–(40).
func (d *distribution) sample(rng *rand.Rand) []float64 {
	for i := range d.z {
		d.z[i] = d.scales[i] * rng.NormFloat64()
	}
	multiply(d.y, d.basis, d.z)
	return floats.AddScaledTo(make([]float64, d.n), d.mean, d.sigma, d.y)
}

// update adapts the distribution to a ranking, and reports whether it is
// still sound.
func (d *distribution) update(ranked []*host.Individual) bool {
	d.generation++
	n := float64(d.n)

	// The rank-μ update of C (46, 47), and the weighted step (41).
	clear(d.step)
	d.cov.ScaleSym(1-d.c1-d.cMu*floats.Sum(d.weights), d.cov)
	for rank, individual := range d.penalise(ranked) {
		weight := d.weight(rank, len(ranked))
		length := d.stepTo(individual.X)
		switch {
		case weight > 0:
			floats.Scale(min(1, (math.Sqrt(n)+2*n/(n+2))/length), d.y)
			floats.AddScaled(d.step, weight, d.y)
			d.stretch(d.cMu*weight, d.y)
		case weight < 0 && length > 0:
			d.stretch(d.cMu*weight*n/(length*length), d.y)
		}
	}
	floats.AddScaled(d.mean, d.sigma, d.step) // (42)

	// The path of σ (43), in which C^(−½)·step = B·σ·metric·step.
	multiply(d.z, d.metric, d.step)
	multiply(d.y, d.basis, d.z)
	floats.Scale(1-d.cSigma, d.pSigma)
	floats.AddScaled(d.pSigma, d.sigma*math.Sqrt(d.cSigma*(2-d.cSigma)*d.muEff), d.y)
	pathLength := floats.Norm(d.pSigma, 2) / d.chi

	// The rank-one update (45, 47), whose path pauses while σ is far too small.
	floats.Scale(1-d.cc, d.pCov)
	if pathLength/math.Sqrt(1-math.Pow(1-d.cSigma, 2*float64(d.generation))) < 1.4+2/(n+1) {
		floats.AddScaled(d.pCov, math.Sqrt(d.cc*(2-d.cc)*d.muEff), d.step)
	} else {
		d.cov.ScaleSym(1+d.c1*d.cc*(2-d.cc), d.cov)
	}
	d.stretch(d.c1, d.pCov)

	d.sigma *= math.Exp(min(1, d.cSigma/d.dSigma*(pathLength-1))) // (44)

	// C changes slowly in many dimensions, and the decomposition costs n³.
	if float64(d.generation-d.decomposed) > 0.5/(n*(d.c1+d.cMu)) && !d.decompose(d.cov) {
		return false
	}
	d.setMetric()
	d.confine()
	return true
}

// stepTo sets y = (x − mean)/σ and returns its Mahalanobis length.
func (d *distribution) stepTo(x []float64) float64 {
	floats.SubTo(d.y, x[:d.n], d.mean)
	multiply(d.z, d.metric, d.y)
	floats.Scale(1/d.sigma, d.y)
	return math.Sqrt(floats.Dot(d.z, d.z))
}

// stretch adds weight·y·yᵀ to C.
func (d *distribution) stretch(weight float64, y []float64) {
	c := d.cov.RawSymmetric()
	for i, yi := range y {
		floats.AddScaled(c.Data[i*c.Stride+i:i*c.Stride+d.n], weight*yi, y[i:])
	}
}

// decompose takes the axes from cov, if that is positive definite to working
// precision, and reports whether it is.
func (d *distribution) decompose(cov *mat.SymDense) bool {
	var eigen mat.EigenSym
	if !eigen.Factorize(cov, true) {
		return false
	}
	variances := eigen.Values(d.z)
	if !(variances[0] > 1e-15*variances[d.n-1]) {
		return false
	}
	for i, variance := range variances {
		d.scales[i] = math.Sqrt(variance)
	}
	eigen.VectorsTo(d.basis)
	d.decomposed = d.generation
	return true
}

func (d *distribution) setMetric() {
	d.metric.Copy(d.basis.T())
	for i, scale := range d.scales {
		floats.Scale(1/(d.sigma*scale), d.metric.RawRowView(i))
	}
}

// width is the deviation along the longest axis.
func (d *distribution) width() float64 { return d.sigma * d.scales[d.n-1] }

// multiply sets dst = a·x.
func multiply(dst []float64, a *mat.Dense, x []float64) {
	for i := range dst {
		dst[i] = floats.Dot(a.RawRowView(i), x)
	}
}

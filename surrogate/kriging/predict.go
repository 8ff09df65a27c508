package kriging

import (
	"math"
	"runtime"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/internal/linalg"
)

const (
	batchSize = 32   // candidates predicted at once, so that they stay in the cache
	share     = 4096 // the fewest candidates that are worth a goroutine
)

// batch is the memory for predicting a few candidates, one in each column.
type batch struct {
	placement
	correlations linalg.Matrix // with the measured points
	means        linalg.Matrix // one row for each output, in standard units
	squares      linalg.Matrix
	vector       []float64
}

var batches = sync.Pool{New: func() any { return new(batch) }}

func (b *batch) release() { batches.Put(b) }

func (p *Process) newBatch(x [][]float64) *batch {
	b, _ := batches.Get().(*batch)
	p.frame.place(&b.placement, x, p.trend)
	p.correlateMeasured(b, len(x))
	b.means.Reset(len(p.outputs), len(x))
	b.means.AddTransMul(1, &p.weights, &b.correlations)
	b.means.AddTransMul(1, &p.coefficients, &b.terms)
	return b
}

// correlateMeasured sets the correlations of so many candidates with the measured points.
func (p *Process) correlateMeasured(b *batch, count int) {
	if p.coupled() {
		p.couple(&b.correlations, &p.points, &b.placement)
		return
	}
	n := p.Len()
	b.correlations.Reset(n, count)
	for i := range n {
		squared := b.correlations.SquaredDistances(i, 0, p.centers.Row(i), &b.kernel)
		p.frame.addChoices(squared, &p.points, i, &b.placement, 0)
	}
	p.kernel.correlate(b.correlations.Padded())
}

// whiten turns the correlations r into U⁻ᵀr, and the terms f into h = f − FᵀK⁻¹r.
func (p *Process) whiten(b *batch) {
	p.factor.Forward(&b.correlations)
	b.terms.AddTransMul(-1, &p.basis, &b.correlations)
}

// unitDeviations returns the candidates' deviations for σ = 1.
func (p *Process) unitDeviations(b *batch) []float64 {
	p.whiten(b)
	p.normal.Forward(&b.terms)
	terms, count := b.terms.Dims()
	b.vector = linalg.Zeros(b.vector, max(p.Len(), terms))
	b.squares.Reset(2, count)
	explained := b.squares.SquaredDistances(0, 0, b.vector, &b.correlations)[:count]
	added := b.squares.SquaredDistances(1, 0, b.vector[:terms], &b.terms)
	for j, v := range explained {
		explained[j] = math.Sqrt(max(1-v, 0) + added[j])
	}
	return explained
}

func (p *Process) readMeans(dst []float64, b *batch, output int) {
	u := p.outputs[output].unit
	for j, v := range b.means.Row(output) {
		dst[j] = u.origin + u.size*v
	}
}

// Predict sets the mean and standard deviation of one output, without its
// noise, at each point of x. A mean costs O(n) and a deviation O(n²); pass nil
// for what is not needed. Thousands of points are shared among the processors,
// with the same result.
func (p *Process) Predict(output int, x [][]float64, mean, deviation []float64) {
	if len(x) < 2*share {
		p.predictRange(output, x, 0, len(x), mean, deviation)
	} else {
		p.predictShares(output, x, mean, deviation)
	}
}

func (p *Process) predictShares(output int, x [][]float64, mean, deviation []float64) {
	workers := min(runtime.GOMAXPROCS(0), len(x)/share)
	var group sync.WaitGroup
	for w := range workers {
		group.Go(func() { p.predictRange(output, x, w*len(x)/workers, (w+1)*len(x)/workers, mean, deviation) })
	}
	group.Wait()
}

// predictRange predicts x[from:to].
func (p *Process) predictRange(output int, x [][]float64, from, to int, mean, deviation []float64) {
	for ; from < to; from += batchSize {
		end := min(from+batchSize, to)
		b := p.newBatch(x[from:end])
		if mean != nil {
			p.readMeans(mean[from:end], b, output)
		}
		if deviation != nil {
			floats.ScaleTo(deviation[from:end], p.SignalDeviation(output), p.unitDeviations(b))
		}
		b.release()
	}
}

// predictAll is Predict for every output. Deviations may be nil.
func (p *Process) predictAll(x [][]float64, means, deviations [][]float64) {
	for from := 0; from < len(x); from += batchSize {
		end := min(from+batchSize, len(x))
		b := p.newBatch(x[from:end])
		for k, mean := range means {
			p.readMeans(mean[from:end], b, k)
		}
		if deviations != nil {
			unit := p.unitDeviations(b)
			for k, deviation := range deviations {
				floats.ScaleTo(deviation[from:end], p.SignalDeviation(k), unit)
			}
		}
		b.release()
	}
}

// Covariance sets the mean, unless it is nil, and the joint covariance of one
// output at the points x. It resizes covariance.
func (p *Process) Covariance(output int, x [][]float64, mean []float64, covariance *mat.SymDense) {
	if len(x) == 0 {
		covariance.Reset()
		return
	}
	b := p.newBatch(x)
	defer b.release()
	if mean != nil {
		p.readMeans(mean, b, output)
	}
	p.whiten(b)
	p.normal.Forward(&b.terms)
	joint := &b.squares
	p.correlateCandidates(joint, b, len(x))
	joint.AddGram(-1, &b.correlations)
	joint.AddGram(1, &b.terms)

	sigma := p.SignalDeviation(output)
	for i := range x {
		joint.Set(i, i, max(joint.At(i, i), 0))
		floats.Scale(sigma*sigma, joint.Row(i)[i:])
	}
	setSymmetric(covariance, joint)
}

// correlateCandidates sets the upper triangle of joint to the correlations among so many candidates.
func (p *Process) correlateCandidates(joint *linalg.Matrix, b *batch, count int) {
	if p.coupled() {
		p.couple(joint, &b.placement, &b.placement)
		return
	}
	joint.Reset(count, count)
	for i := range count {
		b.vector = b.kernel.Column(b.vector, i)
		first := linalg.TileStart(i)
		squared := joint.SquaredDistances(i, first, b.vector, &b.kernel)
		p.kernel.correlate(p.frame.addChoices(squared, &b.placement, i, &b.placement, first))
	}
}

package kriging

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/internal/linalg"
	"github.com/sapeo-go/sapeo/internal/number"
)

// factorize computes what the outputs share, and then solves for them.
func (p *Process) factorize() error {
	p.kernel, p.trend, p.nugget = p.Kernel, p.Trend, p.Nugget
	if p.nugget == 0 {
		p.nugget = defaultNugget
	}
	p.couplings = append(p.couplings[:0], p.Couplings...)
	p.solos = append(p.solos[:0], p.Solos...)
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
	_, terms := p.basis.Dims()
	p.gram.Reset(terms, terms)
	p.extendTrend(&p.basis)
	p.solve()
	return nil
}

func (p *Process) factorizeCorrelations() (ok bool) {
	n := p.Len()
	if p.coupled() {
		p.couple(&p.factor.Matrix, &p.points, &p.points)
	} else {
		p.pairwise(&p.factor.Matrix, p.kernel.correlate)
	}
	for i := range n {
		p.factor.Set(i, i, p.factor.At(i, i)+p.nugget)
	}
	for i, noise := range p.Noises {
		p.factor.Row(i)[i] += noise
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
		first := linalg.TileStart(i)
		squared := dst.SquaredDistances(i, first, p.centers.Row(i), &p.points.kernel)
		f(p.frame.addChoices(squared, &p.points, i, &p.points, first))
	}
}

// extendTrend adds rows of the basis to G, and factorises it.
func (p *Process) extendTrend(rows *linalg.Matrix) {
	p.gram.AddGram(1, rows)
	p.normal.Copy(&p.gram)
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
	if err := checkPoint(x, p.frame.inputs()); err != nil {
		return err
	}
	if err := checkOutputs(y, len(p.outputs)); err != nil {
		return err
	}
	for k, o := range p.outputs {
		if !number.Finite(max(slices.Max(o.values), y[k]) - min(slices.Min(o.values), y[k])) {
			return fmt.Errorf("kriging: with %v the range of output %d overflows", y[k], k)
		}
	}
	b := p.newBatch([][]float64{x})
	defer b.release()
	p.whiten(b)
	n := p.Len()
	for k, v := range y {
		p.outputs[k].values = append(p.outputs[k].values, v)
	}
	b.vector = appendColumn(&p.points.offset, &b.offset, b.vector)
	b.vector = appendColumn(&p.points.choices, &b.choices, b.vector)
	b.vector = appendColumn(&p.points.kernel, &b.kernel, b.vector)
	p.centers.Grow(n+1, len(b.vector))
	copy(p.centers.Row(n), b.vector)

	b.vector = b.correlations.Column(b.vector, 0)
	pivot := 1 + p.nugget - floats.Dot(b.vector, b.vector)
	if !(pivot > p.leastPivot()) {
		return p.Refit()
	}
	p.factor.Append(b.vector, pivot)
	row := &b.squares
	row.Transpose(&b.terms)
	floats.Scale(1/math.Sqrt(pivot), row.Row(0))
	p.basis.Grow(n+1, len(row.Row(0)))
	copy(p.basis.Row(n), row.Row(0))
	p.extendTrend(row)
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

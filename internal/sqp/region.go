package sqp

import (
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/internal/linalg"
)

// Region is where a search may go. Equal bounds fix a coordinate. The free ones
// stay within the ellipsoid |Metric·(x − Center)| ≤ Radius, or a ball if Metric is nil.
type Region struct {
	Lower, Upper, Center []float64
	Metric               *mat.Dense
	Radius               float64
}

// frame holds the coordinates y in which the ellipsoid is the unit ball:
// x = Center + basis·y, in the free coordinates of x.
type frame struct {
	free  []int
	basis linalg.Matrix
	place []float64 // the present y

	form       linalg.Cholesky
	part, half linalg.Matrix
}

// reset returns the number of free coordinates.
func (f *frame) reset(r Region, x []float64) int {
	f.free = f.free[:0]
	for i := range x {
		if r.Lower[i] < r.Upper[i] {
			f.free = append(f.free, i)
		}
	}
	n := len(f.free)
	f.form.Reset(n, n)
	f.basis.Reset(n, n)
	for a := range n {
		f.form.Set(a, a, 1)
		f.basis.Set(a, a, r.Radius)
	}
	if r.Metric != nil {
		rows, _ := r.Metric.Dims()
		f.part.Reset(rows, n)
		for row := range rows {
			for a, i := range f.free {
				f.part.Set(row, a, r.Metric.At(row, i))
			}
		}
		f.form.Reset(n, n)
		f.form.AddGram(1, &f.part)
	}
	f.form.Factorize(1e-15)
	f.form.Backward(&f.basis)
	f.place = linalg.Zeros(f.place, n)
	for a := range n {
		for b, i := range f.free[a:] {
			f.place[a] += f.form.At(a, a+b) * (x[i] - r.Center[i]) / r.Radius
		}
	}
	return n
}

// whiten sets dst to scale times the Hessian by y, given that by x.
func (f *frame) whiten(dst *linalg.Matrix, hessian *mat.SymDense, scale float64) {
	n := len(f.free)
	f.part.Reset(n, n)
	for a, i := range f.free {
		for b, j := range f.free {
			f.part.Set(a, b, hessian.At(i, j))
		}
	}
	f.half.Reset(n, n)
	f.half.AddMul(scale, &f.part, &f.basis)
	dst.Reset(n, n)
	dst.AddTransMul(1, &f.basis, &f.half)
}

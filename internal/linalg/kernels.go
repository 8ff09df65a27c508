package linalg

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/floats"
)

const lanes = 4 // float64 values in an AVX2 register

// The assembly checks no bounds, so each kernel first touches the last element it will reach.
// AVX-512 takes as many columns as fill its registers, and AVX2 the rest.

// wide returns how many of n values go to a kernel that takes twice step at a time.
func wide(n, step int) int {
	if !useAVX512 {
		return 0
	}
	return n &^ (2*step - 1)
}

// product adds alpha·A·B to four rows of c, where A is 4×depth (or its
// transpose is stored) and B is depth×cols.
func product(c view, alpha float64, a view, transposed bool, b view, depth, cols int) {
	if depth == 0 || cols == 0 {
		return
	}
	cols = roundUp(cols, tileCols)
	layout, aRow, aCol := blas.NoTrans, a.stride, 1
	if transposed {
		layout, aRow, aCol = blas.Trans, 1, a.stride
	}
	if !useAVX2 {
		gonum.Implementation{}.Dgemm(layout, blas.NoTrans, panelRows, cols, depth,
			alpha, a.data, a.stride, b.data, b.stride, 1, c.data, c.stride)
		return
	}
	_ = c.data[(panelRows-1)*c.stride+cols-1]
	_ = a.data[(panelRows-1)*aRow+(depth-1)*aCol]
	_ = b.data[(depth-1)*b.stride+cols-1]
	done := wide(cols, tileCols)
	if done > 0 {
		productAVX512(&c.data[0], c.stride, alpha, &a.data[0], aRow, aCol, &b.data[0], b.stride, depth, done/(2*tileCols))
	}
	if done < cols {
		productAVX2(&c.data[done], c.stride, alpha, &a.data[0], aRow, aCol, &b.data[done], b.stride, depth, (cols-done)/tileCols)
	}
}

// substitute solves four rows of c against t, from the top down or from the bottom up.
func substitute(c view, upwards bool, t *triangle, cols int) {
	cols = roundUp(cols, tileCols)
	first, step := 0, c.stride
	if upwards {
		first, step = (panelRows-1)*c.stride, -c.stride
	}
	if useAVX2 {
		_ = c.data[(panelRows-1)*c.stride+cols-1]
		if useAVX512 {
			substituteAVX512(&c.data[first], step, t, cols/(2*lanes))
		} else {
			substituteAVX2(&c.data[first], step, t, cols/lanes)
		}
		return
	}
	for i := range panelRows {
		row := c.data[first+i*step:][:cols]
		for j := range i {
			floats.AddScaled(row, -t[i][j], c.data[first+j*step:][:cols])
		}
		floats.Scale(t[i][i], row)
	}
}

// distances sets dst, a whole number of tiles, to the squared distances from x to the columns of points.
func distances(dst, x []float64, points view) {
	if useAVX2 {
		_ = points.data[(len(x)-1)*points.stride+len(dst)-1]
		done := wide(len(dst), tileCols)
		if done > 0 {
			distancesAVX512(&dst[0], &x[0], &points.data[0], points.stride, len(x), done/(2*tileCols))
		}
		if done < len(dst) {
			distancesAVX2(&dst[done], &x[0], &points.data[done], points.stride, len(x), (len(dst)-done)/tileCols)
		}
		return
	}
	clear(dst)
	for d, coordinate := range x {
		for j, v := range points.data[d*points.stride:][:len(dst)] {
			dst[j] += (coordinate - v) * (coordinate - v)
		}
	}
}

// Exp replaces each x by exp(scale·x), where scale·x must not be positive.
// Results near the subnormal range may be flushed to zero.
func Exp(x []float64, scale float64) {
	if done := wide(len(x), lanes); done > 0 {
		expAVX512(&x[0], scale, done/(2*lanes))
		x = x[done:]
	}
	if vectors := len(x) / lanes; useAVX2 && vectors > 0 {
		expAVX2(&x[0], scale, vectors)
		x = x[vectors*lanes:]
	}
	for i, v := range x {
		x[i] = math.Exp(scale * v)
	}
}

// Decay replaces each x by (c0 + c1·r + c2·r²)·exp(−r) with r = √(scale·x):
// the form of the Matérn kernels and of their derivatives.
func Decay(x []float64, scale, c0, c1, c2 float64) {
	if done := wide(len(x), lanes); done > 0 {
		decayAVX512(&x[0], scale, c0, c1, c2, done/(2*lanes))
		x = x[done:]
	}
	if vectors := len(x) / lanes; useAVX2 && vectors > 0 {
		decayAVX2(&x[0], scale, c0, c1, c2, vectors)
		x = x[vectors*lanes:]
	}
	for i, v := range x {
		r := math.Sqrt(scale * v)
		x[i] = math.Exp(-r)
		if x[i] != 0 {
			x[i] *= c0 + r*(c1+r*c2)
		}
	}
}

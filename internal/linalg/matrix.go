// Package linalg is the dense linear algebra under Kriging: products, Cholesky
// factors and correlation kernels on matrices of up to a few thousand rows.
//
// Everything is built on five small kernels. They run as AVX2/FMA or AVX-512
// assembly, with identical results, where the processor has it, and on gonum
// elsewhere or with the noasm build tag. The caller owns every destination, and
// nothing allocates once the destinations have reached their size.
package linalg

import "slices"

//go:generate go run -C generator . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg linalg

// The kernels work on panels of four rows, eight columns at a time.
const (
	panelRows = 4
	tileCols  = 8
)

// Matrix is a row-major matrix, padded to whole tiles. The zero value is empty.
type Matrix struct {
	rows, cols, stride int
	data               []float64
}

// Reset makes m a rows×cols matrix of zeros, reusing its memory.
func (m *Matrix) Reset(rows, cols int) {
	m.rows, m.cols, m.stride = rows, cols, strideFor(cols)
	m.data = Zeros(m.data, roundUp(rows, panelRows)*m.stride)
}

// Dims returns the numbers of rows and columns.
func (m *Matrix) Dims() (rows, cols int) { return m.rows, m.cols }

// Row returns row i, sharing m's memory.
func (m *Matrix) Row(i int) []float64 { return m.data[i*m.stride:][:m.cols] }

// Padded returns all of m's memory, for operations on every element. The padding must stay finite.
func (m *Matrix) Padded() []float64 { return m.data }

// At returns the element in row i and column j.
func (m *Matrix) At(i, j int) float64 { return m.data[i*m.stride+j] }

// Set sets the element in row i and column j.
func (m *Matrix) Set(i, j int, v float64) { m.data[i*m.stride+j] = v }

// Column returns column j in the memory of dst.
func (m *Matrix) Column(dst []float64, j int) []float64 {
	dst = slices.Grow(dst[:0], m.rows)[:m.rows]
	for i := range dst {
		dst[i] = m.At(i, j)
	}
	return dst
}

// SetColumn copies v into column j.
func (m *Matrix) SetColumn(j int, v []float64) {
	for i, value := range v {
		m.Set(i, j, value)
	}
}

// Copy makes m a copy of a.
func (m *Matrix) Copy(a *Matrix) {
	m.rows, m.cols, m.stride = a.rows, a.cols, a.stride
	m.data = append(m.data[:0], a.data...)
}

// Transpose makes m the transpose of a, which must be another matrix.
func (m *Matrix) Transpose(a *Matrix) {
	m.Reset(a.cols, a.rows)
	for i := range a.rows {
		m.SetColumn(i, a.Row(i))
	}
}

// Mirror copies the upper triangle of a square matrix into the lower.
func (m *Matrix) Mirror() {
	for i := range m.rows {
		for j, v := range m.Row(i)[i:] {
			m.Set(i+j, i, v)
		}
	}
}

// Grow enlarges m to rows×cols, keeping its elements. The new ones are zero.
func (m *Matrix) Grow(rows, cols int) {
	old := *m
	m.rows, m.cols, m.stride = rows, cols, strideFor(cols)
	size := roundUp(rows, panelRows) * m.stride
	m.data = slices.Grow(m.data, size-len(m.data))[:size]
	clear(m.data[old.rows*m.stride:])
	if cols == old.cols {
		return
	}
	for i := old.rows - 1; i >= 0; i-- {
		row := m.data[i*m.stride:][:m.stride]
		clear(row[copy(row, old.Row(i)):])
	}
}

// AddMul adds alpha·a·b to m. It ignores the rows of b beyond the columns of a.
func (m *Matrix) AddMul(alpha float64, a, b *Matrix) {
	for i := 0; i < m.rows; i += panelRows {
		product(m.from(i, 0), alpha, a.from(i, 0), false, b.from(0, 0), a.cols, m.cols)
	}
}

// AddTransMul adds alpha·aᵀ·b to m.
func (m *Matrix) AddTransMul(alpha float64, a, b *Matrix) {
	if b.rows == 0 {
		return
	}
	for i := 0; i < m.rows; i += panelRows {
		product(m.from(i, 0), alpha, a.from(0, i), true, b.from(0, 0), b.rows, m.cols)
	}
}

// AddGram adds alpha·aᵀ·a to the upper triangle of m. The lower is left undefined.
func (m *Matrix) AddGram(alpha float64, a *Matrix) {
	if a.rows == 0 {
		return
	}
	for i := 0; i < m.rows; i += panelRows {
		j := TileStart(i)
		product(m.from(i, j), alpha, a.from(0, i), true, a.from(0, j), a.rows, m.cols-j)
	}
}

// SquaredDistances sets row i of m, from column first on, to the squared
// distances from x to the same columns of points, and returns that part of
// the row with its padding. first must come from TileStart. Coordinates that only
// x or only the points have do not count.
func (m *Matrix) SquaredDistances(i, first int, x []float64, points *Matrix) []float64 {
	dst := m.data[i*m.stride:][first:roundUp(points.cols, tileCols)]
	if len(x) == 0 {
		clear(dst)
		return dst
	}
	distances(dst, x[:min(len(x), points.rows)], points.from(0, first))
	return dst
}

// TileStart returns the first column of the tile that holds column j.
func TileStart(j int) int { return j &^ (tileCols - 1) }

// Zeros returns n zeros in the memory of s, if it has room.
func Zeros(s []float64, n int) []float64 {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// view is the part of a matrix below and to the right of one element.
type view struct {
	data   []float64
	stride int
}

func (m *Matrix) from(i, j int) view { return view{m.data[i*m.stride+j:], m.stride} }

func roundUp(n, multiple int) int { return (n + multiple - 1) &^ (multiple - 1) }

// strideFor avoids multiples of 64, whose rows would compete for the same cache sets.
func strideFor(cols int) int {
	stride := roundUp(cols, tileCols)
	if stride > 0 && stride%64 == 0 {
		stride += tileCols
	}
	return stride
}

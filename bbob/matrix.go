package bbob

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// matrix is square and sparse, so that a rotation in blocks costs only as much
// as its blocks.
type matrix []matrixRow

type matrixRow struct {
	columns []int
	entries []float64
}

// apply sets dst to m·x and returns it. The two must not overlap.
func (m matrix) apply(dst, x []float64) []float64 {
	for i, row := range m {
		var sum float64
		for k, column := range row.columns {
			sum += row.entries[k] * x[column]
		}
		dst[i] = sum
	}
	return dst
}

// transposedTimes returns mᵀ·x.
func (m matrix) transposedTimes(x []float64) []float64 {
	product := make([]float64, len(m))
	for i, row := range m {
		for k, column := range row.columns {
			product[column] += x[i] * row.entries[k]
		}
	}
	return product
}

// scaleRows turns m into diag(scales)·m.
func (m matrix) scaleRows(scales []float64) matrix {
	for i, row := range m {
		floats.Scale(scales[i], row.entries)
	}
	return m
}

// rotation returns a block-diagonal rotation of d coordinates. Each block
// orthonormalises Gaussian columns by modified Gram–Schmidt.
func rotation(seed int64, d, blockSize int) (m matrix) {
	for columns := range slices.Chunk(identity(d), blockSize) {
		n := len(columns)
		g, block := gaussians(seed, n*n), make([]float64, n*n)
		for j := range n {
			column := g[j*n:][:n]
			for finished := range slices.Chunk(g[:j*n], n) {
				floats.AddScaled(column, -floats.Dot(column, finished), finished)
			}
			length := math.Sqrt(floats.Dot(column, column))
			for i := range column {
				column[i] /= length
				block[i*n+j] = column[i]
			}
		}
		for entries := range slices.Chunk(block, n) {
			m = append(m, matrixRow{columns, entries})
		}
		seed += secondSeed
	}
	return m
}

// between returns the matrix that permutes a vector by before, applies m, and
// permutes the result by after.
func (m matrix) between(before, after []int) matrix {
	permuted := make(matrix, len(m))
	for i, source := range after {
		first, entries := m[source].columns[0], m[source].entries
		permuted[i] = matrixRow{before[first:][:len(entries)], entries}
	}
	return permuted
}

// permutation swaps each of d coordinates, in random order, with one at most d/3 away.
func permutation(seed int64, d int) []int {
	p := identity(d)
	for t, a := range order(uniforms(seed, d)) {
		low, high := max(0, a-d/3), min(d-1, a+d/3)
		b := low + int(float64(high-low)*uniform(seed+1000*int64(t+1)))
		if b >= a {
			b++
		}
		p[a], p[b] = p[b], p[a]
	}
	return p
}

func identity(d int) []int {
	p := make([]int, d)
	for k := range p {
		p[k] = k
	}
	return p
}

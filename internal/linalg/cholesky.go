package linalg

import "math"

// Cholesky is a symmetric matrix A and, after Factorize, its upper factor U
// with A = UᵀU. Fill the upper triangle of the embedded matrix first.
type Cholesky struct {
	Matrix
	// reciprocal holds 1/U[i][i], and zero for rows left out and for padding.
	reciprocal []float64
}

// triangle is a lower 4×4 triangle with reciprocals on its diagonal.
type triangle = [panelRows][panelRows]float64

// Factorize replaces A by U and returns the rank. A row whose pivot is not
// above tolerance times its diagonal element depends on the rows before it. It
// is left out: solutions are zero there, and exact for the remaining rows.
func (c *Cholesky) Factorize(tolerance float64) (rank int) {
	n := c.rows
	c.reciprocal = Zeros(c.reciprocal, roundUp(n, panelRows))
	for i := 0; i < n; i += panelRows {
		var floor [panelRows]float64
		height := min(panelRows, n-i)
		for r := range height {
			floor[r] = tolerance * c.At(i+r, i+r)
		}
		j := TileStart(i)
		product(c.from(i, j), -1, c.from(0, i), true, c.from(0, j), i, n-j)

		var t triangle
		var diagonal [panelRows]float64
		for r := range height {
			pivot := c.At(i+r, i+r)
			for s := range r {
				v := c.At(i+s, i+r)
				for q := range s {
					v -= t[s][q] * t[r][q]
				}
				t[r][s] = v * t[s][s]
				pivot -= t[r][s] * t[r][s]
			}
			if pivot > floor[r] {
				diagonal[r] = math.Sqrt(pivot)
				t[r][r] = 1 / diagonal[r]
				rank++
			}
		}
		substitute(c.from(i, j), false, &t, n-j)
		for r := range height {
			c.Set(i+r, i+r, diagonal[r])
			c.reciprocal[i+r] = t[r][r]
		}
	}
	return rank
}

// LogDet returns the logarithm of the determinant of A, without the rows left out.
func (c *Cholesky) LogDet() float64 {
	// Logarithms are dear, so the product runs until it nears the range of float64.
	const smallest, largest = 1e-100, 1e100
	sum, product := 0.0, 1.0
	for _, r := range c.reciprocal {
		if r == 0 {
			continue
		}
		product *= r
		if product > largest || product < smallest {
			sum, product = sum+math.Log(product), 1
		}
	}
	return -2 * (sum + math.Log(product))
}

// Forward replaces b by U⁻ᵀb.
func (c *Cholesky) Forward(b *Matrix) {
	if b.cols == 0 {
		return
	}
	for i := 0; i < c.rows; i += panelRows {
		product(b.from(i, 0), -1, c.from(0, i), true, b.from(0, 0), i, b.cols)
		t := c.forwardTriangle(i)
		substitute(b.from(i, 0), false, &t, b.cols)
	}
}

// Backward replaces b by U⁻¹b.
func (c *Cholesky) Backward(b *Matrix) {
	if b.cols == 0 {
		return
	}
	for i := len(c.reciprocal) - panelRows; i >= 0; i -= panelRows {
		if next := i + panelRows; next < c.rows {
			product(b.from(i, 0), -1, c.from(i, next), false, b.from(next, 0), c.rows-next, b.cols)
		}
		var t triangle
		for r, last := 0, i+panelRows-1; r < panelRows; r++ {
			for s := range r {
				t[r][s] = c.At(last-r, last-s)
			}
			t[r][r] = c.reciprocal[last-r]
		}
		substitute(b.from(i, 0), true, &t, b.cols)
	}
}

// Solve replaces b by A⁻¹b.
func (c *Cholesky) Solve(b *Matrix) {
	c.Forward(b)
	c.Backward(b)
}

// Inverse sets the upper triangle of dst to that of A⁻¹, and root to U⁻ᵀ.
func (c *Cholesky) Inverse(dst, root *Matrix) {
	n := c.rows
	root.Reset(n, n)
	for i := range n {
		root.Set(i, i, 1)
	}
	// Both products go band by band, to skip the zeros above the diagonal of root.
	const band = 2 * tileCols
	for i := 0; i < n; i += panelRows {
		for j := 0; j < i; j += band {
			product(root.from(i, j), -1, c.from(j, i), true, root.from(j, j), i-j, min(band, i-j))
		}
		t := c.forwardTriangle(i)
		substitute(root.from(i, 0), false, &t, i+panelRows)
	}
	dst.Reset(n, n)
	for j := 0; j < n; j += band {
		for i := 0; i < min(j+band, n); i += panelRows {
			product(dst.from(i, j), 1, root.from(j, i), true, root.from(j, j), n-j, min(band, n-j))
		}
	}
}

// Append extends the factor to that of A with one more row and column. For a
// new column a with diagonal element d, pass u = U⁻ᵀa and the pivot d − uᵀu,
// which must be positive.
func (c *Cholesky) Append(u []float64, pivot float64) {
	n := c.rows
	c.Grow(n+1, n+1)
	c.SetColumn(n, u)
	c.Set(n, n, math.Sqrt(pivot))
	if n == len(c.reciprocal) {
		c.reciprocal = append(c.reciprocal, make([]float64, panelRows)...)
	}
	c.reciprocal[n] = 1 / c.At(n, n)
}

func (c *Cholesky) forwardTriangle(i int) triangle {
	r := c.reciprocal[i:][:panelRows]
	u0, u1, u2 := c.from(i, i).data[:panelRows], c.from(i+1, i).data[:panelRows], c.from(i+2, i).data[:panelRows]
	return triangle{
		{r[0]},
		{u0[1], r[1]},
		{u0[2], u1[2], r[2]},
		{u0[3], u1[3], u2[3], r[3]},
	}
}

package linalg

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

var sizes = []int{1, 2, 3, 4, 5, 7, 8, 9, 12, 13, 31, 64, 70}

// onEveryPath runs test on the assembly, where there is any, and on gonum.
func onEveryPath(t *testing.T, test func(t *testing.T, random *rand.Rand)) {
	t.Helper()
	defer func(avx2, avx512 bool) { useAVX2, useAVX512 = avx2, avx512 }(useAVX2, useAVX512)
	if useAVX512 {
		t.Run("avx512", func(t *testing.T) { test(t, rand.New(rand.NewPCG(1, 2))) })
	}
	if useAVX512 = false; useAVX2 {
		t.Run("avx2", func(t *testing.T) { test(t, rand.New(rand.NewPCG(1, 2))) })
	}
	useAVX2 = false
	t.Run("portable", func(t *testing.T) { test(t, rand.New(rand.NewPCG(1, 2))) })
}

func randomDense(random *rand.Rand, rows, cols int) *mat.Dense {
	a := mat.NewDense(rows, cols, nil)
	a.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, a)
	return a
}

func randomDefinite(random *rand.Rand, n int) *mat.SymDense {
	var a mat.SymDense
	a.SymOuterK(1/float64(n), randomDense(random, n, 2*n+3))
	return &a
}

func padded(a mat.Matrix) *Matrix {
	var m Matrix
	m.Reset(a.Dims())
	for i := range m.rows {
		mat.Row(m.Row(i), i, a)
	}
	return &m
}

func requireClose(t *testing.T, want mat.Matrix, got *Matrix) {
	t.Helper()
	rows, _ := want.Dims()
	require.Equal(t, rows, got.rows)
	for i := range rows {
		require.True(t, floats.EqualApprox(mat.Row(nil, i, want), got.Row(i), 1e-11), "row %d of %d", i, rows)
	}
}

func TestProductsMatchGonum(t *testing.T) {
	onEveryPath(t, func(t *testing.T, random *rand.Rand) {
		for _, rows := range sizes {
			depth, cols := 1+random.IntN(20), 1+random.IntN(70)
			a, b, c := randomDense(random, rows, depth), randomDense(random, depth, cols), randomDense(random, rows, cols)
			var want, gram mat.Dense
			want.Mul(a, b)
			want.Sub(c, &want)

			got := padded(c)
			got.AddMul(-1, padded(a), padded(b))
			requireClose(t, &want, got)

			var transposed Matrix
			transposed.Transpose(padded(a))
			got = padded(c)
			got.AddTransMul(-1, &transposed, padded(b))
			requireClose(t, &want, got)

			gram.Mul(a, a.T())
			got.Reset(rows, rows)
			got.AddGram(1, &transposed)
			got.Mirror()
			requireClose(t, &gram, got)
		}
	})
}

func TestCholeskyMatchesGonum(t *testing.T) {
	onEveryPath(t, func(t *testing.T, random *rand.Rand) {
		for _, n := range sizes {
			a, b := randomDefinite(random, n), randomDense(random, n, 1+random.IntN(20))
			var reference mat.Cholesky
			require.True(t, reference.Factorize(a))
			c := Cholesky{Matrix: *padded(a)}
			require.Equal(t, n, c.Factorize(0))
			assert.InDelta(t, reference.LogDet(), c.LogDet(), 1e-11)

			var want mat.Dense
			require.NoError(t, want.Solve(reference.RawU().T(), b))
			got := padded(b)
			c.Forward(got)
			requireClose(t, &want, got)
			require.NoError(t, reference.SolveTo(&want, b))
			c.Backward(got)
			requireClose(t, &want, got)

			var inverse mat.SymDense
			require.NoError(t, reference.InverseTo(&inverse))
			c.Inverse(got, new(Matrix))
			got.Mirror()
			requireClose(t, &inverse, got)
		}
	})
}

func TestAppendBuildsTheSameFactor(t *testing.T) {
	onEveryPath(t, func(t *testing.T, random *rand.Rand) {
		const n = 70
		a, b := randomDefinite(random, n), randomDense(random, n, 3)
		c := Cholesky{Matrix: *padded(a.SliceSym(0, 3))}
		c.Factorize(0)
		for k := 3; k < n; k++ {
			column := padded(mat.NewVecDense(k, mat.Col(nil, k, a)[:k]))
			c.Forward(column)
			u := column.Column(nil, 0)
			c.Append(u, a.At(k, k)-floats.Dot(u, u))
		}
		var want mat.Dense
		require.NoError(t, want.Solve(a, b))
		got := padded(b)
		c.Solve(got)
		requireClose(t, &want, got)
	})
}

func TestDependentRowsAreLeftOut(t *testing.T) {
	onEveryPath(t, func(t *testing.T, random *rand.Rand) {
		f := randomDense(random, 30, 10)
		f.SetCol(2, mat.Col(nil, 1, f))
		f.SetCol(7, make([]float64, 30))
		var gram, b, back mat.Dense
		gram.Mul(f.T(), f)
		b.Mul(&gram, randomDense(random, 10, 1))

		c := Cholesky{Matrix: *padded(&gram)}
		require.Equal(t, 8, c.Factorize(1e-12))
		solution := padded(&b)
		c.Solve(solution)
		assert.Zero(t, solution.At(2, 0))
		back.Mul(&gram, mat.NewVecDense(10, solution.Column(nil, 0)))
		assert.True(t, mat.EqualApprox(&b, &back, 1e-10))
	})
}

func TestSquaredDistances(t *testing.T) {
	onEveryPath(t, func(t *testing.T, random *rand.Rand) {
		for _, n := range sizes {
			points, x := randomDense(random, 3, n), []float64{1, -2, 0.5}
			var m Matrix
			m.Reset(2, n)
			first := TileStart(n - 1)
			m.SquaredDistances(1, first, x, padded(points))
			for j := first; j < n; j++ {
				assert.InDelta(t, floats.Distance(x, mat.Col(nil, j, points), 2), math.Sqrt(m.At(1, j)), 1e-14)
			}
		}
	})
}

func TestExpAndDecay(t *testing.T) {
	onEveryPath(t, func(t *testing.T, random *rand.Rand) {
		x := make([]float64, 4003)
		for i := range x {
			x[i] = 700 * math.Pow(random.Float64(), 6)
		}
		exps, decays := append([]float64(nil), x...), append([]float64(nil), x...)
		Exp(exps, -1)
		Decay(decays, 5, 1, 2, 3)
		for i, v := range x {
			r := math.Sqrt(5 * v)
			require.InEpsilon(t, math.Exp(-v), exps[i], 5e-16)
			require.InEpsilon(t, (1+2*r+3*r*r)*math.Exp(-r), decays[i], 1e-15)
		}

		exps, decays = []float64{0, 800, math.Inf(1), math.NaN()}, []float64{0, 1e300, math.Inf(1), math.NaN()}
		Exp(exps, -1)
		Decay(decays, 1, 1, 1, 1)
		want := []float64{1, 0, 0, math.NaN()}
		assert.True(t, floats.Same(want, exps), exps)
		assert.True(t, floats.Same(want, decays), decays)
	})
}

func TestRegisterWidthChangesNoBit(t *testing.T) {
	if !useAVX512 {
		t.Skip("the processor has no AVX-512")
	}
	defer func() { useAVX512 = true }()
	points := randomDense(rand.New(rand.NewPCG(1, 2)), 3, 53)
	var inverses [2]Matrix
	for i := range inverses {
		useAVX512 = i == 0
		var c Cholesky
		c.Reset(53, 53)
		for j := range 53 {
			Decay(c.SquaredDistances(j, 0, mat.Col(nil, j, points), padded(points)), 5, 1, 1, 1.0/3)
		}
		c.Factorize(0)
		c.Inverse(&inverses[i], new(Matrix))
	}
	assert.Equal(t, inverses[0], inverses[1])
}

func BenchmarkFactorize(b *testing.B) {
	for _, n := range []int{30, 60, 120, 250, 500} {
		a := padded(randomDefinite(rand.New(rand.NewPCG(1, 2)), n))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			var c Cholesky
			for b.Loop() {
				c.Copy(a)
				c.Factorize(0)
			}
		})
	}
}

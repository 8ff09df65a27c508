package linalg

import (
	"sync"

	"gonum.org/v1/gonum/mat"
)

// SquaredDistances returns |metric·(x − center)|² for each of the points, or
// |x − center|² if metric is nil. Only the coordinates that center has count.
func SquaredDistances(metric *mat.Dense, center []float64, points ...[]float64) []float64 {
	m, _ := scratch.Get().(*distanceScratch)
	defer scratch.Put(m)
	n := len(center)
	m.offsets.Reset(n, len(points))
	for j, x := range points {
		for a, c := range center {
			m.offsets.Set(a, j, x[a]-c)
		}
	}
	mapped := &m.offsets
	if metric != nil {
		mapped = &m.mapped
		m.metric.CopyDense(metric)
		mapped.Reset(n, len(points))
		mapped.AddMul(1, &m.metric, &m.offsets)
	}
	squared := make([]float64, len(points))
	for a := range n {
		for j, v := range mapped.Row(a) {
			squared[j] += v * v
		}
	}
	return squared
}

type distanceScratch struct{ metric, offsets, mapped Matrix }

var scratch = sync.Pool{New: func() any { return new(distanceScratch) }}

// CopyDense makes m a copy of a.
func (m *Matrix) CopyDense(a *mat.Dense) {
	m.Reset(a.Dims())
	for i := range m.rows {
		copy(m.Row(i), a.RawRowView(i))
	}
}

package kriging

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/internal/list"
)

// condense returns the coordinates of the vectors, one column for each axis. A
// prediction is a weighted sum of the vectors, so any orthonormal basis of their
// span serves, and n vectors need at most n axes however long they are.
func condense(vectors [][]float64) (columns [][]float64) {
	n := len(vectors)
	if len(vectors[0]) <= n {
		for k := range vectors[0] {
			columns = append(columns, list.Map(vectors, func(v []float64) float64 { return v[k] }))
		}
		return columns
	}
	// Modified Gram–Schmidt on the differences from the first vector, which
	// keeps their digits, and last on that vector itself.
	rest := list.Map(slices.Concat(vectors[1:], vectors[:1]), slices.Clone)
	for _, v := range rest[:n-1] {
		floats.Sub(v, vectors[0])
	}
	for i, axis := range rest {
		coordinates := make([]float64, n)
		if norm := math.Sqrt(floats.Dot(axis, axis)); norm > 0 {
			floats.Scale(1/norm, axis)
			coordinates[i] = norm
			for j := i + 1; j < n; j++ {
				coordinates[j] = floats.Dot(rest[j], axis)
				floats.AddScaled(rest[j], -coordinates[j], axis)
			}
		}
		column := append([]float64{0}, coordinates[:n-1]...)
		floats.AddConst(coordinates[n-1], column)
		columns = append(columns, column)
	}
	return columns
}

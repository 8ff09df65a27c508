package linalg

import "gonum.org/v1/gonum/mat"

// SquaredDistance returns |metric·(a − b)|², or |a − b|² if metric is nil.
// Coordinates beyond the metric's columns do not count.
func SquaredDistance(metric *mat.Dense, a, b []float64) (sum float64) {
	if metric == nil {
		for i, u := range a {
			sum += (u - b[i]) * (u - b[i])
		}
		return sum
	}
	for row := range metric.RawMatrix().Rows {
		var component float64
		for i, weight := range metric.RawRowView(row) {
			component += weight * (a[i] - b[i])
		}
		sum += component * component
	}
	return sum
}

// Package number holds the small operations on floats that package math lacks.
package number

import "encoding/json"

// Finite reports whether v is neither infinite nor NaN.
func Finite(v float64) bool { return v-v == 0 }

// AllFinite reports whether each of the values is finite.
func AllFinite(values []float64) bool {
	for _, v := range values {
		if !Finite(v) {
			return false
		}
	}
	return true
}

// ClampUnit returns the point of [0, 1] that is nearest to v. NaN stays NaN.
func ClampUnit(v float64) float64 { return min(max(v, 0), 1) }

// JSON encodes v, as null if it is not finite: JSON has no NaN or infinity.
func JSON(v float64) ([]byte, error) {
	if !Finite(v) {
		return []byte("null"), nil
	}
	return json.Marshal(v)
}

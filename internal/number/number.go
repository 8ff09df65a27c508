// Package number holds the small operations on floats that package math lacks.
package number

import (
	"encoding/json"
	"math"
	"strconv"
)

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

// Round returns v with so many significant decimal digits.
func Round(v float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
	return rounded
}

// Parse returns the number that text stands for, or NaN.
func Parse(text string) float64 {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN()
	}
	return value
}

// JSON encodes v, as null if it is not finite: JSON has no NaN or infinity.
func JSON(v float64) ([]byte, error) {
	if !Finite(v) {
		return []byte("null"), nil
	}
	return json.Marshal(v)
}

// Hash mixes values into a 64-bit hash. Both zeros count as the same.
func Hash(hash uint64, values ...float64) uint64 {
	for _, v := range values {
		hash = (hash ^ math.Float64bits(v+0)) * 0x9e3779b97f4a7c15
		hash ^= hash >> 32
		hash++ // so that zeros count
	}
	return hash
}

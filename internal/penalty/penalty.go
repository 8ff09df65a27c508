// Package penalty recognises the huge values, such as 1e50, by which programs
// report failure. Beside them all other values would round to equal.
package penalty

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Threshold returns the level above which values like the sorted ones are
// penalties, or +Inf if none of them is.
//
// A jump alone does not make a penalty: true values tower just as much over a
// few zeros with rounding errors. So the values beyond it must also be
// astronomical, or large and all the same.
func Threshold(sorted []float64) float64 {
	for i := 1; i < len(sorted); i++ {
		y, next := sorted[i-1], sorted[i]
		level := y + cliff*(y-sorted[0])
		if y > sorted[0] && next > level && (next == sorted[len(sorted)-1] && next >= large || next >= astronomical) {
			return level
		}
	}
	return math.Inf(1)
}

const (
	cliff               = 1e8 // the least jump to a penalty, in units of the range of the true values
	large, astronomical = 1e5, 1e20
	// From this size on, a value is a penalty whatever the others are.
	beyondDoubt = 1e50
)

// Among returns the test for a penalty among values, which may hold NaN. In a
// column that is maximised, an astronomical one has the other sign.
func Among(values []float64) func(float64) bool {
	sorted := slices.DeleteFunc(slices.Sorted(slices.Values(values)), func(v float64) bool { return !(math.Abs(v) < beyondDoubt) })
	mirrored := slices.Clone(sorted)
	slices.Reverse(mirrored)
	floats.Scale(-1, mirrored)
	// Each sign's penalties would hide the cliff on the other side.
	high := Threshold(slices.DeleteFunc(sorted, func(v float64) bool { return v <= -astronomical }))
	low := -max(Threshold(slices.DeleteFunc(mirrored, func(v float64) bool { return v <= -astronomical })), astronomical)
	return func(v float64) bool { return math.Abs(v) >= beyondDoubt || v > high || v < low }
}

// Ceiling returns the level at which to cap the sorted values: a little above
// the true ones if there are penalties, and else where a penalty would begin.
func Ceiling(sorted []float64) float64 {
	threshold, last := Threshold(sorted), len(sorted)-1
	if math.IsInf(threshold, 1) {
		return sorted[last] + cliff*(sorted[last]-sorted[0])
	}
	for sorted[last] > threshold {
		last--
	}
	return 2*sorted[last] - sorted[0]
}

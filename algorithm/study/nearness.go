package study

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/problems"
)

// How far a told point may lie from a pending one and still answer it, as a share of
// each range.
const (
	roundedDistance = 1e-4
	namedDistance   = 0.05 // if it gives the ID
)

// distance is the largest difference in a real variable, as a share of its range.
// Points that differ in anything else are infinitely far apart.
func (h *History) distance(x, y []float64) float64 {
	if len(x) != len(y) {
		return math.Inf(1)
	}
	for i, v := range h.space {
		if (v.Kind != problems.Real || v.Fixed()) && x[i] != y[i] {
			return math.Inf(1)
		}
	}
	return floats.Distance(h.cube.Encode(x), h.cube.Encode(y), math.Inf(1))
}

// pointKey is equal for points that agree in the digits that a spreadsheet keeps.
func pointKey(e Evaluation) string {
	var key []byte
	for _, input := range e.Variables {
		if value := number.Parse(string(input.Value)); !math.IsNaN(value) {
			key = appendNumberKey(key, value)
		} else {
			key = append(key, input.Value...)
		}
		key = append(key, 0)
	}
	return string(key)
}

// resultKey is pointKey for a point with its outputs.
func resultKey(e Evaluation) string {
	key := []byte(pointKey(e))
	for _, output := range e.Outputs {
		key = appendNumberKey(key, output)
	}
	return string(key)
}

// unroundResaved finds the entries that repeat or correct an earlier result with fewer
// digits, as a spreadsheet saves them.
func (b *batch) unroundResaved() {
	// Where no point has this many digits, they are round settings and were not cut.
	const shownDigits = 8
	entries, digits := b.unidentified(), func(e *entry) int { return slices.Max(list.Map(e.X, countDigits)) }
	precise := slices.ContainsFunc(entries, func(e *entry) bool { return digits(e) >= shownDigits })
	// Rounding hardly changes a point's norm, so only the neighbours by that are compared.
	earlier := slices.Concat(b.Evaluations, b.Retracted)
	bySize := func(e Evaluation, size float64) int { return cmp.Compare(floats.Norm(e.place, 1), size) }
	slices.SortStableFunc(earlier, func(e, f Evaluation) int { return bySize(e, floats.Norm(f.place, 1)) })
	for _, e := range entries {
		size, slack := floats.Norm(e.X, 1), 0.0
		if precise && digits(e) < mostDigits {
			slack = size * math.Pow10(1-leastDigits)
		}
		first, _ := slices.BinarySearchFunc(earlier, size-slack, bySize)
		for i := first; i < len(earlier) && bySize(earlier[i], size+slack) <= 0; i++ {
			result := earlier[i]
			resaved := slack > 0 && shortens(result.place, e.X) && b.distance(result.place, e.X) < roundedDistance
			if !resaved && !slices.Equal(result.place, e.X) {
				continue
			}
			e.unrounded.Variables = result.Variables
			if isResult(result) && shortens(result.Outputs, e.result.Outputs) {
				e.unrounded = result
				break
			}
		}
	}
}

// shortens reports whether written agrees with exact, and has no more digits.
func shortens(exact, written []float64) bool {
	return slices.EqualFunc(exact, written, func(x, y float64) bool { return agree(x, y) && countDigits(y) <= countDigits(x) })
}

// roundsTo reports whether written is exact with fewer decimals, as 95 is 94.72.
func roundsTo(exact, written []float64) bool {
	return slices.EqualFunc(exact, written, func(x, y float64) bool {
		_, decimals, _ := strings.Cut(strconv.FormatFloat(y, 'f', -1, 64), ".")
		return math.Abs(x-y) <= math.Pow10(-len(decimals))/2 || agree(x, y)
	})
}

// The significant digits that a number is taken to have been written with.
const leastDigits, mostDigits = 6, 15

// agree reports whether one number is the other, written with fewer digits.
func agree(x, y float64) bool {
	if math.Abs(x-y) > math.Pow10(1-leastDigits)*math.Abs(x) {
		return false
	}
	digits := max(min(countDigits(x), countDigits(y), mostDigits), leastDigits)
	return x == y || strconv.FormatFloat(x, 'e', digits-1, 64) == strconv.FormatFloat(y, 'e', digits-1, 64)
}

// countDigits is the number of significant digits that x needs.
func countDigits(x float64) int {
	mantissa, _, _ := strings.Cut(strconv.FormatFloat(math.Abs(x), 'e', -1, 64), "e")
	return len(strings.Replace(mantissa, ".", "", 1))
}

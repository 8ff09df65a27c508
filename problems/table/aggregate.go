package table

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// aggregate is a set of ways to sum up a column.
type aggregate uint8

const (
	extreme aggregate = 1 << iota
	total
	mean
	median
	deviation
	count
	everyAggregate = count<<1 - 1
)

// usualAggregates is about how many aggregates a design's value could hit.
const usualAggregates = 3

// aggregatesOf returns the aggregates of a column that a value equals, to the digits
// that it shows, and the chance that a design's value would equal one.
func aggregatesOf(column []float64, value float64, isOutput bool) (kinds aggregate, chance float64) {
	body := slices.DeleteFunc(slices.Clone(column), math.IsNaN)
	if len(body) == 0 {
		return 0, 1
	}
	step, n := lastDigit(value), len(body)
	near := func(other float64) bool { return math.Abs(other-value) <= step/2+1e-12*math.Abs(value) }
	match := func(kind aggregate, values ...float64) {
		if slices.ContainsFunc(values, near) {
			kinds |= kind
		}
	}
	least, greatest := slices.Min(body), slices.Max(body)
	match(extreme, least, greatest)
	match(total, floats.Sum(body))
	match(mean, stat.Mean(body, nil))
	match(deviation, stat.PopStdDev(body, nil), stat.StdDev(body, nil))
	match(count, float64(n))
	// Counting spares most columns the sorting.
	below := floats.Count(func(v float64) bool { return v < value-step }, body)
	above := floats.Count(func(v float64) bool { return v > value+step }, body)
	if 2*max(below, above) <= n {
		slices.Sort(body)
		match(median, (body[(n-1)/2]+body[n/2])/2)
	}
	ties := floats.Count(near, body)
	if !isOutput && (ties > 0 || near((least+greatest)/2)) {
		return kinds, 1 // settings are often extreme or central by plan
	}
	// An extreme ties with itself. That says little, unless it is a usual floor or ceiling.
	if !slices.Contains([]float64{0, 1, 100}, value) {
		ties--
	}
	return kinds, min(1, usualAggregates*max(float64(ties)/float64(n), step/(greatest-least)))
}

// lastDigit returns the worth of a number's last decimal, and 1 if it is whole.
func lastDigit(value float64) float64 {
	_, decimals, _ := strings.Cut(strconv.FormatFloat(value, 'f', -1, 64), ".")
	return math.Pow10(-len(decimals))
}

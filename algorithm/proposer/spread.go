package proposer

import (
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/problems"
)

// spread returns a new point that differs from those with a trial in every
// variable, as far as it can, or nil. It tries each value of a choice once before
// any twice. The first points keep clear of the bounds, where they would tell of less of the space.
func spread(v *View) (point []float64) {
	const (
		candidates, mostKnown    = 24, 400
		firstMargin, firstPoints = 0.2, 6
	)
	var known [][]float64
	for i := range v.Measured.Len() {
		known = append(known, v.Measured.At(i).X)
	}
	for _, request := range v.Measured.Pending() {
		known = append(known, request.X)
	}
	margin := firstMargin * min(1, firstPoints/float64(len(known)+1))
	known = known[max(len(known)-mostKnown, 0):]
	rarest := make([][]float64, len(v.Domain.Axes))
	for i := v.Domain.Ordered(); i < len(rarest); i++ {
		rarest[i] = rarestValues(&v.Domain.Axes[i], known, i)
	}
	least := math.Inf(1)
	for range candidates {
		u := make([]float64, len(rarest))
		for i, values := range rarest {
			if u[i] = margin + (1-2*margin)*v.Rand.Float64(); values != nil {
				u[i] = values[v.Rand.IntN(len(values))]
			}
		}
		if !v.Domain.Allows(u) {
			u = v.uniform() // Repairs would crowd the limits.
		}
		if u, isNew := v.Snap(u); isNew && !v.Hazards.Doomed(u) {
			if c := crowding(u, known, v.Domain.Ordered()); c < least {
				point, least = u, c
			}
		}
	}
	return point
}

// rarestValues returns the coordinates of the values of a choice that the points use least.
func rarestValues(axis *problems.Axis, points [][]float64, i int) (values []float64) {
	uses := make([]int, len(axis.Values))
	for _, point := range points {
		uses[min(max(int(point[i]*float64(len(uses))), 0), len(uses)-1)]++
	}
	fewest := slices.Min(uses)
	for value, count := range uses {
		if count == fewest {
			values = append(values, (float64(value)+0.5)/float64(len(uses)))
		}
	}
	return values
}

// crowding is the maximum projection criterion of Joseph, Gul and Ba (2015): the
// sum over the known points of Π (δ/(δ + |uᵢ − xᵢ|))².
func crowding(u []float64, known [][]float64, ordered int) (sum float64) {
	const delta, betweenChoices = 0.1, 0.3
	for _, x := range known {
		product := 1.0
		for i := range u {
			gap := math.Abs(u[i] - x[i])
			if i >= ordered && gap > 0 {
				gap = betweenChoices
			}
			product *= delta / (delta + gap)
		}
		sum += product * product
	}
	return sum
}

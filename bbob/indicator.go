package bbob

import (
	"math"
	"slices"
	"sort"

	"github.com/sapeo-go/sapeo/archive"
)

// indicator is COCO's measure of a set of points, in objectives scaled so that
// ideal is 0 and nadir 1: their hypervolume within the unit box or, while that
// is empty, minus their distance to it.
type indicator struct {
	ideal, nadir []float64

	// The non-dominated points: with two objectives by rising first one.
	staircase [][2]float64
	front     [][]float64

	scaled      []float64
	hypervolume float64
	distance    float64
}

// resolution is the grid on which COCO compares scaled objectives.
const resolution = 5e-13

func newIndicator(ideal, nadir []float64) indicator {
	return indicator{ideal: ideal, nadir: nadir, distance: math.Inf(1)}
}

func (in *indicator) value() float64 {
	if in.hypervolume >= 1e-13 {
		return in.hypervolume
	}
	return -in.distance
}

// add reports whether no earlier point is at least as good in every objective.
func (in *indicator) add(values []float64) bool {
	point := in.scaled[:0]
	var outside float64
	for j, v := range values {
		scaled := (v - in.ideal[j]) / (in.nadir[j] - in.ideal[j])
		if math.IsNaN(scaled) {
			return false
		}
		point = append(point, max(0, roundHalfUp(scaled/resolution)*resolution))
		outside += square(max(0, point[j]-1))
	}
	in.scaled, in.distance = point, min(in.distance, math.Sqrt(outside))
	if len(point) > 2 {
		return in.addToFront(point)
	}
	// The optimum of one objective is no better than the nadir in the other.
	for j := range 2 {
		if point[j] == 0 {
			point[1-j] = max(point[1-j], 1)
		}
	}
	return in.addStep([2]float64(point))
}

func (in *indicator) addToFront(point []float64) bool {
	if slices.ContainsFunc(in.front, func(p []float64) bool { return archive.Dominates(p, point) || slices.Equal(p, point) }) {
		return false
	}
	in.hypervolume += archive.Gain(point, in.front, slices.Repeat([]float64{1}, len(point)))
	in.front = slices.DeleteFunc(in.front, func(p []float64) bool { return archive.Dominates(point, p) })
	in.front = append(in.front, slices.Clone(point))
	return true
}

// addStep puts a point on the staircase and adds the area that it gains.
func (in *indicator) addStep(point [2]float64) bool {
	steps := in.staircase
	first := sort.Search(len(steps), func(i int) bool { return steps[i][0] >= point[0] })
	ceiling := math.Inf(1)
	if first > 0 {
		ceiling = steps[first-1][1]
	}
	if ceiling <= point[1] || first < len(steps) && steps[first][0] == point[0] && steps[first][1] <= point[1] {
		return false
	}
	left, end := point[0], first
	gain := func(right float64) {
		in.hypervolume += (min(right, 1) - min(left, 1)) * (min(ceiling, 1) - min(point[1], 1))
	}
	for ; end < len(steps) && steps[end][1] >= point[1]; end++ {
		gain(steps[end][0])
		left, ceiling = steps[end][0], steps[end][1]
	}
	if end < len(steps) {
		gain(steps[end][0])
	} else {
		gain(1)
	}
	in.staircase = slices.Replace(steps, first, end, point)
	return true
}

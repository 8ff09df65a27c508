package kriging

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// survey turns the group of an objective into a model for few and rough data,
// with a constant trend and firm priors. Distances in the cube grow as the root of
// its inputs, and so do the lengths.
func (g *localGroup) survey(s *localSample) {
	inputs := len(s.points[0])
	root := math.Sqrt(float64(inputs))
	length := Prior{Median: 0.13 * root, Spread: 0.8, Min: 0.01, Max: 100}
	choice := Prior{Median: 0.8 * root, Spread: 0.4, Min: 0.05, Max: 1e4}
	nugget := Prior{Median: 0.02, Spread: 1.5, Min: 1e-8, Max: 3}
	g.tracker = tracker{
		lengths:  append(length.parameters(s.ordered), choice.parameters(inputs-s.ordered)...),
		nugget:   nugget.parameters(1)[0],
		absolute: true,
	}
	g.warps, g.inflation = false, 0
	g.warper.scores = s.objectives == 1 // A trade-off between several depends on the values themselves.
}

// scores is a scale on which the values of a sample are spread like normal ones,
// however long their tail. It is linear between them, and beyond them.
type scores struct{ values, scores []float64 }

// scoresOf needs two distinct values in sorted. Equal ones share their mean rank.
func scoresOf(sorted []float64) *scores {
	s, n := &scores{}, len(sorted)
	for low, high := 0, 0; low < n; low = high {
		for high < n && sorted[high] == sorted[low] {
			high++
		}
		s.values = append(s.values, sorted[low])
		s.scores = append(s.scores, distuv.UnitNormal.Quantile(float64(low+high)/float64(2*n)))
	}
	// Among the better half a large gain should look larger than a small one, so
	// their scores go halfway to a straight line.
	median, _ := slices.BinarySearch(s.values, sorted[n/2])
	for i := 1; i < median; i++ {
		s.scores[i] = (s.scores[i] + line(s.values, s.scores, 0, median, s.values[i])) / 2
	}
	return s
}

func (s *scores) Apply(y float64) float64  { return interpolate(s.values, s.scores, y) }
func (s *scores) Invert(z float64) float64 { return interpolate(s.scores, s.values, z) }

// interpolate follows the line through rising points. Beyond an end it has the mean slope of that half.
func interpolate(xs, ys []float64, x float64) float64 {
	i, _ := slices.BinarySearch(xs, x)
	switch last := len(xs) - 1; {
	case i == 0:
		return line(xs, ys, 0, (last+1)/2, x)
	case i > last:
		return min(line(xs, ys, last, last/2, x), math.MaxFloat64)
	}
	return line(xs, ys, i-1, i, x)
}

// line returns the value at x of the line through two of the points.
func line(xs, ys []float64, i, j int, x float64) float64 {
	return ys[i] + (ys[j]-ys[i])*((x-xs[i])/(xs[j]-xs[i]))
}

package bbob

import (
	"slices"

	"github.com/sapeo-go/sapeo/problems"
)

// mixedGroups is the number of equal groups of variables in bbob-mixint. Those
// of the first four have 2, 4, 8 and 16 values, and the last are real.
const mixedGroups = 5

// mixedScales are COCO's factors on the values of the 24 functions.
var mixedScales = [len(definitions)]float64{
	1, 1e-3, 0.1, 0.1, 1, 1e-2, 1, 1e-2, 1e-2, 1e-3, 1e-2, 1e-4, 0.1, 1, 0.1, 1, 10, 1, 10, 0.1, 1, 1, 10, 0.1,
}

// mixedInteger spreads the values of each integer variable over [-4, 4], moved
// so that one of them is optimal.
func mixedInteger(id ID) (*Problem, error) {
	f := variant{largeScale: id.Dimension > largestBlock}.function(id.Function, id.Instance, id.Dimension)
	scale, groupSize := mixedScales[id.Function-1], id.Dimension/mixedGroups
	space, best := problems.Cube(id.Dimension, -Bound, Bound), make([]float64, id.Dimension-groupSize)
	step := func(k int) float64 { return 2 * usualReach / (space[k].Max + 2) }
	nearest := func(k int, v float64) float64 { return min(max(roundHalfUp(v), 0), space[k].Max) }
	for k := range best {
		space[k] = problems.Variable{Kind: problems.Integer, Max: float64(int(2)<<(k/groupSize) - 1)}
		best[k] = nearest(k, (f.optimum[k]+usualReach)/step(k)-1+1e-7)
	}
	values := func(dst, x []float64) []float64 {
		y := slices.Clone(x)
		for k := range best {
			y[k] = f.optimum[k] + step(k)*(nearest(k, x[k])-best[k])
		}
		return append(dst, scale*f.Value(y))
	}
	return &Problem{ID: id, Ideal: []float64{scale * f.optimalValue}, task: problems.Task{Space: space}, values: values}, nil
}

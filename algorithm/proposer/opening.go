package proposer

import (
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/problems"
)

// axisSteps returns origin and a step from it along each axis: a good start for
// any model. A step goes to its coordinate of all, which is drawn if it is origin's.
func axisSteps(origin, all []float64, setup host.Setup, domain problems.Domain) [][]float64 {
	points := [][]float64{origin}
	for i, u := range origin {
		if all[i] == u {
			all[i] = axisStep(&domain.Axes[i], u, setup)
			all[i] = withinRules(origin, i, all[i], domain)
		}
		point := slices.Clone(origin)
		point[i] = all[i]
		points = append(points, point)
	}
	return points
}

// withinRules turns or shortens a step along axis i until it is allowed, if that helps.
func withinRules(origin []float64, i int, to float64, domain problems.Domain) float64 {
	if !domain.Ruled() {
		return to
	}
	axis, point := &domain.Axes[i], slices.Clone(origin)
	for _, share := range []float64{1, -1, 0.5, -0.5, 0.25, -0.25} {
		u := origin[i] + share*(to-origin[i])
		point[i] = axis.Snap(u)
		if 0 <= u && u <= 1 && point[i] != axis.Snap(origin[i]) && domain.Allows(point) {
			return point[i]
		}
	}
	return to
}

func axisStep(axis *problems.Axis, u float64, setup host.Setup) float64 {
	const shortest, longest = 0.15, 0.25
	step := shortest + (longest-shortest)*setup.Rand.Float64()
	if u+step > 1 || u-step >= 0 && setup.Rand.IntN(2) == 0 {
		step = -step
	}
	if axis.Kind == problems.Categorical || axis.Snap(u+step) == axis.Snap(u) {
		return axis.Mutate(u, setup.Rand)
	}
	return u + step
}

// paidFor reports whether a warm start has paid for a model already.
func paidFor(setup host.Setup) bool { return setup.Measured.Len() > setup.Dimension+1 }

package sapeo

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/internal/sqp"
)

// HypervolumeGain is the [Proposer] that replaces a generation's offspring by
// the point with the largest expected gain in hypervolume, times its chances of
// meeting the constraints and of not failing. It starts from the best of many
// offspring, and climbs as far from the nearest parent as the host's steps go.
// The selection decides whether the point is evaluated.
type HypervolumeGain struct {
	// Optimism multiplies the model's deviations. Zero means 0.5.
	Optimism float64

	acquisition acquisition
	solver      sqp.Solver
}

const (
	defaultOptimism = 0.5
	// A generation with a centre but no metric leaves the ground that its model knows.
	leapOptimism = 4.0
	// freeRadius is the climb per variable where the host sets no limit.
	freeRadius     = 0.05
	startingPoints = 48
	ascentSteps    = 6
)

// Validate reports options that are out of range.
func (h *HypervolumeGain) Validate() error {
	if !(h.Optimism >= 0 && h.Optimism <= 100) {
		return fmt.Errorf("optimism must lie between 0 and 100, not %v", h.Optimism)
	}
	return nil
}

// Propose implements [Proposer].
func (h *HypervolumeGain) Propose(v *View) Proposal {
	a, optimism := &h.acquisition, cmp.Or(h.Optimism, defaultOptimism)
	if v.Center != nil && v.Metric == nil {
		optimism *= leapOptimism
	}
	a.reset(v, optimism)
	if a.consider(draws(v.Sample)...); a.best == nil {
		return Proposal{}
	}
	discretes := discretesOf(v.Task.Space)
	reals, integers := continuousCoordinates(len(a.best), discretes)
	if len(integers) > 0 {
		a.consider(h.climb(v, slices.Concat(reals, integers)))
	}
	for range min(len(discretes), 2) {
		a.consider(draws(func() []float64 {
			point := slices.Clone(a.best)
			discretes[v.Rand.IntN(len(discretes))].mutate(point, v.Rand)
			return point
		})...)
	}
	if len(reals) > 0 {
		a.consider(h.climb(v, reals))
	}
	return Proposal{Points: [][]float64{a.best}, Replace: true}
}

func draws(draw func() []float64) [][]float64 {
	points := make([][]float64, startingPoints)
	for i := range points {
		points[i] = draw()
	}
	return points
}

// trustRegion returns the ball in which to climb from start: as wide as the
// host's steps, around the nearest parent.
func trustRegion(v *View, start []float64) (center []float64, radius float64) {
	n := float64(len(start))
	if v.Metric == nil {
		return start, freeRadius * math.Sqrt(n)
	}
	center = start
	if len(v.Parents) > 0 {
		center = slices.MinFunc(v.Parents, func(a, b *host.Individual) int {
			return cmp.Compare(floats.Distance(a.X, start, 2), floats.Distance(b.X, start, 2))
		}).X
	}
	return center, n / v.Metric.Norm(2)
}

// climb moves the free coordinates of the best point uphill within the trust region.
func (h *HypervolumeGain) climb(v *View, free []int) []float64 {
	x := slices.Clone(h.acquisition.best)
	center, radius := trustRegion(v, x)
	lower, upper := slices.Clone(x), slices.Clone(x)
	for _, a := range free {
		lower[a], upper[a] = min(max(center[a]-radius, 0), x[a]), max(min(center[a]+radius, 1), x[a])
	}
	values := make([][]float64, 2) // the loss, and the excess over the radius
	h.solver.Minimize(func(points [][]float64) [][]float64 {
		values[0], values[1] = h.acquisition.scores(points), values[1][:0]
		floats.Scale(-1, values[0])
		for _, point := range points {
			var squared float64
			for _, a := range free {
				squared += (point[a] - center[a]) * (point[a] - center[a])
			}
			values[1] = append(values[1], squared/(radius*radius)-1)
		}
		return values
	}, x, lower, upper, ascentSteps)
	return x
}

package sapeo

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm/host"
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
	ascent      ascent
}

const (
	defaultOptimism = 0.5
	// A generation with a centre but no metric leaves the ground that its model knows.
	leapOptimism = 4.0
	// freeRadius is the climb per variable where the host sets no limit.
	freeRadius     = 0.05
	startingPoints = 48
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

// climb moves the free coordinates of the best point within the trust region.
func (h *HypervolumeGain) climb(v *View, free []int) []float64 {
	start := h.acquisition.best
	n := float64(len(start))
	region := trustRegion{anchor: start, radius: freeRadius * math.Sqrt(n), free: free}
	if v.Metric != nil {
		region.radius = n / v.Metric.Norm(2) // the typical length of the host's steps
	}
	if v.Metric != nil && len(v.Parents) > 0 {
		region.anchor = slices.MinFunc(v.Parents, func(a, b *host.Individual) int {
			return cmp.Compare(floats.Distance(a.X, start, 2), floats.Distance(b.X, start, 2))
		}).X
	}
	return h.ascent.climb(h.acquisition.scores, start, region)
}

// continuousCoordinates lists those of the real variables, and those of the
// discrete ones that a model can interpolate.
func continuousCoordinates(width int, discretes []discrete) (reals, integers []int) {
	for at := 0; at < width; at++ {
		if len(discretes) == 0 || at < discretes[0].from {
			reals = append(reals, at)
			continue
		}
		if discretes[0].ordered() {
			integers = append(integers, at)
		}
		at, discretes = discretes[0].to-1, discretes[1:]
	}
	return reals, integers
}

package sapeo

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/problems"
)

// HypervolumeGain is the [Proposer] that replaces a generation's offspring by
// the point with the largest expected gain in hypervolume, times its chances of
// meeting the constraints and of not failing. It starts from the best of many
// offspring, and climbs as far from the nearest parent as the host's steps go.
// The selection decides whether the point is evaluated.
type HypervolumeGain struct {
	// Optimism multiplies the model's deviations. Zero means 0.7.
	Optimism float64

	acquisition acquisition
	ascent      ascent
}

const (
	defaultOptimism = 0.7
	startingPoints  = 48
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
	a := &h.acquisition
	a.reset(v, cmp.Or(h.Optimism, defaultOptimism))
	starts := make([][]float64, startingPoints)
	for i := range starts {
		starts[i] = v.Sample()
	}
	best := candidate{score: math.Inf(-1)}
	if best.consider(v, a, starts...); best.point == nil {
		return Proposal{}
	}
	reals, integers := coordinatesOf(v.Task.Space)
	if len(reals) < len(best.point) {
		if len(integers) > 0 {
			best.consider(v, a, h.climb(v, best.point, slices.Concat(reals, integers)))
		}
		for range 2 {
			best.consider(v, a, discreteMoves(v, best.point)...)
		}
	}
	if len(reals) > 0 {
		best.consider(v, a, h.climb(v, best.point, reals))
	}
	return Proposal{Points: [][]float64{best.point}, Replace: true}
}

// climb moves the free coordinates of start within the trust region.
func (h *HypervolumeGain) climb(v *View, start []float64, free []int) []float64 {
	anchor, radius := start, 0.1
	if len(v.Parents) > 0 {
		anchor = slices.MinFunc(v.Parents, func(a, b *host.Individual) int {
			return cmp.Compare(floats.Distance(a.X, start, 2), floats.Distance(b.X, start, 2))
		}).X
	}
	if v.Metric != nil {
		radius = float64(len(start)) / floats.Norm(v.Metric.RawMatrix().Data, 2)
	}
	return h.ascent.climb(h.acquisition.scores, start, trustRegion{anchor, radius, free})
}

// candidate is the best new point of the space seen so far.
type candidate struct {
	point []float64
	score float64
}

func (c *candidate) consider(v *View, a *acquisition, coordinates ...[]float64) {
	points := make([][]float64, 0, len(coordinates))
	for _, u := range coordinates {
		if point, isNew := v.Snap(u); isNew {
			points = append(points, point)
		}
	}
	for i, score := range a.scores(points) {
		if score > c.score {
			c.point, c.score = points[i], score
		}
	}
}

// coordinatesOf lists the coordinates of the unit cube that stand for real and for integer variables.
func coordinatesOf(space problems.Space) (reals, integers []int) {
	at := 0
	for _, variable := range space {
		switch {
		case variable.Width() == 0:
		case variable.Kind == problems.Real:
			reals = append(reals, at)
		case variable.Kind == problems.Integer:
			integers = append(integers, at)
		}
		at += variable.Width()
	}
	return reals, integers
}

// discreteMoves returns points that differ from point in one category, or by 1 in one integer.
func discreteMoves(v *View, point []float64) [][]float64 {
	space := v.Task.Space
	x := space.Decode(nil, point)
	var moves [][]float64
	for i, variable := range space {
		present := x[i]
		others := []float64{present - 1, present + 1}
		if variable.Kind == problems.Categorical {
			others = others[:0]
			for choice := range variable.Values {
				others = append(others, float64(choice))
			}
		}
		for _, x[i] = range others {
			if variable.Kind != problems.Real && x[i] != present && variable.Allows(x[i]) {
				moves = append(moves, space.Encode(nil, x))
			}
		}
		x[i] = present
	}
	v.Rand.Shuffle(len(moves), func(i, j int) { moves[i], moves[j] = moves[j], moves[i] })
	return moves[:min(len(moves), startingPoints)]
}

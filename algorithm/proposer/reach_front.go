package proposer

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/surrogate"
)

// Front is the [Reach] of the host's own steps. The search starts from the best
// of many offspring, and goes as far from the nearest parent as those steps do.
// Its point replaces the offspring, and the selection decides whether it is evaluated.
type Front struct{}

func (Front) check(goal Goal, task problems.Task, _ surrogate.Model) error {
	if goal == Improvement {
		return nil
	}
	return fromBest(task)
}

func (Front) propose(s *Search, v *View) Proposal {
	const (
		starts       = 48
		leapOptimism = 4 // for ground that the model does not know
	)
	boost := 1.0
	if v.Leap {
		boost = leapOptimism
	}
	s.aim(v, boost)
	s.consider(draws(starts, v.Sample)...)
	if s.chosen == nil {
		return Proposal{}
	}
	discrete := v.Domain.Discrete()
	if len(discrete) > v.Domain.Choices {
		climb(s, v, true)
	}
	for range min(len(discrete), 2) {
		s.consider(draws(starts, func() []float64 {
			point, _ := v.Domain.Neighbour(s.chosen, discrete, v.Rand)
			return point
		})...)
	}
	climb(s, v, false)
	return Proposal{Points: [][]float64{s.chosen}, Replace: true}
}

// climb considers a descent from the chosen point.
func climb(s *Search, v *View, relax bool) {
	const (
		stepShare  = 0.8  // of the host's deviation
		freeRadius = 0.05 // where the host sets no limit
		caution    = 1
	)
	center, radius := s.chosen, freeRadius
	if v.Metric != nil {
		radius = stepShare * math.Sqrt(float64(v.Domain.Ordered())) / v.Metric.Norm(2)
	}
	if v.Metric != nil && len(v.Parents) > 0 {
		center = slices.MinFunc(v.Parents, func(a, b *host.Individual) int {
			return cmp.Compare(floats.Distance(a.X, s.chosen, 2), floats.Distance(b.X, s.chosen, 2))
		}).X
	}
	s.consider(s.descend(s.chosen, s.around(center, s.chosen, nil, radius, relax), caution))
}

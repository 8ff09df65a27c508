package bbob

import (
	"cmp"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/internal/list"
)

// Targets returns COCO's targets for Δ, easiest first. One objective has 51,
// from 10² to 10⁻⁸. Several have 58: from 1 to 10⁻⁵, then 0, then from −10⁻⁵
// to −10⁻⁴, since a run can beat the best known hypervolume.
func Targets(objectives int) []float64 {
	if objectives == 1 {
		return decades(nil, 1, 2, -8, 5)
	}
	return decades(append(decades(nil, 1, 0, -5, 10), 0), -1, -5, -4, 5)
}

// Targets returns the problem's targets for Δ: the usual [Targets], which in
// the suites with constraints end at 10⁻⁶.
func (id ID) Targets() []float64 {
	targets := Targets(id.Objectives())
	return targets[:cmp.Or(id.Suite.row().targets, len(targets))]
}

// SmallestTarget returns the last of the targets that a logarithmic axis can show.
func (id ID) SmallestTarget() float64 {
	return slices.Min(list.Filter(id.Targets(), func(target float64) bool { return target > 0 }))
}

// decades appends sign·10^e for e from first to last, in equal steps.
func decades(dst []float64, sign float64, first, last, perDecade int) []float64 {
	step := 1
	if last < first {
		step = -1
	}
	for e := first * perDecade; e != last*perDecade+step; e += step {
		dst = append(dst, sign*math.Pow(10, float64(e)/float64(perDecade)))
	}
	return dst
}

// Scorer follows one run and records when it reaches each target. It measures
// Δ: with one objective the best [Problem.Merit] less the optimal value, as a
// share of that value for an engineering design; with several the reference
// hypervolume less that of all points so far. It is not safe for concurrent use.
type Scorer struct {
	problem *Problem
	targets []float64
	front   indicator

	evaluations int
	delta       float64
	hits        []int
	reached     int
}

// NewScorer starts a run.
func (p *Problem) NewScorer() *Scorer {
	s := &Scorer{problem: p, delta: math.Inf(1), front: newIndicator(p.Ideal, p.Nadir)}
	if p.ID.Scored() {
		s.targets = p.ID.Targets()
		s.hits = make([]int, len(s.targets))
	}
	return s
}

// Observe counts one evaluation with these [Problem.Values]. It reports
// whether the point is the best so far or, with several objectives, non-dominated.
func (s *Scorer) Observe(values ...float64) (improved bool) {
	s.evaluations++
	if len(s.problem.Ideal) == 1 {
		if delta := s.problem.delta(values); delta < s.delta {
			s.delta, improved = delta, true
		}
	} else if s.problem.violation(values) == 0 && s.front.add(values[:len(s.problem.Ideal)]) {
		s.delta, improved = s.problem.Reference-s.front.value(), true
	}
	for ; s.reached < len(s.targets) && s.delta <= s.targets[s.reached]; s.reached++ {
		s.hits[s.reached] = s.evaluations
	}
	return improved
}

// Evaluations returns the number of evaluations observed.
func (s *Scorer) Evaluations() int { return s.evaluations }

// Delta returns the current Δ, which is +Inf before the first finite value.
func (s *Scorer) Delta() float64 { return s.delta }

// Hits returns, for each of [ID.Targets], the evaluation (from 1) that first
// reached it, or 0. It is nil if the problem is not [ID.Scored].
func (s *Scorer) Hits() []int { return slices.Clone(s.hits) }

// Done reports whether the final target has been reached.
func (s *Scorer) Done() bool { return s.reached > 0 && s.reached == len(s.targets) }

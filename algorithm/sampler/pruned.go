package sampler

import (
	"maps"
	"math"
	"slices"
)

// objectives returns those of a trial, or nil for a failure. A pruned trial gets the value
// that it was heading for: its last one, plus the median change of complete trials from
// that step on. Being a guess, it may not beat their best. Under heavy pruning that did
// better than the last value, and far better than a failure.
func (s *Sampler) objectives(t Trial) []float64 {
	if t.State == Complete {
		return t.Objectives
	}
	if t.State != Pruned || len(t.Curve) == 0 || s.config.Objectives > 1 {
		return nil
	}
	step := slices.Max(slices.Collect(maps.Keys(t.Curve)))
	var changes []float64
	best := math.Inf(1)
	for _, place := range s.complete {
		other := s.trials[place]
		best = min(best, other.Objectives[0])
		if value, ok := other.Curve[step]; ok {
			changes = append(changes, other.Objectives[0]-value)
		}
	}
	guess := t.Curve[step]
	if changes != nil {
		guess += slices.Sorted(slices.Values(changes))[len(changes)/2]
	}
	return []float64{max(guess, best)}
}

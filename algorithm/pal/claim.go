package pal

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm"
)

// promise states the tolerance that the risk allows: ε if the search has
// converged, and otherwise ε widened by the least sufficient share of each range.
func (c *coverage) promise(result *Result) {
	switch {
	case len(c.pareto) == 0:
		return
	case len(c.candidates.rows) == 0:
		result.Claim = make([]float64, c.objectives)
		return
	case !c.mayClaim():
		result.Caveat = "too few rows are measured, or too few of their values differ, to claim any tolerance"
		return
	case len(c.models) < c.objectives:
		result.Caveat = "an objective has had the same value in every measured row, and is taken for constant"
	}
	result.Claim = slices.Clone(result.Epsilon)
	if result.Stop != algorithm.Converged {
		floats.AddScaled(result.Claim, c.widening(), result.Range)
	}
}

// widening returns, to within a few percent above, the share of the ranges that
// must be added to ε for the risk to fall below δ.
func (c *coverage) widening() float64 {
	low, high := 0.0, math.Inf(1)
	for share := 0.125; high-low > 0.03*(low+slices.Min(c.epsilon))+1e-6; share = min(2*share, (low+high)/2) {
		epsilon := slices.Clone(c.epsilon)
		floats.AddConst(share, epsilon)
		region := newRegion(c.models, c.points, epsilon)
		risk := 0.0
		for i := range c.candidates.rows {
			if risk += region.chance(c.candidates.at(i), c.negligible()); risk >= c.Delta {
				break
			}
		}
		if risk < c.Delta {
			high = share
		} else {
			low = share
		}
	}
	return high
}

// reach95 is the 97.5 % quantile of a t law, found by bisection.
func reach95(t student) float64 {
	low, high := 0.0, 8.0
	for range 30 {
		if middle := (low + high) / 2; t.cdf(middle) < 0.975 {
			low = middle
		} else {
			high = middle
		}
	}
	return high
}

func (c *coverage) describe(s *Snapshot) {
	if len(c.models) == 0 {
		return
	}
	s.Risk, s.Checks = make([]float64, c.rows), make([][]Check, c.objectives)
	for j := range c.all {
		if c.all[j].span > 0 {
			continue
		}
		for _, row := range c.candidates.rows {
			at := row*c.objectives + j
			s.Mean[at], s.Lo[at], s.Up[at] = c.all[j].origin, c.all[j].origin, c.all[j].origin
		}
	}
	for k, m := range c.models {
		j, reach := c.modelled[k], reach95(m.tail)
		for i, row := range c.candidates.rows {
			f, at := c.candidates.at(i), row*c.objectives+j
			s.Mean[at], s.Lo[at], s.Up[at] = m.interval(f.center[k], reach*f.scale[k])
		}
		for i, row := range m.rows {
			check := Check{Row: row, Value: c.value(row)[j]}
			check.Predicted, check.Lo, check.Up = m.interval(m.warped[i]-m.residual[i], reach*m.scale*m.deviation[i])
			s.Checks[j] = append(s.Checks[j], check)
		}
	}
	c.discard(s)
}

// discard marks the safest unmeasured rows, as many as have a risk below δ together.
func (c *coverage) discard(s *Snapshot) {
	order := count(len(c.chances))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(c.chances[a], c.chances[b]) })
	risk, mayClaim := 0.0, c.mayClaim()
	for _, i := range order {
		row := c.candidates.rows[i]
		s.Risk[row] = c.chances[i]
		if risk += c.chances[i]; risk < c.Delta && mayClaim {
			s.Classes[row] = Discarded
		}
	}
}

package pal

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm"
)

// whole returns an assessment of all unmeasured rows. It leaves no trace on later choices.
func (c *coverage) whole() (*assessment, error) {
	if len(c.survey.rows) == len(c.left) {
		return &c.survey, nil
	}
	if c.expected != nil {
		if err := c.fit(); err != nil {
			return nil, err
		}
	}
	whole := new(assessment)
	c.assess(whole, c.left)
	return whole, nil
}

// promise states the tolerance that the risk allows: ε if the search has
// converged, and otherwise ε widened by the least sufficient share of each range.
func (c *coverage) promise(result *Result) error {
	switch {
	case len(c.pareto) == 0:
		return nil
	case len(c.left) == 0:
		result.Claim = make([]float64, c.objectives)
		return nil
	case !c.mayClaim():
		result.Caveat = "too few rows are measured, or too few of their values differ, to claim any tolerance"
		return nil
	case len(c.models) < c.objectives:
		result.Caveat = "an objective has had the same value in every measured row, and is taken for constant"
	}
	result.Claim = slices.Clone(result.Epsilon)
	if result.Stop == algorithm.Converged {
		return nil
	}
	whole, err := c.whole()
	if err == nil {
		floats.AddScaled(result.Claim, c.widening(whole), result.Range)
	}
	return err
}

// widening returns, to within a few percent above, the share of the ranges that
// must be added to ε for the risk to fall below δ.
func (c *coverage) widening(whole *assessment) float64 {
	low, high := 0.0, math.Inf(1)
	for share := 0.125; share < 1e9 && high-low > 0.03*(low+slices.Min(c.epsilon))+1e-6; share = min(2*share, (low+high)/2) {
		epsilon := slices.Clone(c.epsilon)
		floats.AddConst(share, epsilon)
		region := newRegion(c.models, c.points, epsilon)
		risk := 0.0
		for i := range c.left {
			if risk += region.chance(whole.at(i), c.negligible()); risk >= c.Delta {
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

func (c *coverage) describe(s *Snapshot) error {
	if len(c.models) == 0 {
		return nil
	}
	whole, err := c.whole()
	if err != nil {
		return err
	}
	s.Risk, s.Checks = make([]float64, c.rows), make([][]Check, c.objectives)
	for j := range c.all {
		if c.all[j].span > 0 {
			continue
		}
		for _, row := range c.left {
			at := row*c.objectives + j
			s.Mean[at], s.Lo[at], s.Up[at] = c.all[j].origin, c.all[j].origin, c.all[j].origin
		}
	}
	for k, m := range c.models {
		j, reach := c.modelled[k], m.tail.reach()
		for i, row := range c.left {
			f, at := whole.at(i), row*c.objectives+j
			s.Mean[at], s.Lo[at], s.Up[at] = m.interval(f.center[k], reach*f.scale[k])
		}
		for i, row := range m.rows {
			check := Check{Row: row, Value: c.value(row)[j]}
			check.Predicted, check.Lo, check.Up = m.interval(m.warped[i]-m.residual[i], reach*m.inflation*m.deviation[i])
			s.Checks[j] = append(s.Checks[j], check)
		}
	}
	c.discard(s, whole)
	return nil
}

// discard marks the safest unmeasured rows, as many as have a risk below δ together.
func (c *coverage) discard(s *Snapshot, whole *assessment) {
	order := count(len(whole.chances))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(whole.chances[a], whole.chances[b]) })
	risk, mayClaim := 0.0, c.mayClaim()
	for _, i := range order {
		row := c.left[i]
		s.Risk[row] = whole.chances[i]
		if risk += whole.chances[i]; risk < c.Delta && mayClaim {
			s.Classes[row] = Discarded
		}
	}
}

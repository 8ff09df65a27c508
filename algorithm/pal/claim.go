package pal

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/internal/list"
)

// whole returns an assessment of all unmeasured rows. It leaves no trace on later choices.
func (c *coverage) whole() (*assessment, error) {
	if len(c.survey.rows) == len(c.left) {
		return &c.survey, nil
	}
	if c.believed > 0 {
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
	case len(c.front) == 0:
		if slices.Contains(c.infeasible, true) && len(c.left) == 0 {
			result.Caveat = "no row meets the limits"
		} else if c.Constraints > 0 && len(c.spent) > 0 {
			result.Caveat = "no measured row meets the limits yet, so the search looks on for one"
		}
		return nil
	case len(c.left) == 0:
		result.Claim = make([]float64, c.objectives)
		return nil
	case len(c.measured()) < claimRows:
		result.Caveat = "too few rows are measured to claim any tolerance"
		return nil
	case !c.mayClaim():
		result.Caveat = "an objective has had the same value in every measured row, so the search looks on for one that differs; if it is constant, leave it out"
		return nil
	}
	result.Claim, result.Basis = slices.Clone(result.Epsilon), c.basis()
	if result.Stop == algorithm.Converged {
		return nil
	}
	whole, err := c.whole()
	if err == nil {
		floats.AddScaled(result.Claim, c.widening(whole), list.Map(c.models, func(m *model) float64 { return m.span }))
	}
	return err
}

// widening returns, to within a tenth above, the share of the ranges that must be
// added to ε for the risk to fall below δ. A sample of the rows finds it cheaply,
// and all rows have the last word.
func (c *coverage) widening(whole *assessment) float64 {
	riskiest := lowestRows(count(len(c.left)), chunkRows, func(i int) float64 { return -whole.chances[i] })
	tooSmall := 1e-4
	grow := func(factor float64, stride int) {
		for tooSmall < 1e9 && c.riskAt(factor*tooSmall, whole, riskiest, stride) >= c.Delta {
			tooSmall *= factor
		}
	}
	grow(2, 1+len(c.left)/chunkRows)
	grow(1.05, 1+len(c.left)/chunkRows)
	grow(1.1, 1)
	return 1.1 * tooSmall
}

// riskAt estimates the risk when ε is widened by a share of the ranges, from the
// riskiest rows and every stride-th of the others. It stops counting at δ.
func (c *coverage) riskAt(share float64, whole *assessment, riskiest []int, stride int) (risk float64) {
	epsilon := slices.Clone(c.epsilon)
	floats.AddConst(share, epsilon)
	region, negligible := newRegion(c.models, c.points, epsilon), c.negligible()
	add := func(i int, weight float64) {
		chance := whole.chances[i]
		if chance > negligible {
			chance = region.chance(whole.at(i), negligible)
		}
		risk += weight * chance
	}
	for k := 0; k < len(riskiest) && risk < c.Delta; k++ {
		add(riskiest[k], 1)
	}
	for i := 0; i < len(c.left) && risk < c.Delta; i += stride {
		if _, counted := slices.BinarySearch(riskiest, i); !counted {
			add(i, float64(stride))
		}
	}
	return risk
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
	for j := range c.objectives {
		if c.all[j].span > 0 {
			continue
		}
		for _, row := range c.left {
			at := row*c.objectives + j
			s.Mean[at], s.Lo[at], s.Up[at] = c.all[j].origin, c.all[j].origin, c.all[j].origin
		}
	}
	for k, m := range c.models {
		j, reach := m.output, m.tail.reach()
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
		risk += whole.chances[i]
		if risk < c.Delta && mayClaim {
			s.Classes[row] = Discarded
		}
	}
}

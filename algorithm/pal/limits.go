package pal

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A band holds the values of an output that meet its limits, in shares of its range.
type band struct{ low, high float64 }

var unlimited = band{math.Inf(-1), math.Inf(1)}

func (b band) holds(share float64) bool { return b.low <= share && share <= b.high }

// fitLimits gives each constraint a model, or makes it a bound on the model that it
// repeats. A limit on an objective and the two sides of an interval are such repeats,
// and as independent events their chances would be wrong. A constraint that has not
// varied gets no model, so that every row may still meet it.
func (c *coverage) fitLimits() error {
	for j := c.objectives; j < c.outputs(); j++ {
		rows, excesses := c.column(j)
		isOpen := func(row int) bool { return math.IsNaN(c.reading(row)[j]) }
		if slices.Min(excesses) == slices.Max(excesses) || !slices.ContainsFunc(c.left, isOpen) {
			continue
		}
		if slices.ContainsFunc(slices.Concat(c.models, c.gates), func(m *model) bool { return m.adopt(c.ledger, rows, excesses) }) {
			continue
		}
		m := &c.all[j]
		if err := m.fit(c.ledger, j); err != nil {
			return err
		}
		m.adopt(c.ledger, rows, excesses)
		m.step = 0 // the edge allows for steps already
		c.gates = append(c.gates, m)
	}
	return nil
}

// adopt narrows the model's band to a constraint, if its excesses are the model's
// own values up to a sign and a constant.
func (m *model) adopt(l *ledger, rows []int, excesses []float64) bool {
	const rounding = 1e-6 // of the range
	values, edge := l.valuesOf(rows, m.output), edgeOf(excesses)
	for _, sign := range []float64{1, -1} {
		offsets := floats.AddScaledTo(make([]float64, len(rows)), excesses, -sign, values)
		if !(slices.Max(offsets)-slices.Min(offsets) <= rounding*m.span) {
			continue
		}
		if bound := m.share(sign * (edge - offsets[0])); sign > 0 {
			m.band.high = min(m.band.high, bound)
		} else {
			m.band.low = max(m.band.low, bound)
		}
		return true
	}
	return false
}

// edgeOf returns the excess at which a continuous model should end the feasible
// values. For one that moves in steps, such as pass or fail, that is between two steps.
func edgeOf(excesses []float64) float64 {
	u, _, span := shares(excesses)
	inside, outside, step := math.Inf(-1), math.Inf(1), span*leastStep(u)
	for _, e := range excesses {
		if e <= 0 {
			inside = max(inside, e)
		} else {
			outside = min(outside, e)
		}
	}
	if outside-inside < 1.5*step {
		return (inside + outside) / 2
	}
	return max(0, inside+step/2)
}

// ends returns the chances that a warped value lies below each end of the band.
func (m *model) ends(center, scale float64) (low, high float64) {
	if m.band == unlimited {
		return 0, 1
	}
	if scale == exact { // a row that is known to miss a limit is out already
		return 0, 1
	}
	below := func(end float64) float64 { return m.tail.cdf((m.warp.apply(end) - center) / scale) }
	low = below(m.band.low)
	return low, max(low, below(m.band.high))
}

// predictFeasible sets the chance that each row meets the constraints that have models of their own.
func (c *coverage) predictFeasible(feasible []float64, rows []int, x [][]float64, center, scale []float64) {
	for i := range feasible {
		feasible[i] = 1
	}
	for _, m := range c.gates {
		m.predict(x, center, scale, false)
		for i, row := range rows {
			if math.IsNaN(c.reading(row)[m.output]) {
				low, high := m.ends(center[i], max(scale[i], 2*exact))
				feasible[i] *= high - low
			}
		}
	}
}

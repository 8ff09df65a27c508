package pal

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/internal/list"
)

// shortlistRows is how many rows compete to be measured next.
const shortlistRows = 256

// choose returns the row that is expected to add the most hypervolume to what the
// front already covers within ε, and in the endgame the row likeliest to escape it.
func (c *coverage) choose() (int, error) {
	risk := c.survey.risk
	if len(c.models) == 0 || c.isSpotCheck() {
		return c.randomRow(), nil
	}
	c.shortlist = slices.DeleteFunc(c.shortlist, func(row int) bool { return c.isPending[row] })
	if len(c.shortlist) < shortlistRows/2 {
		c.shortlist = c.riskiest()
	}
	if len(c.shortlist) == 0 {
		return c.randomRow(), nil
	}
	if err := c.believe(); err != nil {
		return -1, err
	}
	epsilon, closing := slices.Clone(c.epsilon), risk < endgame && risk >= c.Delta
	if risk < c.Delta { // asked to go on, it refines the front
		floats.Scale(0.2, epsilon)
	}
	var contest assessment
	c.predict(&contest, c.shortlist, !closing)
	region := newRegion(c.models, slices.Concat(c.points, c.hoped), epsilon)
	return c.best(c.shortlist, func(i int) float64 {
		if closing {
			return region.chance(contest.at(i), 0)
		}
		return region.gain(contest.at(i))
	}), nil
}

// isSpotCheck reports whether to measure a random row, as a test of the models
// where they are sure: while only too little evidence stands in the way of a claim,
// and at every fifth row of the endgame, until an eighth of the table is known.
func (c *coverage) isSpotCheck() bool {
	n := len(c.measured()) + len(c.pending)
	if c.survey.risk < c.Delta { // without a feasible row, every other one is the most promising
		return !c.mayClaim() && (len(c.front) > 0 || n%2 == 0)
	}
	return c.survey.risk < endgame && n%5 == 0 && 8*n < c.rows
}

// riskiest draws a shortlist of free rows, each with a chance in proportion to its risk.
func (c *coverage) riskiest() []int {
	rows, order := c.survey.rows, 2*len(c.measured())+1
	shortlist := lowestRows(rows, shortlistRows, func(i int) float64 {
		if c.isPending[rows[i]] {
			return math.Inf(1)
		}
		return float64(c.lot(rows[i], order)) / (c.survey.chances[i] + 1e-30)
	})
	return slices.DeleteFunc(shortlist, func(row int) bool { return c.isPending[row] })
}

// believe takes the pending rows to turn out as predicted, which steers the
// next choice away from them.
func (c *coverage) believe() error {
	for c.believed < min(len(c.pending), shortlistRows) {
		var f assessment
		c.predict(&f, c.pending[c.believed:][:1], false)
		x, point := c.inputs.points(nil, f.rows)[0], make([]float64, f.m)
		for k, m := range c.models {
			point[k] = m.warp.invert(f.center[k])
			if err := m.believe(x, f.center[k]); err != nil {
				return err
			}
		}
		c.believed++
		if isInside := func(k int) bool { return c.models[k].band.holds(point[k]) }; f.feasible[0] > 0.5 && len(list.Filter(count(f.m), isInside)) == f.m {
			c.hoped = append(c.hoped, point)
		}
	}
	return nil
}

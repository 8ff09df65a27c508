package pal

import "slices"

// shortlistRows is how many rows compete to be measured next.
const shortlistRows = 256

// choose returns the row that is expected to add the most hypervolume to what
// the front already covers within ε.
func (c *coverage) choose() (int, error) {
	if len(c.models) == 0 || c.risk < c.Delta && !c.mayClaim() {
		return c.randomRow(), nil
	}
	if c.shortlist = slices.DeleteFunc(c.shortlist, func(row int) bool { return c.isPending[row] }); len(c.shortlist) < shortlistRows/2 {
		c.shortlist = c.riskiest()
	}
	if err := c.believe(); err != nil {
		return -1, err
	}
	contest := forecasts{rows: c.shortlist}
	c.predict(&contest)
	region := newRegion(c.models, slices.Concat(c.points, c.expected), c.epsilon)
	return c.best(c.shortlist, func(i int) float64 { return region.gain(contest.at(i)) }), nil
}

// riskiest draws a shortlist of free rows, each with a chance in proportion to its risk.
func (c *coverage) riskiest() []int {
	var free []int
	keys := make([]float64, len(c.chances))
	for i, row := range c.candidates.rows {
		if !c.isPending[row] {
			free, keys[i] = append(free, i), float64(c.lot(row, len(c.known)))/(c.chances[i]+1e-30)
		}
	}
	if len(free) > shortlistRows {
		partition(free, shortlistRows, func(i int) float64 { return keys[i] })
		free = free[:shortlistRows]
	}
	for k, i := range free {
		free[k] = c.candidates.rows[i]
	}
	slices.Sort(free)
	return free
}

// believe takes the pending rows to turn out as predicted, which steers the
// next choice away from them.
func (c *coverage) believe() error {
	for len(c.expected) < min(len(c.pending), shortlistRows) {
		f := forecasts{rows: c.pending[len(c.expected):][:1]}
		c.predict(&f)
		x, point := c.inputs.points(nil, f.rows)[0], make([]float64, f.m)
		for k, m := range c.models {
			point[k] = m.warp.invert(f.center[k])
			if err := m.process.Add(x, f.center[k]); err != nil {
				return err
			}
		}
		c.expected = append(c.expected, point)
	}
	return nil
}

package pal

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm"
)

// startRows is how many random rows are measured before there is a model.
const startRows = 5

// coverage is the default rule. For each unmeasured row it takes the chance
// that the measured front does not cover it within ε. The sum of those chances
// bounds the risk that the answer is wrong.
type coverage struct {
	*ledger
	all      []model
	models   []*model // of the objectives that vary; empty before the start is over
	modelled []int    // their objectives
	pareto   []int

	points  [][]float64 // the front, and epsilon, in shares of the modelled ranges
	epsilon []float64

	candidates forecasts
	chances    []float64
	risk       float64

	shortlist []int
	expected  [][]float64 // the predictions of the pending rows that the models take for measured
}

// forecasts holds the forecasts of some rows, one after another.
type forecasts struct {
	rows          []int
	m             int
	center, scale []float64
}

func (f *forecasts) at(i int) forecast {
	return forecast{f.center[i*f.m : (i+1)*f.m], f.scale[i*f.m : (i+1)*f.m]}
}

func newCoverage(l *ledger) *coverage { return &coverage{ledger: l, all: make([]model, l.objectives)} }

func (c *coverage) update() error {
	c.models, c.modelled, c.shortlist, c.expected = nil, nil, nil, nil
	c.pareto, c.candidates.rows, c.risk = c.front(), c.unmeasured(), math.Inf(1)
	if len(c.candidates.rows) == 0 || len(c.measured()) < startRows {
		return nil
	}
	for j := range c.all {
		if err := c.all[j].fit(c.ledger, j); err != nil {
			return err
		}
		if c.all[j].span > 0 {
			c.models, c.modelled = append(c.models, &c.all[j]), append(c.modelled, j)
		}
	}
	if len(c.models) == 0 {
		return nil
	}
	c.points, c.epsilon = make([][]float64, len(c.pareto)), nil
	for k, m := range c.models {
		j := c.modelled[k]
		c.epsilon = append(c.epsilon, quantize(c.Epsilon[j].over(m.span)/m.span))
		for i, row := range c.pareto {
			c.points[i] = append(c.points[i], m.share(c.value(row)[j]))
		}
	}
	c.predict(&c.candidates)
	region := newRegion(c.models, c.points, c.epsilon)
	c.chances = c.chances[:0]
	for i := range c.candidates.rows {
		c.chances = append(c.chances, region.chance(c.candidates.at(i), c.negligible()))
	}
	c.risk = floats.Sum(c.chances)
	return nil
}

// negligible is a chance that, for all rows together, is small beside δ.
func (c *coverage) negligible() float64 { return c.Delta / 20 / float64(len(c.candidates.rows)) }

// predict fills in the forecasts of f.rows. Values that are known stay exact.
func (c *coverage) predict(f *forecasts) {
	f.m = len(c.models)
	size := len(f.rows) * f.m
	f.center, f.scale = slices.Grow(f.center[:0], size)[:size], slices.Grow(f.scale[:0], size)[:size]
	center, scale := make([]float64, min(len(f.rows), chunkRows)), make([]float64, min(len(f.rows), chunkRows))
	c.inputs.inChunks(f.rows, func(from int, x [][]float64) {
		for k, m := range c.models {
			m.predict(x, center[:len(x)], scale[:len(x)])
			for i, row := range f.rows[from : from+len(x)] {
				if value := c.value(row)[c.modelled[k]]; !math.IsNaN(value) {
					center[i], scale[i] = m.warp.apply(m.share(value)), exact
				}
				f.center[(from+i)*f.m+k], f.scale[(from+i)*f.m+k] = center[i], max(scale[i], exact)
			}
		}
	})
}

func (c *coverage) stop() algorithm.Reason {
	switch {
	case len(c.candidates.rows) == 0 && len(c.pareto) == 0:
		return algorithm.Exhausted
	case len(c.candidates.rows) == 0, c.risk < c.Delta && c.mayClaim():
		return algorithm.Converged
	}
	return ""
}

// mayClaim reports whether enough rows are measured to trust the models at all.
// An objective that has not varied yet is taken for constant only when, by the
// rule of three, under 5 % of the rows can differ.
func (c *coverage) mayClaim() bool {
	if len(c.models) < c.objectives {
		return len(c.models) > 0 && len(c.measured()) >= 60
	}
	return len(c.measured()) >= 12
}

func (c *coverage) answer() []int { return slices.Clone(c.pareto) }

package pal

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/internal/list"
)

const (
	// startRows is how many random rows are measured before there is a model.
	startRows = 5
	// claimRows is how many rows must be measured before anything is claimed.
	claimRows = 20
	// endgame is the risk below which a search is near its end.
	endgame = 3
)

// coverage is the default rule. For each unmeasured row it takes the chance
// that it is feasible and the measured front does not cover it within ε. The sum of those chances,
// the risk, bounds the chance that the answer is wrong.
type coverage struct {
	*ledger
	all    []model
	models []*model // of the objectives that vary; empty before the start is over
	gates  []*model // of the constraints
	left   []int    // the unmeasured rows

	// The front and ε, in shares of the modelled ranges.
	points  [][]float64
	epsilon []float64

	// The survey is of all unmeasured rows, or of enough to show that the end is far.
	survey    assessment
	shortlist []int
	believed  int         // how many pending rows the models take for measured
	hoped     [][]float64 // the predictions of those that are likely to be feasible
}

// An assessment holds the forecasts of some rows, one after another, and their risk.
type assessment struct {
	rows              []int
	m                 int
	center, scale     []float64
	feasible, chances []float64
	risk              float64
}

func (a *assessment) at(i int) forecast {
	return forecast{a.center[i*a.m : (i+1)*a.m], a.scale[i*a.m : (i+1)*a.m], a.feasible[i]}
}

func newCoverage(l *ledger) *coverage { return &coverage{ledger: l, all: make([]model, l.outputs())} }

func (c *coverage) update() error {
	c.left, c.shortlist, c.survey.risk = c.unmeasured(), nil, math.Inf(1)
	if err := c.fit(); err != nil || len(c.models) == 0 {
		return err
	}
	tolerances := c.tolerances()
	c.epsilon = list.Map(c.models, func(m *model) float64 { return quantize(min(tolerances[m.output]/m.span, 1e6)) })
	c.points = list.Map(c.front, func(row int) []float64 {
		return list.Map(c.models, func(m *model) float64 { return m.share(c.value(row)[m.output]) })
	})
	// A prediction costs n² for n measured rows. While the risk is high, many rows
	// are worth measuring, and the best of a sample will do.
	n := len(c.measured())
	if size := max(600, 1e8/n/n); n > 100 && 2*size < len(c.left) {
		c.assess(&c.survey, c.sample(c.left, size, 2*n))
		if c.survey.risk >= endgame {
			return nil
		}
	}
	c.assess(&c.survey, c.left)
	return nil
}

// fit models what is measured, and forgets what was only believed.
func (c *coverage) fit() error {
	c.models, c.gates, c.believed, c.hoped = nil, nil, 0, nil
	if len(c.left) == 0 || len(c.measured()) < startRows {
		return nil
	}
	for j := range c.objectives {
		if err := c.all[j].fit(c.ledger, j); err != nil {
			return err
		}
		if c.all[j].span > 0 {
			c.models = append(c.models, &c.all[j])
		}
	}
	return c.fitLimits()
}

func (c *coverage) assess(a *assessment, rows []int) {
	c.predict(a, rows, false)
	region := newRegion(c.models, c.points, c.epsilon)
	a.chances = slices.Grow(a.chances[:0], len(rows))
	for i := range rows {
		a.chances = append(a.chances, region.chance(a.at(i), c.negligible()))
	}
	a.risk = floats.Sum(a.chances)
}

// negligible is a chance that, for all rows together, is small beside δ.
func (c *coverage) negligible() float64 { return c.Delta / 20 / float64(len(c.left)) }

// predict sets the forecasts of the rows. Values that are known stay exact.
func (c *coverage) predict(a *assessment, rows []int, bold bool) {
	a.rows, a.m = rows, len(c.models)
	size := len(rows) * a.m
	a.center, a.scale = slices.Grow(a.center[:0], size)[:size], slices.Grow(a.scale[:0], size)[:size]
	a.feasible = slices.Grow(a.feasible[:0], len(rows))[:len(rows)]
	center, scale := make([]float64, min(len(rows), chunkRows)), make([]float64, min(len(rows), chunkRows))
	c.inputs.inChunks(rows, func(from int, x [][]float64) {
		c.predictFeasible(a.feasible[from:from+len(x)], rows[from:from+len(x)], x, center[:len(x)], scale[:len(x)])
		for k, m := range c.models {
			m.predict(x, center[:len(x)], scale[:len(x)], bold)
			for i, row := range rows[from : from+len(x)] {
				if value := c.value(row)[m.output]; !math.IsNaN(value) {
					center[i], scale[i] = m.warp.apply(m.share(value)), exact
				} else {
					scale[i] = max(scale[i], 2*exact)
				}
				a.center[(from+i)*a.m+k], a.scale[(from+i)*a.m+k] = center[i], scale[i]
			}
		}
	})
}

func (c *coverage) stop() algorithm.Reason {
	switch {
	case len(c.left) == 0 && len(c.front) == 0:
		return algorithm.Exhausted
	case len(c.left) == 0, c.survey.risk < c.Delta && c.mayClaim():
		return algorithm.Converged
	}
	return ""
}

// mayClaim reports whether enough rows are measured to trust the models at all.
// Of an objective that has not varied, they say nothing.
func (c *coverage) mayClaim() bool {
	return len(c.models) == c.objectives && len(c.front) > 0 && len(c.measured()) >= claimRows
}

func (c *coverage) answer() []int { return slices.Clone(c.front) }

package sapeo

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// trustRegion is the part of the unit cube where the free coordinates lie
// within a radius of the anchor's.
type trustRegion struct {
	anchor []float64
	radius float64
	free   []int
}

// project moves x into the region.
func (r trustRegion) project(x []float64) {
	var squared float64
	for _, a := range r.free {
		x[a] = min(max(x[a], 0), 1)
		squared += (x[a] - r.anchor[a]) * (x[a] - r.anchor[a])
	}
	if share := r.radius / math.Sqrt(squared); share < 1 {
		for _, a := range r.free {
			x[a] = r.anchor[a] + share*(x[a]-r.anchor[a])
		}
	}
}

// ascent is L-BFGS for a score that is far cheaper in batches than point by
// point: one batch gives a gradient by differences, and one a line search.
type ascent struct {
	batch [][]float64
	// steps are the moves so far, and changes the fall of the gradient over each.
	steps, changes [][]float64
}

const (
	ascentSteps    = 7
	leastRise      = 1e-3
	differenceStep = 1e-3
)

var stepLengths = []float64{0.01, 0.05, 0.2, 0.5, 1, 2, 4, 10}

// climb returns a point of the region near a local maximum of score.
func (c *ascent) climb(score func([][]float64) []float64, start []float64, region trustRegion) []float64 {
	x := slices.Clone(start)
	region.project(x)
	c.steps, c.changes = c.steps[:0], c.changes[:0]
	var step, previous []float64
	length := 0.3 * region.radius
	for range ascentSteps {
		value, gradient := c.differentiate(score, x, region)
		if step != nil {
			if floats.Sub(previous, gradient); floats.Dot(previous, step) > 0 {
				c.steps, c.changes = append(c.steps, step), append(c.changes, previous)
			}
		}
		direction := c.direction(gradient, length)
		if sum := floats.Sum(direction); sum-sum != 0 {
			break
		}
		trials := c.copies(x, len(stepLengths))
		for i, trial := range trials {
			floats.AddScaled(trial, stepLengths[i], direction)
			region.project(trial)
		}
		scores := score(trials)
		best := floats.MaxIdx(scores)
		if !(scores[best] > value+leastRise) {
			break
		}
		step, previous = floats.SubTo(direction, trials[best], x), gradient
		length = floats.Norm(step, 2)
		copy(x, trials[best])
	}
	return x
}

func (c *ascent) copies(x []float64, n int) [][]float64 {
	c.batch = slices.Grow(c.batch[:0], n)[:n]
	for i := range c.batch {
		c.batch[i] = append(c.batch[i][:0], x...)
	}
	return c.batch
}

// differentiate returns the score at x and its gradient, without what points out of the cube.
func (c *ascent) differentiate(score func([][]float64) []float64, x []float64, region trustRegion) (value float64, gradient []float64) {
	inwards := func(a int) float64 { return math.Copysign(differenceStep*region.radius, 0.5-x[a]) }
	probes := c.copies(x, 1+len(region.free))
	for i, a := range region.free {
		probes[1+i][a] += inwards(a)
		region.project(probes[1+i])
	}
	scores := score(probes)
	gradient = make([]float64, len(x))
	for i, a := range region.free {
		if rise := scores[1+i] - scores[0]; rise > 0 || x[a] > 0 && x[a] < 1 {
			gradient[a] = rise / inwards(a)
		}
	}
	return scores[0], gradient
}

// direction is the two-loop recursion. While no curvature is known it has the given length.
func (c *ascent) direction(gradient []float64, length float64) []float64 {
	d, last := slices.Clone(gradient), len(c.steps)-1
	if last < 0 {
		floats.Scale(length/floats.Norm(d, 2), d)
		return d
	}
	alpha := make([]float64, len(c.steps))
	for k, step := range slices.Backward(c.steps) {
		alpha[k] = floats.Dot(step, d) / floats.Dot(step, c.changes[k])
		floats.AddScaled(d, -alpha[k], c.changes[k])
	}
	floats.Scale(floats.Dot(c.steps[last], c.changes[last])/floats.Dot(c.changes[last], c.changes[last]), d)
	for k, step := range c.steps {
		floats.AddScaled(d, alpha[k]-floats.Dot(c.changes[k], d)/floats.Dot(step, c.changes[k]), step)
	}
	return d
}

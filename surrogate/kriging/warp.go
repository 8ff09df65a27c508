package kriging

import (
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/penalty"
	"github.com/sapeo-go/sapeo/surrogate"
)

// warp is the Box–Cox scale ((u + shift)^power − 1)/power, where u is the value
// above the least in units of gap. Below the least it goes on as its tangent.
// A suitable one turns a cone, or a bowl with steep walls, into a quadratic.
type warp struct {
	least, gap   float64
	power, shift float64
}

// warpFor sets the origin and the unit of a warp: the least value, and the gap
// from it to the 10th percentile. sorted must hold two distinct values.
func warpFor(sorted []float64) warp {
	i := max(len(sorted)/10, 1)
	for sorted[i] == sorted[0] {
		i++
	}
	return warp{least: sorted[0], gap: sorted[i] - sorted[0], power: 1, shift: 1}
}

// at returns the scale's value and slope at v = u + shift.
func (w warp) at(v float64) (z, slope float64) {
	switch w.power {
	case 0:
		return math.Log(v), 1 / v
	case 0.5:
		root := math.Sqrt(v)
		return 2 * (root - 1), 1 / root
	case 2:
		return (v*v - 1) / 2, v
	}
	return v - 1, 1
}

func (w warp) Apply(y float64) float64 {
	u := (y - w.least) / w.gap
	z, slope := w.at(max(u, 0) + w.shift)
	return z + slope*min(u, 0)
}

func (w warp) Invert(z float64) float64 {
	floor, slope := w.at(w.shift)
	var v float64
	switch {
	case z <= floor:
		return w.least + w.gap*(z-floor)/slope
	case w.power == 0:
		v = math.Exp(z)
	case w.power == 0.5:
		v = (z/2 + 1) * (z/2 + 1)
	default:
		v = math.Sqrt(2*z + 1)
	}
	return min(w.least+w.gap*(v-w.shift), math.MaxFloat64)
}

// scale returns w as a Scale.
func (w warp) scale() surrogate.Scale {
	if w.power == 1 {
		return surrogate.Identity{}
	}
	return w
}

// transform sets dst to the warped values and returns the mean logarithm of
// the slope dz/dy, by which likelihoods on different scales become comparable.
func (w warp) transform(dst, values []float64) (logSlope float64) {
	if w.power == 1 {
		copy(dst, values)
		return 0
	}
	// The product of the slopes is kept as fraction·2^exponent, to save logarithms.
	fraction, exponent := 1.0, 0
	for i, y := range values {
		z, slope := w.at((y-w.least)/w.gap + w.shift)
		var e int
		fraction, e = math.Frexp(fraction * slope)
		dst[i], exponent = z, exponent+e
	}
	return (math.Log(fraction)+float64(exponent)*math.Ln2)/float64(len(values)) - math.Log(w.gap)
}

// warper chooses the scale of one output by likelihood.
type warper struct {
	// sorted holds the latest values, capped at ceiling.
	sorted  []float64
	ceiling float64
	// scores makes the values' [scores] the only scale.
	scores bool

	candidates []warp
	columns    [][]float64
	logSlopes  []float64
}

// prepare caps the penalties among values, and returns them on each candidate
// scale. Unless warps is set and the values vary, their own is the only one.
func (c *warper) prepare(values []float64, warps bool) [][]float64 {
	c.sorted = append(c.sorted[:0], values...)
	slices.Sort(c.sorted)
	c.ceiling = penalty.Ceiling(c.sorted)
	for i := range values {
		values[i], c.sorted[i] = min(values[i], c.ceiling), min(c.sorted[i], c.ceiling)
	}
	if !warps && !c.scores || c.sorted[0] == c.sorted[len(values)-1] {
		return [][]float64{values}
	}
	if c.scores {
		return [][]float64{list.Map(values, scoresOf(c.sorted).Apply)}
	}
	base := warpFor(c.sorted)
	c.candidates = append(c.candidates[:0], base)
	for _, base.power = range []float64{0, 0.5, 2} {
		for _, base.shift = range []float64{0.1, 1, 10} {
			c.candidates = append(c.candidates, base)
		}
	}
	c.columns = slices.Grow(c.columns[:0], len(c.candidates))[:len(c.candidates)]
	c.logSlopes = c.logSlopes[:0]
	for i, w := range c.candidates {
		c.columns[i] = append(c.columns[i][:0], values...)
		c.logSlopes = append(c.logSlopes, w.transform(c.columns[i], values))
	}
	return c.columns
}

// choose returns the likeliest scale, given a process that is fitted to all
// the candidates, and leaves the process with that one alone.
func (c *warper) choose(p *Process) surrogate.Scale {
	if c.scores && c.sorted[0] < c.sorted[len(c.sorted)-1] {
		return scoresOf(c.sorted)
	}
	if len(p.outputs) == 1 {
		return surrogate.Identity{}
	}
	best, highest := 0, math.Inf(-1)
	for i, logSlope := range c.logSlopes {
		if likelihood := p.LogLikelihood(i) + p.freedom()*logSlope; likelihood > highest {
			best, highest = i, likelihood
		}
		if i == 0 {
			highest += 1.5 // a warp must earn its two parameters
		}
	}
	p.keep(best)
	return c.candidates[best].scale()
}

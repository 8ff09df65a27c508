package pal

import (
	"math"
	"slices"
)

// A warp is the increasing map ln(u+low) − ln(1−u+high) of the measured range
// [0, 1]. A small offset stretches its end, as suits values that crowd against
// a floor or a ceiling, and large ones leave the range as it is. Beyond the
// range the warp is straight, so it rules out no value.
type warp struct {
	low, high   float64
	bottom, top float64 // the images of 0 and 1
	beyond      float64 // the slope below 0
}

const leastOffset = 0.02

// warpsFor lists the candidates for n values, the plain one first. Values that
// come in steps cannot show a floor or ceiling nearer than a step, and noisy ones
// have no sharp floor.
func warpsFor(n int, step, noise float64) (all []warp) {
	offsets := slices.DeleteFunc([]float64{100, 0.5, 0.1, leastOffset}, func(offset float64) bool { return offset < step })
	for _, low := range offsets {
		if low < 2*noise {
			break
		}
		for _, high := range offsets {
			w := warp{low: low, high: high, bottom: math.Log(low / (1 + high)), top: math.Log((1 + low) / high)}
			// The search crowds its measurements near the best value, which looks like
			// a floor where there is none. Only a best that lasts earns a steep slope.
			w.beyond = min(w.slope(0), max(2, 1+float64(n)/50)*(w.top-w.bottom))
			all = append(all, w)
		}
	}
	return all
}

// hasLongTail reports whether values crowd at the bad end, and thin out towards the good one.
func (w warp) hasLongTail() bool { return w.high == leastOffset && w.low > leastOffset }

func (w warp) apply(u float64) float64 {
	switch {
	case u <= 0:
		return w.bottom + u*w.slope(u)
	case u >= 1:
		return w.top + (u-1)*w.slope(u)
	}
	return math.Log((u + w.low) / (1 - u + w.high))
}

func (w warp) slope(u float64) float64 {
	if u < 0 {
		return w.beyond
	}
	u = min(u, 1)
	return 1/(u+w.low) + 1/(1-u+w.high)
}

func (w warp) invert(z float64) float64 {
	switch {
	case z <= w.bottom:
		return (z - w.bottom) / w.beyond
	case z >= w.top:
		return 1 + (z-w.top)/w.slope(1)
	}
	ratio := math.Exp(z)
	return (ratio*(1+w.high) - w.low) / (1 + ratio)
}

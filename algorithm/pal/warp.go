package pal

import "math"

// A warp is the increasing map ln(u+low) − ln(1−u+high) of the measured range
// [0, 1]. A small offset stretches its end, as suits values that crowd against
// a floor or a ceiling, and large ones leave the range as it is. Beyond the
// range the warp is straight, so it rules out no value.
type warp struct {
	low, high   float64
	bottom, top float64 // the images of 0 and 1
}

// warps lists the candidates, the plain one first.
var warps = func() (all []warp) {
	offsets := []float64{100, 0.5, 0.1, 0.02}
	for _, low := range offsets {
		for _, high := range offsets {
			all = append(all, warp{low, high, math.Log(low / (1 + high)), math.Log((1 + low) / high)})
		}
	}
	return all
}()

func (w warp) apply(u float64) float64 {
	switch {
	case u <= 0:
		return w.bottom + u*w.slope(u)
	case u >= 1:
		return w.top + (u-1)*w.slope(u)
	}
	return math.Log((u + w.low) / (1 - u + w.high))
}

// slope is limited beyond the best value. The search itself crowds its
// measurements there, which looks like a floor where there is none.
func (w warp) slope(u float64) float64 {
	if u < 0 {
		return min(w.slope(0), 2*(w.top-w.bottom))
	}
	u = min(u, 1)
	return 1/(u+w.low) + 1/(1-u+w.high)
}

func (w warp) invert(z float64) float64 {
	switch {
	case z <= w.bottom:
		return (z - w.bottom) / w.slope(-1)
	case z >= w.top:
		return 1 + (z-w.top)/w.slope(1)
	}
	ratio := math.Exp(z)
	return (ratio*(1+w.high) - w.low) / (1 + ratio)
}

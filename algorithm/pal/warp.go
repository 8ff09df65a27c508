package pal

import "math"

// A warp is the increasing map ln(u+low) − ln(1−u+high) of the measured range
// [0, 1]. A small offset stretches its end, as suits values that crowd against
// a floor or a ceiling, and large ones leave the range as it is. Beyond the
// range the warp follows its tangents, so it rules out no value.
type warp struct{ low, high float64 }

// warps lists the candidates, the plain one first.
var warps = func() (all []warp) {
	offsets := []float64{100, 0.5, 0.1, 0.02}
	for _, low := range offsets {
		for _, high := range offsets {
			all = append(all, warp{low, high})
		}
	}
	return all
}()

func (w warp) apply(u float64) float64 {
	inside := min(max(u, 0), 1)
	z := math.Log((inside + w.low) / (1 - inside + w.high))
	if u != inside {
		z += (u - inside) * w.slope(u)
	}
	return z
}

func (w warp) slope(u float64) float64 {
	u = min(max(u, 0), 1)
	return 1/(u+w.low) + 1/(1-u+w.high)
}

func (w warp) invert(z float64) float64 {
	for _, end := range []float64{0, 1} {
		if beyond := z - w.apply(end); beyond*(end-0.5) > 0 {
			return end + beyond/w.slope(end)
		}
	}
	ratio := math.Exp(z)
	return (ratio*(1+w.high) - w.low) / (1 + ratio)
}

// student is Student's t law with twice this many degrees of freedom. For an
// even number its distribution function is a short polynomial, which matters
// with a million rows.
type student int

func (t student) freedom() float64 { return 2 * float64(t) }

// terms returns the distribution function at z, and the last term of its series.
func (t student) terms(z float64) (cdf, last, cosine2 float64) {
	z = min(max(z, -1e9), 1e9)
	inverse := 1 / (t.freedom() + z*z)
	cosine2, last = t.freedom()*inverse, 1
	sum := 1.0
	for _, ratio := range seriesRatios[:t-1] {
		last *= cosine2 * ratio
		sum += last
	}
	return 0.5 + 0.5*z*math.Sqrt(inverse)*sum, last, cosine2
}

// seriesRatios holds (2k−1)/2k from k = 1.
var seriesRatios = [...]float64{1. / 2, 3. / 4, 5. / 6, 7. / 8, 9. / 10, 11. / 12, 13. / 14, 15. / 16, 17. / 18, 19. / 20, 21. / 22, 23. / 24, 25. / 26, 27. / 28, 29. / 30}

func (t student) cdf(z float64) float64 {
	cdf, _, _ := t.terms(z)
	return cdf
}

// shortfall returns the mean of max(z − T, 0).
func (t student) shortfall(z float64) float64 {
	cdf, last, cosine2 := t.terms(z)
	return max(z*cdf+last*math.Sqrt(t.freedom()*cosine2)/2, 0)
}

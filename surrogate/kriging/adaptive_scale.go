package kriging

import "math"

// powerScale is the Box–Cox scale (v^power − 1)/power of v = (y − least)/gap + shift.
// From a little below the least value it goes on as its tangent. Unlike a warp
// it has continuous parameters, which can be learned step by step.
type powerScale struct {
	least, gap, power, shift float64
	knee, atKnee, slope      float64
}

func (s *powerScale) set(power, shift float64) {
	s.power, s.shift, s.knee = power, shift, 0.7*shift
	raised := math.Pow(s.knee, power)
	s.atKnee, s.slope = (raised-1)/power, raised/s.knee
}

func (s *powerScale) shifted(y float64) float64 { return (y-s.least)/s.gap + s.shift }

func (s *powerScale) Apply(y float64) float64 {
	v := s.shifted(y)
	if v <= s.knee {
		return s.atKnee + s.slope*(v-s.knee)
	}
	return (math.Exp(s.power*math.Log(v)) - 1) / s.power
}

func (s *powerScale) Invert(z float64) float64 {
	v := s.knee + (z-s.atKnee)/s.slope
	if z > s.atKnee {
		v = math.Exp(math.Log(1+s.power*z) / s.power)
	}
	return min(s.least+s.gap*(v-s.shift), math.MaxFloat64)
}

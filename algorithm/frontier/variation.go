package frontier

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/internal/number"
)

// step draws an offspring within reach of a parent. Half of them lie near a line
// through two parents, where a smooth front goes on. The rest are normal steps
// of all lengths.
func (s *search) step() []float64 {
	pick := s.Rand.IntN(len(s.parents))
	x := slices.Clone(s.parents[pick].X)
	step := s.reach * math.Exp(-3*s.Rand.Float64()) / math.Sqrt(float64(len(x)))
	if len(s.parents) > 1 && s.Rand.IntN(2) == 0 {
		mate := s.parents[(pick+1+s.Rand.IntN(len(s.parents)-1))%len(s.parents)].X
		share := (1.2*s.Rand.Float64() - 0.5) * min(1, s.reach/floats.Distance(x, mate, 2))
		for a := range x {
			x[a] += share * (mate[a] - x[a])
		}
		step /= 10
	}
	return s.Mutate(x, step)
}

const (
	leapShare    = 0.1 // of the generations, in the long run
	leapFrom     = 5.0 // evaluations per variable
	uniformShare = 0.1 // of the leaps
	lineShare    = 0.45
)

// leap returns a way of drawing distant offspring, or in most generations nil.
// Leaps find better basins, and parts of the front that are not connected to
// the rest. They begin once the way down to the first front is done.
func (s *search) leap() func() []float64 {
	late := 1 - leapFrom*float64(s.Dimension)/float64(s.Measured.Len())
	if s.Rand.Float64() >= leapShare*late {
		return nil
	}
	switch kind := s.Rand.Float64(); {
	case kind < uniformShare:
		return s.Uniform
	case kind < uniformShare+lineShare && len(s.Measured.Front()) > 1:
		return s.extrapolate
	}
	return s.redraw
}

// extrapolate goes along the line through the parent and another member of the front.
func (s *search) extrapolate() []float64 {
	front := s.Measured.Front()
	x, mate := slices.Clone(s.parents[0].X), s.Measured.At(front[s.Rand.IntN(len(front))]).X
	distance := floats.Distance(x, mate, math.Inf(1))
	if distance == 0 {
		return s.redraw()
	}
	share := (2*s.Rand.Float64() - 1) / distance
	for a := range x {
		x[a] = number.ClampUnit(x[a] + share*(mate[a]-x[a]))
	}
	return x
}

// redraw gives one of the parent's variables a new value.
func (s *search) redraw() []float64 {
	x := slices.Clone(s.parents[0].X)
	x[s.Rand.IntN(len(x))] = s.Rand.Float64()
	return x
}

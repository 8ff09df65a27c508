package problems

import (
	"errors"
	"fmt"
	"math"
	"strconv"
)

// Space is the list of a problem's variables. Optimisers search its image in
// the unit cube, its [Domain], so units and scales never reach them.
type Space []Variable

// Box returns the space of real variables with the given bounds. A bound that
// one of the lists lacks is NaN, which Validate reports.
func Box(lower, upper []float64) Space {
	space := make(Space, max(len(lower), len(upper)))
	for i := range space {
		space[i] = Variable{Min: math.NaN(), Max: math.NaN()}
	}
	for i, bound := range lower {
		space[i].Min = bound
	}
	for i, bound := range upper {
		space[i].Max = bound
	}
	return space
}

// Cube returns the space [lower, upper]ⁿ.
func Cube(n int, lower, upper float64) Space {
	space := make(Space, max(n, 0))
	for i := range space {
		space[i] = Variable{Min: lower, Max: upper}
	}
	return space
}

// Validate reports the first fault in the declaration of s.
func (s Space) Validate() error {
	if len(s) == 0 {
		return errors.New("a problem needs at least one variable")
	}
	for i, v := range s {
		if err := v.Validate(); err != nil {
			return fmt.Errorf("variable %s: %w", s.label(i), err)
		}
	}
	return nil
}

// Check reports why x is not a point of s.
func (s Space) Check(x []float64) error {
	if len(x) != len(s) {
		return fmt.Errorf("got %d values for %d variables", len(x), len(s))
	}
	for i, v := range s {
		if !v.Allows(x[i]) {
			return fmt.Errorf("variable %s cannot be %v", s.label(i), x[i])
		}
	}
	return nil
}

func (s Space) label(i int) string {
	if s[i].Name == "" {
		return strconv.Itoa(i + 1)
	}
	return strconv.Quote(s[i].Name)
}

// Size is the number of points in s: +Inf if a real variable without a step is free.
func (s Space) Size() float64 {
	size := 1.0
	for _, v := range s {
		if v.Step != 0 {
			v = v.counter()
		}
		lo, hi := v.bounds()
		if v.Kind == Real && lo < hi {
			return math.Inf(1)
		}
		size *= hi - lo + 1
	}
	return size
}

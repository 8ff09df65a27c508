package problems

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/internal/number"
)

// Kind says which values a variable takes.
type Kind int

// The kinds of variable.
const (
	Real        Kind = iota // any number from Min to Max
	Integer                 // a whole number from Min to Max
	Categorical             // one of Values, held in a point as its index
)

// maxInteger keeps neighbouring whole numbers apart in the unit interval.
const maxInteger = 1e14

// Variable is one input of a problem. Equal bounds fix its value.
type Variable struct {
	// Name may be empty. Messages then give the variable's place in its space.
	Name string
	// Kind is Real if it is zero.
	Kind Kind
	// Min and Max are the bounds, both included. A categorical variable has none.
	Min, Max float64
	// Step, unless zero, allows only Min plus whole steps, which need not reach Max.
	Step float64
	// Log searches the logarithm of a positive variable.
	Log bool
	// Values names the unordered choices of a categorical variable. An integer from 0
	// may have them too, as the sizes that it stands for in rules.
	Values []string
	// When, unless empty, is a condition on other variables, written like a rule of
	// a [Task]. Where it does not hold, this one is absent: it has no effect, and a
	// point holds the middle of its range.
	When string
}

// Validate reports the first fault in the declaration of v.
func (v Variable) Validate() error {
	if v.Kind == Categorical {
		if len(v.Values) == 0 {
			return errors.New("it has no values to choose from")
		}
		if len(slices.Compact(slices.Sorted(slices.Values(v.Values)))) < len(v.Values) {
			return fmt.Errorf("its values %q repeat", v.Values)
		}
		return v.validateStep()
	}
	switch {
	case v.Kind != Real && v.Kind != Integer:
		return fmt.Errorf("its kind %d is unknown", v.Kind)
	case !number.Finite(v.Max - v.Min):
		return fmt.Errorf("its range from %v to %v is not finite", v.Min, v.Max)
	case v.Min > v.Max:
		return fmt.Errorf("its lower bound %v is above its upper bound %v", v.Min, v.Max)
	case v.Log && v.Min <= 0:
		return fmt.Errorf("a log scale needs a positive lower bound, not %v", v.Min)
	case v.Kind == Integer && !(whole(v.Min) && whole(v.Max)):
		return fmt.Errorf("its bounds %v and %v must be whole numbers within ±%g", v.Min, v.Max, maxInteger)
	}
	return v.validateStep()
}

func whole(x float64) bool { return x == math.Trunc(x) && math.Abs(x) <= maxInteger }

// Allows reports whether x is a value that v can take.
func (v Variable) Allows(x float64) bool {
	if v.Step != 0 {
		return v.onStep(x)
	}
	lo, hi := v.bounds()
	return lo <= x && x <= hi && (v.Kind == Real || whole(x))
}

func (v Variable) bounds() (lo, hi float64) {
	if v.Kind == Categorical {
		return 0, float64(len(v.Values) - 1)
	}
	return v.Min, v.Max
}

// Fixed reports whether v has only one value.
func (v Variable) Fixed() bool {
	lo, hi := v.bounds()
	return lo == hi
}

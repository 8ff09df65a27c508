package problems

import (
	"math"
	"math/rand/v2"
	"slices"
)

// middle is the coordinate of a variable that is absent.
const middle = 0.5

// Domain is the image of a [Space] in the unit cube. Each variable that is not
// fixed has one axis: first the real and integer ones, then the choices.
// That of a [Task] also knows its rules and conditions.
type Domain struct {
	// Axes begins with an ordered one. If the space has none, a fixed one stands in.
	Axes []Axis
	// Choices counts the axes of categorical variables.
	Choices int

	least []float64 // the lowest value of each variable
	rules *rules    // or nil
}

// Axis is a variable as an optimiser sees it: [0, 1], in which each value of an
// integer or a choice has a cell. A variable with a step is the integer that counts
// its steps.
type Axis struct {
	Variable
	index     int     // in the space, or −1
	low, high float64 // what 0 and 1 stand for, on the variable's scale
	stepped   *grid   // whose steps it counts, or nil
	origin    float64 // the steps from 0 to that one's Min, for a log scale
}

// Domain returns the image of a valid space.
func (s Space) Domain() Domain {
	var d Domain
	var choices []Axis
	for i, v := range s {
		least, _ := v.bounds()
		d.least = append(d.least, least)
		switch {
		case v.Fixed():
		case v.Kind == Categorical:
			choices = append(choices, newAxis(v, i))
		default:
			d.Axes = append(d.Axes, newAxis(v, i))
		}
	}
	if len(d.Axes) == 0 {
		d.Axes = []Axis{newAxis(Variable{Kind: Integer}, -1)}
	}
	d.Axes, d.Choices = append(d.Axes, choices...), len(choices)
	return d
}

func newAxis(v Variable, index int) Axis {
	v.Min, v.Max = v.bounds()
	v.Log = v.Log && v.Kind != Categorical
	a := Axis{Variable: v, index: index}
	if v.Step != 0 {
		steps := v.grid()
		a.Variable, a.stepped, a.origin = v.counter(), &steps, v.Min/v.Step
	}
	margin := 0.0
	if a.Kind != Real {
		margin = 0.5
	}
	lowest := a.Min - margin
	if a.Log && a.stepped != nil {
		lowest = max(lowest, -a.origin/2) // half a step below Min may be negative
	}
	a.low, a.high = a.scale(lowest), a.scale(a.Max+margin)
	return a
}

// Ordered counts the axes that are no choices.
func (d Domain) Ordered() int { return len(d.Axes) - d.Choices }

// Discrete lists the axes of the integers and choices.
func (d Domain) Discrete() (axes []int) {
	for i, a := range d.Axes {
		if a.Kind != Real && !a.Fixed() {
			axes = append(axes, i)
		}
	}
	return axes
}

// Encode returns the coordinates of the point x of the space. A value beyond
// its bounds lands outside the cube.
func (d Domain) Encode(x []float64) []float64 {
	if d.rules != nil {
		x = d.Canonical(x)
	}
	u := make([]float64, len(d.Axes))
	for i := range d.Axes {
		a, value := &d.Axes[i], 0.0
		if a.index >= 0 {
			value = x[a.index]
		}
		if a.stepped != nil {
			value = a.stepped.stepsTo(value)
		}
		u[i] = a.encode(value)
	}
	return u
}

// Decode returns the point of the space nearest to the coordinates u. It meets
// the rules if u comes from Snap.
func (d Domain) Decode(u []float64) []float64 {
	x := slices.Clone(d.least)
	for i := range d.Axes {
		d.Axes[i].place(x, u[i])
	}
	if d.rules != nil {
		d.rules.derive(x)
		x = d.Canonical(x)
	}
	return x
}

// place sets the axis's variable in x to the value nearest to u.
func (a *Axis) place(x []float64, u float64) {
	switch {
	case a.stepped != nil:
		x[a.index] = a.stepped.afterSteps(a.decode(u))
	case a.index >= 0:
		x[a.index] = a.decode(u)
	}
}

// Snap returns the coordinates of the point of the space nearest to u or, if that
// breaks a rule, of an allowed one close by.
func (d Domain) Snap(u []float64) []float64 { return d.Hold(u) }

// round is Snap without regard to rules.
func (d Domain) round(u []float64) []float64 {
	point := make([]float64, len(d.Axes))
	for i := range d.Axes {
		point[i] = d.Axes[i].Snap(u[i])
	}
	for _, i := range d.AbsentAxes(point) {
		point[i] = d.Axes[i].Snap(middle)
	}
	return point
}

// Snap returns the coordinate of the value nearest to u.
func (a *Axis) Snap(u float64) float64 { return a.encode(a.decode(u)) }

// Beside returns the coordinate of the whole number next to the nearest one, on
// the side where u lies. At a bound it is the nearest.
func (a *Axis) Beside(u float64) float64 {
	return a.encode(a.clamp(a.decode(u) + math.Copysign(1, u-a.Snap(u))))
}

// Mutate returns the coordinate of another value of a discrete axis: any other
// choice, or an integer at a distance that is spread over the orders of magnitude.
func (a *Axis) Mutate(u float64, random *rand.Rand) float64 {
	value, span := a.decode(u), a.Max-a.Min
	if a.Kind == Categorical {
		return a.encode(math.Mod(value+1+math.Floor(span*random.Float64()), span+1))
	}
	step := math.Floor(math.Pow(span/2+1, random.Float64()*random.Float64()))
	if value == a.Max || value > a.Min && random.IntN(2) == 0 {
		step = -step
	}
	return a.encode(a.clamp(value + step))
}

// Neighbour returns a copy of u with another value on one of the given discrete axes, and that axis.
func (d Domain) Neighbour(u []float64, discrete []int, random *rand.Rand) (point []float64, axis int) {
	point, axis = slices.Clone(u), discrete[random.IntN(len(discrete))]
	point[axis] = d.Axes[axis].Mutate(u[axis], random)
	return point, axis
}

func (a *Axis) clamp(x float64) float64 { return min(max(x, a.Min), a.Max) }

func (a *Axis) scale(x float64) float64 {
	if a.Log {
		return math.Log(x + a.origin)
	}
	return x
}

func (a *Axis) encode(x float64) float64 { return (a.scale(x) - a.low) / (a.high - a.low) }

func (a *Axis) unscale(u float64) float64 {
	x := a.low + u*(a.high-a.low)
	if a.Log {
		x = math.Exp(x) - a.origin
	}
	return x
}

func (a *Axis) decode(u float64) float64 {
	switch {
	case !(u > 0):
		return a.Min
	case u >= 1:
		return a.Max
	}
	x := a.unscale(u)
	if a.Kind != Real {
		x = math.Floor(x + 0.5) // never −0, as math.Round can give
	}
	return a.clamp(x)
}

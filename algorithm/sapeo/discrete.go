package sapeo

import (
	"math"
	"math/rand/v2"

	"github.com/sapeo-go/sapeo/problems"
)

// discrete is an integer or categorical variable, with its place in the unit cube.
type discrete struct {
	problems.Variable
	from, to int
}

func discretesOf(space problems.Space) (discretes []discrete) {
	from := 0
	for _, v := range space {
		if v.Kind == problems.Categorical {
			v.Min, v.Max = 0, float64(len(v.Values)-1)
		}
		if v.Kind != problems.Real && v.Width() > 0 {
			discretes = append(discretes, discrete{v, from, from + v.Width()})
		}
		from += v.Width()
	}
	return discretes
}

// ordered reports whether d has one coordinate, along which a model can interpolate.
func (d discrete) ordered() bool { return d.to-d.from == 1 }

func (d discrete) get(point []float64) float64 {
	var value [1]float64
	return problems.Space{d.Variable}.Decode(value[:0], point[d.from:d.to])[0]
}

func (d discrete) set(point []float64, value float64) {
	problems.Space{d.Variable}.Encode(point[d.from:d.from], []float64{min(max(value, d.Min), d.Max)})
}

// coordinate returns the place of one value of an ordered variable.
func (d discrete) coordinate(value float64) float64 {
	var u [1]float64
	return problems.Space{d.Variable}.Encode(u[:0], []float64{min(max(value, d.Min), d.Max)})[0]
}

// beside returns the nearer and the farther of the values between which point
// lies. They are equal if it is all but on one.
func (d discrete) beside(point []float64) (near, far float64) {
	const closeEnough = 0.02 // of the gap between two values
	if near = d.get(point); !d.ordered() {
		return near, near
	}
	offset := point[d.from] - d.coordinate(near)
	far = min(max(near+math.Copysign(1, offset), d.Min), d.Max)
	if math.Abs(offset) <= closeEnough*math.Abs(d.coordinate(far)-d.coordinate(near)) {
		return near, near
	}
	return near, far
}

// mutate gives d another value: any other category, or an integer at a
// distance that is spread evenly over the orders of magnitude.
func (d discrete) mutate(point []float64, random *rand.Rand) {
	value, span := d.get(point), d.Max-d.Min
	if !d.ordered() {
		d.set(point, math.Mod(value+1+math.Floor(span*random.Float64()), span+1))
		return
	}
	step := math.Floor(math.Pow(span/2+1, random.Float64()*random.Float64()))
	if value == d.Max || value > d.Min && random.IntN(2) == 0 {
		step = -step
	}
	d.set(point, value+step)
}

// continuousCoordinates lists those of the real variables, and those of the
// discrete ones that a model can interpolate.
func continuousCoordinates(width int, discretes []discrete) (reals, integers []int) {
	for at := 0; at < width; at++ {
		if len(discretes) == 0 || at < discretes[0].from {
			reals = append(reals, at)
			continue
		}
		if discretes[0].ordered() {
			integers = append(integers, at)
		}
		at, discretes = discretes[0].to-1, discretes[1:]
	}
	return reals, integers
}

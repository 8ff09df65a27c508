package bbob

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// halfSpace is a linear constraint whose border is so far from the origin.
type halfSpace struct {
	normal           []float64
	length, distance float64 // of the normal, and of the border
}

func (c halfSpace) value(v []float64) float64 {
	const negligible = 1e-11 // so that rounding leaves the optimum feasible
	var sum float64
	for k, n := range c.normal {
		if term := n * (v[k] - c.distance*n/c.length); !(term > 0 && term <= negligible) {
			sum += term
		}
	}
	return sum
}

// drawConstraints returns constraints that hold at the point feasible: so many
// active at the origin, and half as many inactive. The objective's gradient
// there points to feasible, and the leading constraint opposes it, which makes
// the origin optimal.
func drawConstraints(seed int64, instance, active int, feasible []float64) []halfSpace {
	d, inactive := len(feasible), active/2
	constraints := make([]halfSpace, active+inactive)
	choices, shares := newStream(seed), newStream(seed)
	size := 100 * math.Pow(10, choices.uniform())
	made, others := 0, make([]float64, d)
	var leading *halfSpace
	for j := range constraints {
		c := &constraints[j]
		isActive := j == 0 || made < active && choices.uniform()+1e-23 > float64(inactive)/float64(len(constraints))
		if isActive {
			made++
		} else {
			inactive--
			c.distance = 0.01 + 2*choices.uniform()
		}
		draws := newStream(seed + 50000*int64(made))
		length := size * math.Pow(100, draws.uniform())
		c.normal = make([]float64, d)
		if isActive && (made-1+instance%active)%active == 0 {
			leading = c
			floats.ScaleTo(c.normal, -length/floats.Norm(feasible, 2), feasible)
		} else {
			for k := range c.normal {
				c.normal[k] = length * draws.normal() / math.Sqrt(float64(d))
			}
		}
		c.length = floats.Norm(c.normal, 2)
		if c.value(feasible) > 0 {
			floats.Scale(-1, c.normal)
		}
		if isActive && c != leading {
			floats.AddScaled(others, shares.uniform(), c.normal)
		}
	}
	if active > 1 {
		leading.tilt(others, shares.uniform())
	}
	return constraints
}

// tilt turns c away from a sum of the other active normals, so that it no
// longer holds the optimum alone.
func (c *halfSpace) tilt(others []float64, draw float64) {
	d := float64(len(others))
	most := d
	if overlap := floats.Dot(others, c.normal); overlap != 0 {
		most = min(d, square(c.length)/overlap)
	}
	floats.AddScaled(c.normal, -most*(1+draw)/(2+1/d), others)
	floats.Scale(c.length/floats.Norm(c.normal, 2), c.normal)
}

// stream is the generator of COCO's constraints: the recurrence that seeds a Mersenne twister.
type stream struct{ state, steps uint32 }

func newStream(seed int64) *stream {
	const warmUp = 11
	s := &stream{state: uint32(seed)}
	for range warmUp {
		s.uniform()
	}
	return s
}

func (s *stream) uniform() float64 {
	s.steps++
	s.state = 1812433253*(s.state^s.state>>30) + s.steps
	return float64(s.state) / math.MaxUint32
}

func (s *stream) normal() float64 { return boxMuller(s.uniform(), s.uniform()) }

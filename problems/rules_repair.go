package problems

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/internal/number"
)

// mostAnchors is how many allowed points a domain keeps, for repairs that find no other way.
const mostAnchors = 32

// Hold is [Domain.Snap], but a repair leaves the given axes alone if it finds a way.
func (d Domain) Hold(u []float64, axes ...int) []float64 {
	point := d.round(u)
	if d.Allows(point) {
		return point
	}
	if near := d.nearby(point, axes); near != nil {
		return near
	}
	return d.approach(point)
}

// nearby returns an allowed point that small moves reach from a rounded one, or nil. It
// moves the real axes, then all ordered ones, then one discrete axis after the other.
func (d Domain) nearby(from []float64, held []int) []float64 {
	const mostNeighbours = 24
	reals, ordered, discrete := d.movable(held)
	settle := func(u []float64) []float64 {
		if point := d.round(u); d.project(point, reals) {
			if point = d.round(point); d.Allows(point) {
				return point
			}
		}
		return nil
	}
	if point := settle(from); point != nil || discrete == nil {
		return point
	}
	if len(ordered) > len(reals) {
		from = slices.Clone(from)
		d.project(from, ordered)
		if point := settle(from); point != nil {
			return point
		}
	}
	// The same point always gets the same repair, and no axis or value is favoured.
	random := rand.New(rand.NewPCG(number.Hash(0, from...), 0))
	for range min(mostNeighbours, 4*len(discrete)) {
		neighbour, _ := d.Neighbour(from, discrete, random)
		if point := settle(neighbour); point != nil {
			return point
		}
	}
	return nil
}

// movable lists the axes that are not held, and on which some rule may depend.
func (d Domain) movable(held []int) (reals, ordered, discrete []int) {
	named := make([]bool, len(d.least))
	for _, c := range d.rules.clauses {
		for _, i := range c.Variables() {
			named[i] = true
		}
	}
	for i := range d.Axes {
		a := &d.Axes[i]
		if a.Fixed() || !named[a.index] && !d.rules.decidesExistence(a.index) || slices.Contains(held, i) {
			continue
		}
		if a.Kind != Categorical {
			ordered = append(ordered, i)
		}
		if a.Kind == Real {
			reals = append(reals, i)
		} else {
			discrete = append(discrete, i)
		}
	}
	return reals, ordered, discrete
}

// approach goes from the nearest anchor towards goal, as far as the rules allow.
func (d Domain) approach(goal []float64) []float64 {
	const halvings = 20
	point := slices.Clone(slices.MinFunc(d.rules.anchors(), func(a, b []float64) int {
		return cmp.Compare(floats.Distance(a, goal, 2), floats.Distance(b, goal, 2))
	}))
	advance := func(first, end int, share float64) {
		next := slices.Clone(point)
		for i := first; i < end; i++ {
			next[i] += share * (goal[i] - next[i])
		}
		if next = d.round(next); d.Allows(next) {
			point = next
		}
	}
	for i := d.Ordered(); i < len(point); i++ {
		advance(i, i+1, 1)
	}
	for share, left := 0.5, halvings; left > 0; share, left = share/2, left-1 {
		advance(0, d.Ordered(), share)
	}
	for i := range point {
		advance(i, i+1, 1)
	}
	return point
}

// findAllowed searches for at most count allowed points, from random starts. It
// returns nil if it finds none, which is no proof that there is none.
func (d Domain) findAllowed(count int) (found [][]float64) {
	const mostStarts, mutationsPerAxis = 200, 30
	random := rand.New(rand.NewPCG(1, 1))
	_, _, discrete := d.movable(nil)
	for start := 0; start < mostStarts && len(found) < count; start++ {
		point := d.round(d.uniform(random))
		// Of many rules on discrete variables, repairs meet only the last few.
		broken := d.broken(point, len(d.rules.clauses))
		for try := 0; broken > 0 && try < mutationsPerAxis*len(discrete); try++ {
			next, _ := d.Neighbour(point, discrete, random)
			if now := d.broken(next, broken+1); now <= broken {
				point, broken = next, now
			}
		}
		if point = d.nearby(point, nil); point != nil {
			found = append(found, point)
		}
	}
	return found
}

func (d Domain) uniform(random *rand.Rand) []float64 {
	u := make([]float64, len(d.Axes))
	for i := range u {
		u[i] = random.Float64()
	}
	return u
}

// Draw returns the coordinates of a random allowed point. Under rules they are about
// evenly spread: where a few draws fail, a repaired one walks away from the limits by
// slice sampling along the axes (Neal 2003).
func (d Domain) Draw(random *rand.Rand) []float64 {
	const draws, sweeps, shrinkings = 8, 6, 8
	var point []float64
	for range draws {
		if point = d.round(d.uniform(random)); d.Allows(point) {
			return point
		}
	}
	point = d.Snap(point)
	x := d.Decode(point)
	for range sweeps {
		for _, i := range random.Perm(len(point)) {
			here, low, high := point[i], 0.0, 1.0
			for range shrinkings {
				u := low + (high-low)*random.Float64()
				if point[i] = d.Axes[i].Snap(u); d.stillAllows(point, x, i) {
					break
				}
				if point[i] = here; u < here {
					low = u
				} else {
					high = u
				}
			}
			d.Axes[i].place(x, point[i])
		}
	}
	return d.Snap(point)
}

// Middle returns the coordinates of an allowed point amid the others.
func (d Domain) Middle() []float64 {
	const draws = 64
	mean := slices.Repeat([]float64{middle}, len(d.Axes))
	if d.rules != nil && len(d.rules.clauses) > 0 {
		random := rand.New(rand.NewPCG(1, 1))
		clear(mean)
		for range draws {
			floats.AddScaled(mean, 1.0/draws, d.Draw(random))
		}
		return d.Snap(mean)
	}
	return mean
}

package bbob

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/problems"
)

// landscape is an objective of bbob-constrained. It is a function of v, the
// warped distance from the constrained optimum, and would be lowest somewhere else.
type landscape struct {
	name, group string
	scale       float64
	warp        warp
	// build returns the function and the direction of its gradient at v = 0.
	build func(in *instance, optimum []float64) (h formula, uphill []float64)
}

var landscapes = [...]landscape{
	{"sphere", groups[0], 10, warp{}, quadratic(false, 0, func(in *instance) []float64 { return in.powers(1) })},
	{"separable ellipsoid", groups[0], 1e-4, warp{oscillating: true}, quadratic(false, 0, ellipsoidWeights)},
	{"linear slope", groups[0], 10, warp{}, constrainedSlope},
	{"ellipsoid", groups[2], 1e-4, warp{oscillating: true}, quadratic(true, 0, ellipsoidWeights)},
	{"discus", groups[2], 1e-4, warp{oscillating: true}, quadratic(true, 0, firstAndRest(1e6, 1))},
	{"bent cigar", groups[2], 1e-4, warp{skewed: true}, quadratic(true, secondSeed, firstAndRest(1, 1e6))},
	{"different powers", groups[2], 100, warp{}, constrainedPowers},
	{"separable Rastrigin", groups[3], 10, warp{oscillating: true, skewed: true}, constrainedRastrigin(false)},
	{"Rastrigin", groups[3], 10, warp{oscillating: true, skewed: true}, constrainedRastrigin(true)},
}

// constraineds returns each landscape with six numbers of active constraints.
func constraineds() (list []family) {
	for _, l := range landscapes {
		for _, active := range []struct {
			name              string
			fixed, perTwoAxes int
		}{{"1", 1, 0}, {"2", 2, 0}, {"6", 6, 0}, {"6+D/2", 6, 1}, {"6+D", 6, 2}, {"6+3D", 6, 6}} {
			list = append(list, family{name: l.name + ", " + active.name + " active", group: l.group, objectives: 1, build: func(id ID) (*Problem, error) {
				return l.problem(id, active.fixed+active.perTwoAxes*id.Dimension/2), nil
			}})
		}
	}
	return list
}

func (l landscape) problem(id ID, active int) *Problem {
	d, seed := id.Dimension, int64(id.Function)+10000*int64(id.Instance)
	optimum, in := shift(seed, d, usualReach), newInstance(variant{}, seed+10000*int64(id.Instance), d)
	h, feasible := l.build(in, optimum)
	floats.Scale(room(optimum, feasible)*(0.75+0.25*uniform(in.seed+412)), feasible)
	constraints, offset := drawConstraints(seed, id.Instance, active, feasible), optimalValue(seedOf(id.Function, id.Instance))

	p := &Problem{ID: id, task: problems.Task{
		Space: problems.Cube(d, -Bound, Bound), Constraints: len(constraints), Start: l.warp.start(optimum, feasible),
	}}
	p.values = func(dst, x []float64) []float64 {
		scratch := make([]float64, 3*d)
		v := floats.SubTo(scratch[:d], x, optimum)
		for k := range v {
			v[k] = l.warp.apply(v[k], ramp(k, d))
		}
		dst = append(dst, l.scale*(h(v, scratch[d:2*d], scratch[2*d:])+offset))
		for _, c := range constraints {
			dst = append(dst, c.value(v))
		}
		return dst
	}
	p.Ideal = []float64{p.values(nil, optimum)[0]}
	return p
}

// room returns the largest multiple of direction that leads from x to a point of the box.
func room(x, direction []float64) float64 {
	factor := math.Inf(1)
	for k, step := range direction {
		factor = min(factor, (math.Copysign(Bound, step)-x[k])/step)
	}
	return factor
}

// warp is an increasing map of each coordinate, which bends the constraints too.
type warp struct{ oscillating, skewed bool }

func (w warp) apply(v, ramp float64) float64 {
	if w.oscillating {
		v = oscillation(v)
	}
	if w.skewed {
		v = asymmetry(v, 0.2*ramp)
	}
	return v
}

// start returns the point whose warped distance from the optimum is the feasible
// step, halved until that point is inside the box.
func (w warp) start(optimum, feasible []float64) []float64 {
	const farthest, halvings = 4 * Bound, 64
	x := make([]float64, len(optimum))
	for share := 1.0; ; share /= 2 {
		for k, step := range feasible {
			_, distance := number.Bisect(-farthest, farthest, halvings, func(v float64) bool { return w.apply(v, ramp(k, len(x))) >= share*step })
			x[k] = optimum[k] + distance
		}
		if floats.Norm(x, math.Inf(1)) < Bound {
			return x
		}
	}
}

// turn returns R, or else the identity.
func (in *instance) turn(rotated bool) (m matrix) {
	if rotated {
		return in.r()
	}
	for k := range in.dimension {
		m = append(m, matrixRow{[]int{k}, []float64{1}})
	}
	return m
}

// atOrigin returns m·(0 − optimum).
func (in *instance) atOrigin(m matrix) []float64 {
	return m.apply(make([]float64, in.dimension), floats.ScaleTo(make([]float64, in.dimension), -1, in.optimum))
}

func ellipsoidWeights(in *instance) []float64 { return in.powers(1e6) }

func firstAndRest(first, rest float64) func(*instance) []float64 {
	return func(in *instance) []float64 {
		return append([]float64{first}, slices.Repeat([]float64{rest}, in.dimension-1)...)
	}
}

func quadratic(rotated bool, centreSeed int64, weigh func(*instance) []float64) func(*instance, []float64) (formula, []float64) {
	return func(in *instance, _ []float64) (formula, []float64) {
		in.optimum = in.shift(centreSeed)
		m, weights := in.turn(rotated), weigh(in)
		gradient := in.atOrigin(m)
		floats.Mul(gradient, weights)
		return func(v, y, z []float64) float64 { return weightedSquares(weights, m.apply(z, in.centre(y, v))) }, m.transposedTimes(gradient)
	}
}

func constrainedSlope(in *instance, optimum []float64) (formula, []float64) {
	slope, uphill := linearSlope(in), in.powers(10)
	for k, corner := range in.optimum {
		uphill[k] = math.Copysign(uphill[k], -corner)
	}
	return func(v, y, _ []float64) float64 { return slope(floats.AddTo(y, v, optimum), nil, nil) }, uphill
}

func constrainedPowers(in *instance, _ []float64) (formula, []float64) {
	floats.Scale(0.01/floats.Norm(in.optimum, 2), in.optimum)
	r := in.r()
	gradient := in.atOrigin(r)
	for k, z := range gradient {
		power := 2 + 4*ramp(k, in.dimension)
		gradient[k] = math.Copysign(power*math.Pow(math.Abs(z), power-1), z)
	}
	return differentPowers(in), r.transposedTimes(gradient)
}

// constrainedRastrigin puts v = 0 at whole coordinates, where the ripples are level.
func constrainedRastrigin(rotated bool) func(*instance, []float64) (formula, []float64) {
	return func(in *instance, _ []float64) (formula, []float64) {
		for k, u := range uniforms(in.seed, in.dimension) {
			in.optimum[k] = math.Trunc(2*Bound*u - Bound)
		}
		if sumOfSquares(in.optimum) == 0 {
			for k := range in.optimum {
				in.optimum[k] = float64(k%9 - 4)
			}
		}
		m := in.turn(rotated)
		return func(v, y, z []float64) float64 {
			in.centre(y, m.apply(z, v))
			return ripples(y) + sumOfSquares(y)
		}, m.transposedTimes(in.atOrigin(in.turn(false)))
	}
}

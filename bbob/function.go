package bbob

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
)

// Bound is half the width of the search box [-Bound, Bound]^D, which holds
// every optimum. Points outside it are legal.
const Bound = 5.0

// Function is one instance of one of the 24 bbob functions. It is safe for
// concurrent use.
type Function struct {
	name         string
	optimum      []float64
	optimalValue float64
	formula      formula
	scratch      sync.Pool // of *[]float64, twice the dimension long
}

// formula returns f(x) − f(optimum). It may overwrite y and z, which are as
// long as x.
type formula func(x, y, z []float64) float64

var definitions = [...]struct {
	name  string
	build func(*instance) formula
}{
	{"sphere", sphere},
	{"separable ellipsoid", separableEllipsoid},
	{"separable Rastrigin", separableRastrigin},
	{"Büche–Rastrigin", bucheRastrigin},
	{"linear slope", linearSlope},
	{"attractive sector", attractiveSector},
	{"step ellipsoid", stepEllipsoid},
	{"Rosenbrock", rosenbrock},
	{"rotated Rosenbrock", rotatedRosenbrock},
	{"ellipsoid", ellipsoid},
	{"discus", discus},
	{"bent cigar", bentCigar},
	{"sharp ridge", sharpRidge},
	{"different powers", differentPowers},
	{"Rastrigin", rastrigin},
	{"Weierstrass", weierstrass},
	{"Schaffers F7", schaffers(10)},
	{"ill-conditioned Schaffers F7", schaffers(1000)},
	{"Griewank–Rosenbrock", griewankRosenbrock},
	{"Schwefel", schwefel},
	{"Gallagher 101 peaks", gallagher(101, math.Sqrt(1000), 5)},
	{"Gallagher 21 peaks", gallagher(21, 1000, 4.9)},
	{"Katsuura", katsuura},
	{"Lunacek bi-Rastrigin", lunacek},
}

// singles returns the functions of the bbob suite.
func singles() (list []family) {
	groups := [...]string{"1-separable", "2-moderate", "3-ill-conditioned", "4-multi-modal", "5-weakly-structured"}
	build := func(id ID) (*Problem, error) {
		return boxed(id, newFunction(id.Function, id.Instance, id.Dimension)), nil
	}
	for i, definition := range definitions {
		group, _ := slices.BinarySearch([]int{5, 9, 14, 19, 24}, i+1)
		list = append(list, family{definition.name, groups[group], 1, []int{i + 1}, build})
	}
	return list
}

// NewFunction returns function 1 to 24, in any instance from 1 and any
// dimension from 2 to [MaxDimension].
func NewFunction(function, instance, dimension int) (*Function, error) {
	if err := (ID{Single, function, instance, dimension}).Validate(); err != nil {
		return nil, err
	}
	return newFunction(function, instance, dimension), nil
}

func newFunction(function, number, dimension int) *Function {
	seed := int64(function) + 10000*int64(number)
	if function == 4 || function == 18 {
		seed-- // These vary the function before them, and share its instances.
	}
	in := &instance{seed: seed, dimension: dimension, optimum: shift(seed, dimension)}
	definition := definitions[function-1]
	f := &Function{name: definition.name, optimalValue: optimalValue(seed), formula: definition.build(in)}
	f.optimum = in.optimum
	f.scratch.New = func() any { return new(make([]float64, 2*dimension)) }
	return f
}

// Name returns the function's usual name, such as "bent cigar".
func (f *Function) Name() string { return f.name }

// Optimum returns a point with the lowest value.
func (f *Function) Optimum() []float64 { return slices.Clone(f.optimum) }

// OptimalValue returns the lowest value.
func (f *Function) OptimalValue() float64 { return f.optimalValue }

// Value returns f(x) without allocating. It is +Inf if a coordinate is
// infinite, and otherwise NaN if one is NaN. It panics if x has the wrong length.
func (f *Function) Value(x []float64) float64 {
	if len(x) != len(f.optimum) {
		panic("bbob: point has the wrong dimension")
	}
	if slices.ContainsFunc(x, func(v float64) bool { return math.IsInf(v, 0) }) {
		return math.Inf(1)
	}
	if floats.HasNaN(x) {
		return math.NaN()
	}
	scratch := f.scratch.Get().(*[]float64)
	value := f.formula(x, (*scratch)[:len(x)], (*scratch)[len(x):])
	f.scratch.Put(scratch)
	return value + f.optimalValue
}

// instance draws the random parts of a function. A function that places its
// optimum by a rule of its own overwrites the default.
type instance struct {
	seed      int64
	dimension int
	optimum   []float64
}

const secondSeed = 1_000_000

func (in *instance) r() matrix { return rotation(in.seed+secondSeed, in.dimension) }
func (in *instance) q() matrix { return rotation(in.seed, in.dimension) }

// centre sets dst to x − optimum.
func (in *instance) centre(dst, x []float64) []float64 {
	for k, v := range in.optimum {
		dst[k] = x[k] - v
	}
	return dst
}

// powers returns weights that rise geometrically from 1 to last.
func (in *instance) powers(last float64) []float64 {
	weights := make([]float64, in.dimension)
	for k := range weights {
		weights[k] = math.Pow(last, ramp(k, in.dimension))
	}
	return weights
}

// lambda returns the diagonal of Λ^α.
func (in *instance) lambda(alpha float64) []float64 { return in.powers(math.Sqrt(alpha)) }

// conditioned returns R·Λ^α·Q.
func (in *instance) conditioned(alpha float64) matrix {
	d := in.dimension
	r, scaled := in.r(), in.q().scaleRows(in.lambda(alpha))
	product := make(matrix, d*d)
	for i := range d {
		for k := range d {
			floats.AddScaled(product[i*d:][:d], r[i*d+k], scaled[k*d:][:d])
		}
	}
	return product
}

// gamma keeps Rosenbrock's valley within the box in high dimensions.
func (in *instance) gamma() float64 { return max(1, math.Sqrt(float64(in.dimension))/8) }

// placeBySigns puts the optimum at ±size, negative where draws are below threshold.
func (in *instance) placeBySigns(size float64, draws []float64, threshold float64) {
	for k, draw := range draws {
		in.optimum[k] = math.Copysign(size, draw-threshold)
	}
}

// mirror sets dst to 2x, with signs that move the optimum to the positive orthant.
func (in *instance) mirror(dst, x []float64) []float64 {
	for k, v := range in.optimum {
		dst[k] = math.Copysign(2, v) * x[k]
	}
	return dst
}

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
	name           string
	optimum        []float64
	optimalValue   float64
	formula        formula
	scale, penalty float64   // the weights of the formula and of leaving the box
	boxed          bool      // infinite outside the box
	scratch        sync.Pool // of *[]float64, twice the dimension long
}

// formula returns f(x) − f(optimum), without the penalty. It may overwrite y
// and z, which are as long as x.
type formula func(x, y, z []float64) float64

var definitions = [...]struct {
	name  string
	build func(*instance) formula
	// In the large-scale variant these permutations surround the rotations, and
	// a normalised function is scaled down as the dimension grows.
	shuffles   shuffles
	normalised bool
}{
	{"sphere", sphere, shuffles{}, true},
	{"separable ellipsoid", separableEllipsoid, shuffles{}, true},
	{"separable Rastrigin", separableRastrigin, shuffles{}, true},
	{"Büche–Rastrigin", bucheRastrigin, shuffles{}, true},
	{"linear slope", linearSlope, shuffles{}, true},
	{"attractive sector", attractiveSector, shuffles{4, 2}, false},
	{"step ellipsoid", stepEllipsoid, shuffles{4, 2}, true},
	{"Rosenbrock", rosenbrock, shuffles{}, true},
	{"rotated Rosenbrock", rotatedRosenbrock, shuffles{0, 2}, true},
	{"ellipsoid", ellipsoid, shuffles{2, 0}, true},
	{"discus", discus, shuffles{2, 0}, true},
	{"bent cigar", bentCigar, shuffles{2, 0}, true},
	{"sharp ridge", sharpRidge, shuffles{3, 5}, true},
	{"different powers", differentPowers, shuffles{2, 0}, true},
	{"Rastrigin", rastrigin, shuffles{3, 5}, true},
	{"Weierstrass", weierstrass, shuffles{5, 3}, false},
	{"Schaffers F7", schaffers(10), shuffles{5, 3}, false},
	{"ill-conditioned Schaffers F7", schaffers(1000), shuffles{5, 3}, false},
	{"Griewank–Rosenbrock", griewankRosenbrock, shuffles{0, 2}, false},
	{"Schwefel", schwefel, shuffles{}, false},
	{"Gallagher 101 peaks", gallagher(101, math.Sqrt(1000), 5), shuffles{}, false},
	{"Gallagher 21 peaks", gallagher(21, 1000, 4.9), shuffles{}, false},
	{"Katsuura", katsuura, shuffles{5, 3}, false},
	{"Lunacek bi-Rastrigin", lunacek, shuffles{5, 3}, true},
}

var groups = [...]string{"1-separable", "2-moderate", "3-ill-conditioned", "4-multi-modal", "5-weakly-structured"}

// singles returns the 24 functions, as problems that build makes.
func singles(build func(ID) (*Problem, error)) (list []family) {
	for i, definition := range definitions {
		group, _ := slices.BinarySearch([]int{5, 9, 14, 19, 24}, i+1)
		list = append(list, family{name: definition.name, group: groups[group], objectives: 1, parts: []int{i + 1}, build: build})
	}
	return list
}

func (v variant) problem(id ID) (*Problem, error) {
	return inBox(id, v.function(id.Function, id.Instance, id.Dimension)), nil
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
	return variant{}.function(function, number, dimension)
}

func seedOf(function, instance int) int64 {
	if function == 4 || function == 18 {
		function-- // These vary the function before them, and share its instances.
	}
	return int64(function) + 10000*int64(instance)
}

func (v variant) function(function, number, dimension int) *Function {
	definition, in := definitions[function-1], newInstance(v, seedOf(function, number), dimension)
	in.shuffles = definition.shuffles
	f := &Function{name: definition.name, optimalValue: optimalValue(in.seed), formula: definition.build(in), scale: 1, boxed: v.boxed}
	f.optimum = in.optimum
	if definition.normalised {
		f.scale = in.normalisation()
	}
	if !v.noisy { // There the penalty comes on top of the noise.
		f.penalty = in.penalty
	}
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
	if slices.ContainsFunc(x, func(v float64) bool { return math.IsInf(v, 0) || f.boxed && math.Abs(v) > Bound }) {
		return math.Inf(1)
	}
	if floats.HasNaN(x) {
		return math.NaN()
	}
	scratch := f.scratch.Get().(*[]float64)
	value := f.scale * f.formula(x, (*scratch)[:len(x)], (*scratch)[len(x):])
	f.scratch.Put(scratch)
	if f.penalty > 0 {
		value += f.penalty * penalty(x)
	}
	return value + f.optimalValue
}

package bbob

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// variant is how a suite alters the 24 functions. The zero value is bbob's.
type variant struct {
	// boxed lets optima lie anywhere in the box, not only in [-4, 4]^D.
	boxed bool
	// largeScale rotates in permuted blocks.
	largeScale bool
	// noisy gives the milder forms that bbob-noisy adds its noise to.
	noisy bool
}

const (
	secondSeed   = 1_000_000
	usualReach   = 4
	largestBlock = 40
)

// instance draws the random parts of a function. A function that places its
// optimum by a rule of its own overwrites the default, and one that penalises
// points outside the box sets the weight.
type instance struct {
	variant
	shuffles
	seed      int64
	dimension int
	optimum   []float64
	penalty   float64
}

// shuffles numbers the seeds of the first permutation around each of the
// rotations R and Q; the second has the next number. Zero means none.
type shuffles struct{ aroundR, aroundQ int64 }

func newInstance(v variant, seed int64, dimension int) *instance {
	in := &instance{variant: v, seed: seed, dimension: dimension}
	in.optimum = in.shift(0)
	return in
}

// reach bounds the coordinates of a drawn optimum.
func (in *instance) reach() float64 {
	if in.boxed {
		return Bound
	}
	return usualReach
}

func (in *instance) shift(offset int64) []float64 {
	return shift(in.seed+offset, in.dimension, in.reach())
}

func (in *instance) blockSize() int {
	if in.largeScale {
		return min(in.dimension, largestBlock)
	}
	return in.dimension
}

// blocks counts the blocks of a rotation, and so the special axes of a discus, cigar or ridge.
func (in *instance) blocks() int { return (in.dimension-1)/in.blockSize() + 1 }

// normalisation keeps a sum over all coordinates as large as one over a block.
func (in *instance) normalisation() float64 { return float64(in.blockSize()) / float64(in.dimension) }

func (in *instance) r() matrix { return in.rotation(secondSeed, in.aroundR) }
func (in *instance) q() matrix { return in.rotation(0, in.aroundQ) }

func (in *instance) rotation(offset, shuffle int64) matrix {
	m := rotation(in.seed+offset, in.dimension, in.blockSize())
	if shuffle == 0 || in.blocks() == 1 {
		return m
	}
	seed := in.seed + secondSeed*shuffle
	return m.between(permutation(seed, in.dimension), permutation(seed+secondSeed, in.dimension))
}

// conditioned returns the map x ↦ R·Λ^α·Q·x, which may overwrite x.
func (in *instance) conditioned(alpha float64) func(dst, x []float64) []float64 {
	r, scaled := in.r(), in.q().scaleRows(in.lambda(alpha))
	if in.blocks() > 1 { // The product would not be sparse.
		return func(dst, x []float64) []float64 {
			copy(dst, r.apply(x, scaled.apply(dst, x)))
			return dst
		}
	}
	for i, row := range r {
		r[i].entries = scaled.transposedTimes(row.entries)
	}
	return r.apply
}

// centre sets dst to x − optimum.
func (in *instance) centre(dst, x []float64) []float64 { return floats.SubTo(dst, x, in.optimum) }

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

// gamma keeps Rosenbrock's valley within the box in high dimensions.
func (in *instance) gamma() float64 { return max(1, math.Sqrt(float64(in.blockSize()))/8) }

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

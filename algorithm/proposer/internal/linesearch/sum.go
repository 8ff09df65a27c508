package linesearch

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Sum is a function that is taken to be a sum of one term per coordinate, as far
// as it has been measured. Only Add may change the fields.
type Sum struct {
	Lines []Line
	// Least is the value where every line is at its best.
	Least float64
	// Stall counts the samples since Least last fell.
	Stall int

	blur     float64 // the rounding error of Least
	rounding rounding
}

// NewSum starts from the value y at x.
func NewSum(x []float64, y float64) *Sum {
	s := &Sum{Lines: make([]Line, len(x)), Least: y, blur: -1}
	s.rounding.observe(y)
	for i, at := range x {
		s.Lines[i].Add(Sample{At: at})
	}
	return s
}

// Best returns the point at which every line is at its best.
func (s *Sum) Best() []float64 {
	x := make([]float64, len(s.Lines))
	for i := range x {
		x[i] = s.Lines[i].Best
	}
	return x
}

// Resolution is the least gain on Least that a measurement can show.
func (s *Sum) Resolution() float64 { return s.rounding.at(s.Least) }

// Blurred reports whether measuring the best point would give Least far more exactly.
func (s *Sum) Blurred() bool { return s.blur > sharper*s.Resolution() }

// Covers reports whether at most one coordinate of x is new to its line.
func (s *Sum) Covers(x []float64) bool {
	unknown := 0
	for i := 0; i < len(x) && unknown < 2; i++ {
		if s.Lines[i].Find(x[i]) < 0 {
			unknown++
		}
	}
	return unknown < 2
}

// Add takes in the value y at a point that s covers. If all its coordinates are
// known, it reports whether y is what they add up to.
func (s *Sum) Add(x []float64, y float64) (additive bool) {
	s.rounding.observe(y)
	if s.blur < 0 { // One value alone may look round by chance.
		s.blur = s.Resolution()
	}
	axis, blur := -1, s.rounding.at(y)
	var relief, blurs float64
	for i := range s.Lines {
		line := &s.Lines[i]
		relief += line.Relief
		if at := line.Find(x[i]); at >= 0 {
			known := line.Samples[at]
			y, blur, blurs = y-known.Height, max(blur, known.Blur), blurs+known.Blur
		} else {
			axis = i
		}
	}
	if axis >= 0 {
		s.Stall++
		if s.Lines[axis].Add(Sample{x[axis], y - s.Least, max(blur, s.blur)}) {
			s.Stall = 0
			s.settle(y, blur)
		}
		return true
	}
	// Where rounding hides much of the relief, agreement proves nothing.
	const exact, coarsest = 1e-9, 0.01 // of the relief
	additive = math.Abs(y-s.Least) < min(exact*relief+2*(blurs+blur+s.blur), coarsest*relief)
	if blur < s.blur {
		s.settle(y, blur)
	}
	return additive
}

// sharper is the gain in resolution for which a sample is measured again.
const sharper = 30

// settle sets Least, and forgets the samples that are too blurred to compare with it.
func (s *Sum) settle(least, blur float64) {
	s.Least, s.blur = least, blur
	for i := range s.Lines {
		line := &s.Lines[i]
		line.Samples = slices.DeleteFunc(line.Samples, func(sample Sample) bool {
			return sample.Blur > sharper*blur && sample.Height < 2*sample.Blur
		})
	}
}

// rounding learns how a program prints its values: with so many digits, or so many decimals.
type rounding struct {
	digits int
	finest float64 // the least place value of a last digit
	double bool    // whether some value is no 32-bit number
}

func (r *rounding) observe(y float64) {
	if y == 0 {
		return
	}
	mantissa, _, _ := strings.Cut(strconv.FormatFloat(math.Abs(y), 'e', -1, 64), "e")
	digits := max(len(mantissa)-1, 1)
	if place := placeValue(y, digits); r.digits == 0 || place < r.finest {
		r.finest = place
	}
	r.digits, r.double = max(r.digits, digits), r.double || float64(float32(y)) != y
}

// at returns the rounding error to expect in y.
func (r *rounding) at(y float64) float64 {
	const singleDigits, single, double = 9, 0x1p-23, 1e-14
	relative := double
	if !r.double || r.digits <= singleDigits {
		relative = single
	}
	return max(r.finest, placeValue(y, r.digits), relative*math.Abs(y))
}

func placeValue(y float64, digit int) float64 {
	return math.Pow(10, math.Floor(math.Log10(math.Abs(y)))+1-float64(digit))
}

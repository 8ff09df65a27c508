package kriging

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/internal/list"
)

// chooseForm fits with the power of the inputs, and under noise the nugget, that
// best predict each point from the others.
func (f *squaresFit) chooseForm(noisy bool) error {
	// The first of each serves while no point is to spare.
	powers, nuggets := []float64{0.5, 1, 0.01}, []float64{1e-14}
	if !slices.ContainsFunc(f.zeros, func(zero float64) bool { return !math.IsNaN(zero) }) {
		powers = []float64{1}
	}
	if noisy {
		nuggets = []float64{1e-8, 1e-12, 1e-10, 1e-6, 1e-4, 1}
	}
	bestPower, bestNugget, least := powers[0], nuggets[0], math.Inf(1)
	for _, power := range powers {
		for _, nugget := range nuggets {
			if err := f.refit(power, nugget); err != nil || len(powers)*len(nuggets) == 1 {
				return err
			}
			if miss := f.miss(); miss < least {
				bestPower, bestNugget, least = power, nugget, miss
			}
		}
	}
	return f.refit(bestPower, bestNugget)
}

// learnLengths takes a step up the likelihood, in which all terms have one variance:
// their basis is arbitrary, so none may count for more than its size.
func (f *squaresFit) learnLengths() error {
	const priorDeviation, longestStep, gain = 2, 0.5, 2 // in the logarithm of a length
	p := &f.process
	var misfit, terms, outputs float64
	for k, o := range p.outputs {
		if o.flat {
			continue
		}
		outputs++
		if k < f.terms {
			misfit, terms = misfit+o.misfit*o.size*o.size, terms+1
		}
	}
	if p.freedom() == 0 || !(misfit > 0) {
		return nil
	}
	for k := range f.terms {
		o := &p.outputs[k]
		o.variance = misfit / p.freedom() / terms / o.size / o.size
	}
	p.differentiate(&f.gradient)
	for a, stretch := range f.stretches {
		if slope := f.gradient.Lengths[a]/outputs - stretch/(priorDeviation*priorDeviation); !math.IsNaN(slope) {
			step := longestStep * math.Tanh(gain*slope)
			f.stretches[a] += step
			p.Lengths[a] *= math.Exp(step)
		}
	}
	return p.Refit()
}

func (f *squaresFit) refit(power, nugget float64) error {
	f.power, f.process.Nugget = power, nugget
	return f.process.Fit(list.Map(f.points, f.warp), f.values...)
}

// miss is the mean logarithm of the error with which the other points predict
// each point's residuals. It is +Inf if there are none to spare.
func (f *squaresFit) miss() (mean float64) {
	n := len(f.points)
	if f.process.freedom() == 0 {
		return math.Inf(1)
	}
	squared, errs, deviations := make([]float64, n), make([]float64, n), make([]float64, n)
	for k := range f.terms {
		f.process.LeaveOneOut(k, errs, deviations)
		floats.Mul(errs, errs)
		floats.Add(squared, errs)
	}
	for _, sum := range squared {
		mean += math.Log(max(sum, math.SmallestNonzeroFloat64)) / float64(2*n)
	}
	return mean
}

// warp raises the inputs that have a zero to the power, keeping their value and
// slope at the first point.
func (f *squaresFit) warp(x []float64) []float64 {
	const leastRatio = 1e-9 // for a point beyond the zero
	center := f.points[0]
	z := slices.Clone(x[:len(center)])
	for a, zero := range f.zeros {
		if gap := center[a] - zero; f.power != 1 && math.Abs(gap) > 0 {
			z[a] = center[a] + gap*math.Expm1(f.power*math.Log1p(max((x[a]-center[a])/gap, leastRatio-1)))/f.power
		}
	}
	return z
}

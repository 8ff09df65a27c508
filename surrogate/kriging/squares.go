package kriging

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/linalg"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/penalty"
	"github.com/sapeo-go/sapeo/surrogate"
)

// Squares is the [surrogate.Model] of a sum of squares near one point. It fits
// every residual and constraint with one [Process], whose trend is linear and
// whose length far exceeds the sample. That comes close to the interpolant of
// least curvature, which derivative-free least-squares solvers use.
//
// A region needs a Center and a Metric. The posterior has one objective, then
// the constraints, and holds for the centre's choices only. It is a [surrogate.Smooth].
type Squares struct {
	// Objective is the index of the one that is modelled.
	Objective int
	// Zeros holds, for each ordered input, the coordinate outside the cube at which
	// its variable would be zero, or NaN. Such a variable tends to act by its
	// ratios, so the model tries powers of it. Nil means that there is none.
	Zeros []float64

	fit     squaresFit
	nearest []int
}

// Fit implements [surrogate.Model].
func (s *Squares) Fit(measured *archive.Archive, region surrogate.Region) (surrogate.Posterior, error) {
	if region.Center == nil || region.Metric == nil {
		return nil, errors.New("kriging: a model of residuals needs a centre and a metric")
	}
	sample := s.gather(measured, region)
	if len(sample) < 2 {
		return nil, surrogate.ErrTooLittleData
	}
	f, n := &s.fit, len(region.Center)-measured.Choices
	f.values = condense(list.Map(sample, func(e archive.Entry) []float64 { return e.Residuals[s.Objective] }))
	f.terms = len(f.values)
	for c := range sample[0].Constraints {
		column := list.Map(sample, func(e archive.Entry) float64 { return e.Constraints[c] })
		ceiling := penalty.Ceiling(slices.Sorted(slices.Values(column)))
		f.values = append(f.values, list.Map(column, func(value float64) float64 { return min(value, ceiling) }))
	}
	f.points = list.Map(sample, func(e archive.Entry) []float64 { return e.X[:n] })
	f.zeros = s.Zeros
	f.process.Trend, f.process.Metric = Linear, region.Metric
	f.weigh()
	if err := f.chooseForm(region.Noisy); err != nil {
		return nil, err
	}
	f.anchor(region.Noisy)
	return f, nil
}

// gather returns the usable measurements near the centre, the nearest first.
func (s *Squares) gather(measured *archive.Archive, region surrogate.Region) []archive.Entry {
	const forCurvature, most = 2.3, 100 // points for each input, and in all
	n := len(region.Center) - measured.Choices
	size := n + 1 + min(int(forCurvature*float64(n)), most)
	if region.Noisy {
		size *= 2
	}
	s.nearest = measured.Nearest(s.nearest, region.Center, 2*size, region.Metric)
	sample := list.Filter(list.Map(s.nearest, measured.At), func(e archive.Entry) bool {
		hasResiduals := s.Objective < len(e.Residuals) && len(e.Residuals[s.Objective]) > 0
		return hasResiduals && !e.Failed && !measured.Penalised(e) && slices.Equal(e.X[n:], region.Center[n:])
	})
	return sample[:min(len(sample), size)]
}

// weigh sets the length, and lets a point count less if the residuals change much
// faster towards it than towards the others, as they do near a pole.
func (f *squaresFit) weigh() {
	const (
		lengthPerRadius, insideRadius = 20, 0.75 // a share of the sample
		wild                          = 30       // times the median rate of change
		largestDeviation              = 1e15
	)
	p := &f.process
	squared := linalg.SquaredDistances(p.Metric, f.points[0], f.points...)
	secants := make([]float64, len(f.points))
	for i := range secants {
		for _, column := range f.values[:f.terms] {
			secants[i] += (column[i] - column[0]) * (column[i] - column[0])
		}
		secants[i] /= max(squared[i], math.SmallestNonzeroFloat64)
	}
	length := lengthPerRadius * math.Sqrt(max(quantile(squared, insideRadius), 1))
	steepest := wild * wild * quantile(secants, 0.5)
	p.Lengths, p.Noises = []float64{length}, p.Noises[:0]
	for i, distance := range squared {
		// The error of a linear trend grows as the square of the distance.
		deviation := 0.0
		if steepest > 0 && distance > 0 {
			deviation = min(distance/(length*length)*secants[i]/steepest, largestDeviation)
		}
		p.Noises = append(p.Noises, deviation*deviation)
	}
}

func quantile(values []float64, level float64) float64 {
	return slices.Sorted(slices.Values(values))[int(level*float64(len(values)-1)+0.5)]
}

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

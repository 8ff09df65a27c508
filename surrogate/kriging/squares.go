package kriging

import (
	"errors"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/linalg"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/penalty"
	"github.com/sapeo-go/sapeo/surrogate"
)

// Squares is the [surrogate.Model] of a sum of squares near one point. It fits
// every residual and constraint with one [Process], whose trend is linear and
// whose length far exceeds the sample. That comes close to the interpolant of
// least curvature, which derivative-free least-squares solvers use. Without noise it
// learns from fit to fit along which of the metric's axes that curvature lies.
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
	f.offsets = linalg.Zeros(f.offsets, len(f.values))
	if region.Noisy {
		return f, nil
	}
	if err := f.learnLengths(); err != nil {
		return nil, err
	}
	f.anchor()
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

// weigh sets the lengths, and lets a point count less if the residuals change much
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
	if f.stretches == nil {
		f.stretches = make([]float64, len(f.points[0]))
	}
	p.Lengths = list.Map(f.stretches, func(stretch float64) float64 { return length * math.Exp(stretch) })
	p.Noises = p.Noises[:0]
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

package kriging

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/internal/linalg"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/surrogate"
)

// squaresFit is the posterior of a [Squares].
type squaresFit struct {
	process Process
	points  [][]float64 // their ordered inputs, the nearest to the centre first
	// values holds so many terms of the sum of squares, then the constraints.
	values [][]float64
	terms  int
	zeros  []float64
	power  float64
	// stretches holds the logarithm of a factor on each length, which is learned.
	stretches []float64
	gradient  likelihoodGradient
	// offsets are added to the means of the process.
	offsets []float64

	parts        surrogate.Prediction
	slopes, gram linalg.Matrix
}

// anchor makes the means exact at the first point, whatever the nugget has
// smoothed, so that the smallest gains from there can be told.
func (f *squaresFit) anchor() {
	for k, mean := range f.predictParts(f.points[:1], surrogate.Means).Mean {
		f.offsets[k] = f.values[k][0] - mean[0]
	}
}

// predictParts predicts the terms and the constraints, valid until the next call.
func (f *squaresFit) predictParts(points [][]float64, detail surrogate.Detail) *surrogate.Prediction {
	f.parts.Resize(len(f.values), len(points))
	deviations := f.parts.SD
	if detail == surrogate.Means {
		deviations = nil
	}
	f.process.predictAll(list.Map(points, f.warp), f.parts.Mean, deviations)
	for k, mean := range f.parts.Mean {
		floats.AddConst(f.offsets[k], mean)
	}
	return &f.parts
}

// Predict gives the sum of the squared means, with the deviation that independent terms would give it.
func (f *squaresFit) Predict(dst *surrogate.Prediction, points [][]float64, detail surrogate.Detail) {
	parts := f.predictParts(points, detail)
	dst.Resize(1+len(f.values)-f.terms, len(points))
	for j := range points {
		var sum, variance float64
		for k := range f.terms {
			mean, deviation := parts.Mean[k][j], parts.SD[k][j]
			sum += mean * mean
			variance += deviation * deviation * (4*mean*mean + 2*deviation*deviation)
		}
		dst.Mean[0][j], dst.SD[0][j] = sum, math.Sqrt(variance)
	}
	for c := range dst.Mean[1:] {
		copy(dst.Mean[1+c], parts.Mean[f.terms+c])
		copy(dst.SD[1+c], parts.SD[f.terms+c])
	}
}

func (*squaresFit) Condition(_, _ []float64) error {
	return errors.New("kriging: a model of residuals cannot take in their sum alone")
}

func (*squaresFit) Scale(int) surrogate.Scale { return surrogate.Identity{} }

// Derivatives gives the Hessian of Gauss and Newton, in which each term and constraint is linear.
func (f *squaresFit) Derivatives(output int, x, gradient []float64, hessian *mat.SymDense) (mean float64) {
	n := len(f.points[0])
	means := f.linearize(x)
	f.gram.Reset(n, n)
	if output > 0 {
		mean = means[f.terms+output-1]
		copy(gradient, f.slopes.Row(f.terms+output-1))
	} else {
		clear(gradient)
		for k, term := range means[:f.terms] {
			mean += term * term
			floats.AddScaled(gradient, 2*term, f.slopes.Row(k))
		}
		for k := f.terms; k < len(means); k++ {
			clear(f.slopes.Row(k))
		}
		f.gram.AddGram(2, &f.slopes)
	}
	if hessian != nil {
		setSymmetric(hessian, &f.gram)
	}
	return mean
}

// linearize returns the means of all parts at x, and sets their slopes. One batch of
// central differences costs less than differentiating the process part by part.
func (f *squaresFit) linearize(x []float64) []float64 {
	const halfWidth = 0.01 // in the metric
	n := len(f.points[0])
	points := [][]float64{x}
	for a := range n {
		step := halfWidth / mat.Norm(f.process.Metric.ColView(a), 2)
		above, below := slices.Clone(x), slices.Clone(x)
		above[a] += step
		below[a] -= step
		points = append(points, above, below)
	}
	means := f.predictParts(points, surrogate.Means).Mean
	f.slopes.Reset(len(means), n)
	for k, mean := range means {
		for a := range n {
			above, below := 1+2*a, 2+2*a
			f.slopes.Set(k, a, (mean[above]-mean[below])/(points[above][a]-points[below][a]))
		}
	}
	return list.Map(means, func(mean []float64) float64 { return mean[0] })
}

package kriging

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/internal/linalg"
	"github.com/sapeo-go/sapeo/surrogate"
)

// localFit is the posterior of a [Local].
type localFit struct {
	sample localSample
	groups []*localGroup
}

// groupOf returns the group of an output. Only the last can have several.
func (f *localFit) groupOf(output int) *localGroup { return f.groups[min(output, len(f.groups)-1)] }

func (f *localFit) Predict(dst *surrogate.Prediction, points [][]float64, detail surrogate.Detail) {
	dst.Resize(len(f.sample.values), len(points))
	joint := 0
	if detail == surrogate.Covariances {
		joint = f.sample.objectives
	}
	dst.Cov = slices.Grow(dst.Cov, joint)[:joint]
	for k := range joint {
		dst.Cov[k] = cmp.Or(dst.Cov[k], &mat.SymDense{})
		f.groupOf(k).covariance(dst, k, points)
	}
	for _, g := range f.groups {
		if g.first+g.count > joint {
			g.predict(dst, points, detail)
		}
	}
}

func (f *localFit) Condition(x, outputs []float64) error {
	if err := checkOutputs(outputs, len(f.sample.values)); err != nil {
		return err
	}
	f.sample.points = append(f.sample.points, slices.Clone(x))
	for _, g := range f.groups {
		if err := g.add(x, outputs[g.first:][:g.count]); err != nil {
			return err
		}
	}
	return nil
}

func (f *localFit) Scale(output int) surrogate.Scale { return f.groupOf(output).scale }

func (f *localFit) Noise(output int, _ []float64, _ float64) float64 {
	g := f.groupOf(output)
	return math.Exp(g.inflation) * g.process.NoiseDeviation(output-g.first)
}

func (f *localFit) Residual(x []float64) (largest float64) {
	n := len(f.sample.points)
	residual, deviation := make([]float64, n), make([]float64, n)
	nearest := floats.MinIdx(linalg.SquaredDistances(f.sample.Metric, x[:f.sample.ordered], f.sample.points...))
	for k := range f.sample.values {
		g := f.groupOf(k)
		g.process.LeaveOneOut(k-g.first, residual, deviation)
		if residual[nearest] != 0 {
			largest = max(largest, math.Abs(residual[nearest])/deviation[nearest])
		}
	}
	return largest
}

func (f *localFit) Derivatives(output int, x, gradient []float64, hessian *mat.SymDense) float64 {
	g := f.groupOf(output)
	return g.process.Derivatives(output-g.first, x, gradient, hessian)
}

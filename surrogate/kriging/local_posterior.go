package kriging

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/internal/linalg"
	"github.com/sapeo-go/sapeo/surrogate"
)

// localFit is the posterior of a [Local].
type localFit struct {
	sample  localSample
	outputs []*localOutput
}

func (f *localFit) Predict(dst *surrogate.Prediction, points [][]float64, detail surrogate.Detail) {
	dst.Resize(len(f.outputs), len(points))
	for k, o := range f.outputs {
		switch detail {
		case surrogate.Means:
			o.process.Predict(0, points, dst.Mean[k], nil)
		case surrogate.Deviations:
			o.process.Predict(0, points, dst.Mean[k], dst.SD[k])
			o.widen(dst.SD[k])
		case surrogate.Covariances:
			dst.Cov = slices.Grow(dst.Cov, 1)[:k+1]
			if dst.Cov[k] == nil {
				dst.Cov[k] = &mat.SymDense{}
			}
			o.covariance(points, dst.Mean[k], dst.SD[k], dst.Cov[k])
		}
	}
}

func (f *localFit) Condition(x, outputs []float64) error {
	if err := checkOutputs(outputs, len(f.outputs)); err != nil {
		return err
	}
	f.sample.points = append(f.sample.points, slices.Clone(x))
	for k, o := range f.outputs {
		if err := o.add(x, outputs[k]); err != nil {
			return err
		}
	}
	return nil
}

func (f *localFit) Scale(output int) surrogate.Scale { return f.outputs[output].scale }

func (f *localFit) Residual(x []float64) (largest float64) {
	n := len(f.sample.points)
	residual, deviation := make([]float64, n), make([]float64, n)
	for i, point := range f.sample.points {
		residual[i] = linalg.SquaredDistance(f.sample.metric, point, x)
	}
	nearest := floats.MinIdx(residual)
	for _, o := range f.outputs {
		o.process.LeaveOneOut(0, residual, deviation)
		if residual[nearest] != 0 {
			largest = max(largest, math.Abs(residual[nearest])/deviation[nearest])
		}
	}
	return largest
}

func (f *localFit) Derivatives(output int, x, gradient []float64, hessian *mat.SymDense) float64 {
	return f.outputs[output].process.Derivatives(0, x, gradient, hessian)
}

package kriging

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/surrogate"
)

// scaledProcess is a process of one output, whose values are capped and then put on a scale.
type scaledProcess struct {
	process Process
	scale   surrogate.Scale
	ceiling float64
}

// posterior is the [surrogate.Posterior] of one independent process per output.
type posterior []*scaledProcess

// level reports whether no output varies, so that the deviations of zero mean nothing.
func (p posterior) level() bool {
	return !slices.ContainsFunc(p, func(o *scaledProcess) bool { return o.process.SignalDeviation(0) > 0 })
}

func (p posterior) Predict(dst *surrogate.Prediction, points [][]float64, detail surrogate.Detail) {
	dst.Resize(len(p), len(points))
	for k, o := range p {
		predictOutput(dst, k, &o.process, points, detail)
	}
}

// predictOutput fills output k of dst, whose earlier outputs must be filled already.
func predictOutput(dst *surrogate.Prediction, k int, p *Process, points [][]float64, detail surrogate.Detail) {
	switch detail {
	case surrogate.Means:
		p.Predict(0, points, dst.Mean[k], nil)
	case surrogate.Deviations:
		p.Predict(0, points, dst.Mean[k], dst.SD[k])
	case surrogate.Covariances:
		if dst.Cov = slices.Grow(dst.Cov, 1)[:k+1]; dst.Cov[k] == nil {
			dst.Cov[k] = &mat.SymDense{}
		}
		p.Covariance(0, points, dst.Mean[k], dst.Cov[k])
		for i := range points {
			dst.SD[k][i] = math.Sqrt(dst.Cov[k].At(i, i))
		}
	}
}

func (p posterior) Condition(x, outputs []float64) error {
	if err := checkOutputs(outputs, len(p)); err != nil {
		return err
	}
	for k, o := range p {
		if err := o.process.Add(x, o.scale.Apply(min(outputs[k], o.ceiling))); err != nil {
			return err
		}
	}
	return nil
}

func (p posterior) Scale(output int) surrogate.Scale { return p[output].scale }

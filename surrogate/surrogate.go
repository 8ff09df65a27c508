// Package surrogate predicts what has not been measured. It holds the Model
// contract and two simple models; Kriging is in the package below it.
//
// A model has one output per objective, followed by one per constraint.
package surrogate

import (
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/archive"
)

// Model learns from measurements. It may keep state from one fit to the next,
// so each run needs its own.
type Model interface {
	// Fit returns a posterior for the region, valid until the next Fit for one of its
	// kind. An error means "evaluate instead".
	Fit(measured *archive.Archive, region Region) (Posterior, error)
}

// ErrTooLittleData is the error of a sound model whose measurements are too few
// or all equal. A model that gives nothing but other errors is taken to be broken.
var ErrTooLittleData = errors.New("too few measurements that differ")

// Region says where predictions will be needed.
type Region struct {
	Points [][]float64
	// Center, if set, is the point that they scatter around.
	Center []float64
	// Metric, if set, gives the distance |Metric·(a − b)| that suits the region,
	// along the coordinates that are no choices.
	Metric *mat.Dense
	Kind   Kind
	// Noisy says that the measurements have errors, which may be gross.
	Noisy bool
	// Batched says that they were chosen without knowing each other's results, and so overlap.
	Batched bool
}

// Kind says what a [Region] is for. A model may treat all kinds alike.
type Kind int

// The kinds of region.
const (
	Pool    Kind = iota // the members of a generation
	Wide                // the whole cube
	Survey              // the whole cube, of which few and rough measurements are known
	Focused             // one unit of Metric around Center, though the measurements may lie much farther out
	Basin               // all that noise leaves in doubt around the best results, wherever those lie
)

// Posterior is a fitted model.
type Posterior interface {
	// Predict fills dst, reusing its memory.
	Predict(dst *Prediction, points [][]float64, detail Detail)
	// Condition takes in one more measurement, in the outputs' own units,
	// without a new fit. After an error the posterior is as it was.
	Condition(x, outputs []float64) error
	// Scale returns the scale on which an output is predicted.
	Scale(output int) Scale
}

// Validator is a Posterior that can check itself.
type Validator interface {
	// Residual predicts the measurement nearest to x from the others, and
	// returns the largest |error| / deviation over the outputs.
	Residual(x []float64) float64
}

// Noisy is a Posterior that has an estimate of the noise.
type Noisy interface {
	// Noise returns the deviation of one measurement of an output at x, on its
	// scale, given the mean there.
	Noise(output int, x []float64, mean float64) float64
}

// Smooth is a Posterior whose means can be differentiated.
type Smooth interface {
	// Derivatives returns the mean of an output at x, on its scale, and sets
	// its gradient and its Hessian, which it resizes. They leave out the choices.
	Derivatives(output int, x, gradient []float64, hessian *mat.SymDense) (mean float64)
}

// Detail says how much of a Prediction is needed.
type Detail int

// Each level of detail includes those before it.
const (
	Means Detail = iota
	Deviations
	Covariances
)

// Prediction holds normal laws on the scales of a posterior.
type Prediction struct {
	// Mean and SD are indexed by output, then by point.
	Mean, SD [][]float64
	// Cov is the joint covariance of the points, per output. A model that has
	// none leaves it empty.
	Cov []*mat.SymDense
}

// Resize makes room in Mean and SD, and empties Cov but keeps its capacity.
func (p *Prediction) Resize(outputs, points int) {
	p.Mean, p.SD = resize(p.Mean, outputs), resize(p.SD, outputs)
	for k := range outputs {
		p.Mean[k], p.SD[k] = resize(p.Mean[k], points), resize(p.SD[k], points)
	}
	p.Cov = p.Cov[:0]
}

func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n)
	}
	return s[:n]
}

// Scale is a rising function of an output, under which the model fits better.
type Scale interface {
	// Apply maps a value from the output's own units to the scale.
	Apply(y float64) float64
	// Invert maps it back.
	Invert(z float64) float64
}

// Identity is the scale of an output's own units.
type Identity struct{}

// Apply returns y.
func (Identity) Apply(y float64) float64 { return y }

// Invert returns z.
func (Identity) Invert(z float64) float64 { return z }

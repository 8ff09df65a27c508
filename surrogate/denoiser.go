package surrogate

import "gonum.org/v1/gonum/mat"

// Denoiser is a Posterior of a [Basin]. It has told the noise from the signal.
type Denoiser interface {
	Posterior
	Noisy
	// Estimate is Predict for distinct points, with the detail that is too fine
	// for a smooth model: known where a point was measured, and elsewhere a doubt.
	Estimate(dst *Prediction, points [][]float64, detail Detail)
	// Doubt returns the deviation of an estimate at a point that was chosen for it.
	// It is the wider for that choice, and where the model fits badly.
	Doubt(output int, x []float64) float64
	// Extent says where the best results lie.
	Extent() Extent
}

// Extent is where a [Denoiser] finds the best results.
type Extent struct {
	// Points are the measured points in the model's sample, the most promising first.
	Points [][]float64
	// Leaders are those that are likely to be best: one for one objective, else
	// the Pareto set. If none is feasible it is the nearest to that.
	Leaders [][]float64
	// Lucky, unless nil, was measured as better than they are, but too seldom to believe it.
	Lucky []float64
	// Cliffs says that places which the model took for good have proved very bad.
	Cliffs bool
	// Quiet says that replicates mostly agree far better than the best points do.
	Quiet bool
	// Metric makes the points that come close to the leaders roughly standard
	// normal. Beyond a root mean square distance of Reach from a leader, results were left out.
	Metric *mat.Dense
	Reach  float64
}

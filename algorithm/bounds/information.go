package bounds

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// InformationGain returns ½·ln det(I + K/σ²): what measurements with noise
// deviation σ tell about values whose prior covariance is K (P2).
func InformationGain(kernel mat.Symmetric, noise float64) (float64, error) {
	if err := checkKernel(kernel, noise); err != nil {
		return 0, err
	}
	n := kernel.SymmetricDim()
	scaled := mat.NewSymDense(n, nil)
	scaled.ScaleSym(1/(noise*noise), kernel)
	for i := range n {
		scaled.SetSym(i, i, scaled.At(i, i)+1)
	}
	var factor mat.Cholesky
	if !factor.Factorize(scaled) {
		return 0, fmt.Errorf("noise %v is too small for the rounding in the kernel matrix", noise)
	}
	return factor.LogDet() / 2, nil
}

// MeasurementGain returns ½·ln(1 + variance/σ²), the information of one
// measurement at a point of the given posterior variance. Summed along any
// sequence of measurements it equals their [InformationGain] (P2).
func MeasurementGain(variance, noise float64) float64 {
	if !(variance >= 0) || !validNoise(noise) {
		return math.NaN()
	}
	return math.Log1p(variance/(noise*noise)) / 2
}

// GreedyGain brackets γ_t for one objective and t = 1, …, steps; the kernel is
// the prior covariance of all designs (P7). Always measuring the most uncertain
// design gives the lower end, and is within a factor 1 − 1/e of the best.
func GreedyGain(kernel mat.Symmetric, noise float64, steps int) ([]Interval, error) {
	if err := checkKernel(kernel, noise); err != nil {
		return nil, err
	}
	if steps < 0 {
		return nil, fmt.Errorf("steps is %d; it must not be negative", steps)
	}
	n := kernel.SymmetricDim()
	posterior := mat.NewSymDense(n, nil)
	posterior.CopySym(kernel)
	gains, total := make([]Interval, steps), 0.0
	variances, column := make([]float64, n), make([]float64, n)
	for t := range gains {
		for i := range variances {
			variances[i] = max(0, posterior.At(i, i))
		}
		widest := floats.MaxIdx(variances)
		total += MeasurementGain(variances[widest], noise)
		gains[t] = Interval{total, total / (1 - 1/math.E)}
		mat.Col(column, widest, posterior)
		posterior.SymRankOne(posterior, -1/(variances[widest]+noise*noise), mat.NewVecDense(n, column))
	}
	return gains, nil
}

func checkKernel(kernel mat.Symmetric, noise float64) error {
	if !validNoise(noise) {
		return fmt.Errorf("noise is %v; it must be from 1e-100 to 1e100", noise)
	}
	if kernel == nil || kernel.SymmetricDim() == 0 {
		return errors.New("the kernel matrix is empty")
	}
	_, err := correlationOf(kernel)
	return err
}

func validNoise(noise float64) bool { return noise >= 1e-100 && noise <= 1e100 }

package proposer

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm/internal/improvement"
	"github.com/sapeo-go/sapeo/surrogate"
)

// Denoised is a view on the model of a [surrogate.Basin]. Its centre is a leader,
// and its metric the basin's.
type Denoised struct {
	*View
	Model  surrogate.Denoiser
	Extent surrogate.Extent
}

// Denoised returns nil unless the model can tell noise from signal. The view is
// valid until the next call of Refit.
func (v *View) Denoised() *Denoised {
	best, found := v.Measured.Best()
	if !found {
		return nil
	}
	v = v.Refit(surrogate.Region{Points: [][]float64{best.X}, Center: best.X, Kind: surrogate.Basin})
	if v == nil {
		return nil
	}
	model, ok := v.Posterior.(surrogate.Denoiser)
	if !ok {
		return nil
	}
	extent := model.Extent()
	v.Center, v.Metric = extent.Leaders[0], extent.Metric
	return &Denoised{View: v, Model: model, Extent: extent}
}

// Optimum returns the point with the best true value of the one objective, as far
// as the model can tell: the leader, or the end of a descent from there. Doubt
// counts against a point, above all in the constraints.
func (s *Search) Optimum(v *Denoised) []float64 {
	const caution, margin = 2.4, 2.1 // deviations from a constraint: aimed at, and demanded
	const wariness = 0.5             // deviations of the objective
	s.aim(v.View, 1)
	points := [][]float64{v.Center}
	for _, radius := range []float64{0.25, 0.6, 1.5} {
		point, _ := v.Snap(s.descend(v.Center, s.around(v.Center, v.Center, v.Metric, radius, true), caution))
		if !v.Hazards.Doomed(point) {
			points = append(points, point)
		}
	}
	p := &s.acquisition.prediction
	v.Model.Estimate(p, points, surrogate.Deviations)
	best, least, lowest := 0, math.Inf(1), math.Inf(1)
	for j := range points {
		violation, value := 0.0, p.Mean[0][j]+wariness*p.SD[0][j]
		for c, zero := range s.acquisition.zeros {
			violation += max(p.Mean[1+c][j]+margin*p.SD[1+c][j]-zero, 0)
		}
		if violation < least || violation == least && value < lowest {
			best, least, lowest = j, violation, value
		}
	}
	return points[best]
}

// informative returns so many of the points, which must be distinct: those whose
// results would best tell whether another one beats the first. It may repeat one.
//
// That is the knowledge gradient (Frazier, Powell and Dayanik 2009) for a small gain
// in knowledge. Of a difference with mean Δ and deviation s, a result removes some
// variance, which is worth φ(Δ/s)/s for each unit.
func (v *Denoised) informative(points [][]float64, count int) (chosen [][]float64) {
	const (
		optimism   = 1.5  // the factor on the deviations
		resolution = 1e-6 // below which a difference of variances is rounding
	)
	var p surrogate.Prediction
	v.Model.Estimate(&p, points, surrogate.Covariances)
	covariance, n := p.Cov[0], len(points)
	noises, chances, worths := make([]float64, n), make([]float64, n), make([]float64, n)
	for j, point := range points {
		noises[j], chances[j] = math.Pow(v.Model.Noise(0, point, p.Mean[0][j]), 2), 1
		for k := 1; k < len(p.Mean); k++ {
			chances[j] *= improvement.Probability(v.Posterior.Scale(k).Apply(0)-p.Mean[k][j], p.SD[k][j])
		}
	}
	column := mat.NewVecDense(n, nil)
	for range count {
		for j := range points {
			spread := optimism * math.Sqrt(max(covariance.At(j, j)+covariance.At(0, 0)-2*covariance.At(0, j), 0))
			worths[j] = 0
			if z := max(p.Mean[0][j]-p.Mean[0][0], 0) / spread; spread > resolution*p.SD[0][0] {
				worths[j] = chances[j] * math.Exp(-z*z/2) / spread
			}
		}
		best := mostTelling(covariance, worths, noises)
		chosen = append(chosen, points[best])
		for j := range points {
			column.SetVec(j, covariance.At(j, best))
		}
		covariance.SymRankOne(covariance, -1/(covariance.At(best, best)+noises[best]), column)
	}
	return chosen
}

// mostTelling returns the point whose result removes the greatest worth of variance
// from the differences to the first point.
func mostTelling(covariance *mat.SymDense, worths, noises []float64) (best int) {
	highest := 0.0
	for c, noise := range noises {
		var gain float64
		for j, worth := range worths {
			shift := covariance.At(j, c) - covariance.At(0, c)
			gain += worth * shift * shift
		}
		if gain /= covariance.At(c, c) + noise; gain > highest {
			best, highest = c, gain
		}
	}
	return best
}

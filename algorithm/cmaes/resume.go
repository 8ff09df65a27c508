package cmaes

import (
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/archive"
)

// resume gives a new distribution the shape and the step that suit the best of
// the measurements, if there are enough. Those fill a level set of the objective.
func (d *distribution) resume(measured *archive.Archive) {
	const (
		fewest, most = 2, 8 // points for each variable
		rounds, rate = 30, 0.7
	)
	best := measured.Ranking()
	best = best[:min(len(best)/2, most*(d.n+1))]
	if len(best) < fewest*(d.n+1) {
		return
	}
	// Tyler's estimator (1987) reads directions alone, as the distances shrink with a search.
	lengths := make([]float64, len(best))
	for range rounds {
		d.cov.ScaleSym(1-rate, d.cov)
		for i, index := range best {
			lengths[i] = d.stepTo(measured.At(index).X) / math.Sqrt(float64(d.n))
			if lengths[i] > 0 {
				d.stretch(rate/float64(len(best))/(lengths[i]*lengths[i]), d.y)
			}
		}
		if !d.decompose(d.cov) {
			break
		}
		d.setMetric()
	}
	leaders := slices.Sorted(slices.Values(lengths[1 : d.n+2]))
	if typical := leaders[len(leaders)/2]; typical > 0 {
		d.sigma *= min(typical, widest/d.width())
		d.setMetric()
	}
}

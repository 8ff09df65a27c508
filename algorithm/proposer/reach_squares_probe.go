package proposer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/problems"
)

// probe returns a point near x in the direction that its neighbours span worst, on
// the side that the model prefers. It is nil if even that direction has the given poise.
func (d *solve) probe(v *View, x []float64, poise float64) []float64 {
	const smooth, rough = 0.15, 0.6 // radii away
	var axes []int
	for a := range d.domain.Ordered() {
		if d.domain.Axes[a].Kind == problems.Real {
			axes = append(axes, a)
		}
	}
	var eigen mat.EigenSym
	if len(axes) == 0 || !eigen.Factorize(d.scatter(v, x, axes), true) || eigen.Values(nil)[0] > poise {
		return nil
	}
	var directions mat.Dense
	eigen.VectorsTo(&directions)
	radii := smooth
	if d.rough {
		radii = rough
	}
	length := radii * math.Sqrt(float64(d.domain.Ordered()))
	var best archive.Entry
	for _, side := range []float64{length, -length} {
		u := slices.Clone(x)
		for i, a := range axes {
			u[a] = number.ClampUnit(u[a] + side*directions.At(i, 0)/v.Metric.At(a, a))
		}
		point, isNew := v.Snap(u)
		predicted := d.predict(v, point)
		predicted.X = point
		// A bound may have cut the move short.
		if isNew && distance(v, point, x) > smooth/2 && !v.Hazards.Doomed(point) && improves(predicted, best) {
			best = predicted
		}
	}
	return best.X
}

// scatter sums the outer products of the directions from x to its neighbours,
// measured or pending. Those beyond the trust region count less.
func (d *solve) scatter(v *View, x []float64, axes []int) *mat.SymDense {
	n := d.domain.Ordered()
	var neighbours [][]float64
	for _, i := range v.Measured.Nearest(nil, x, 3*n+1, v.Metric) {
		if e := v.Measured.At(i); !e.Failed && !v.Measured.Penalised(e) && slices.Equal(e.X[n:], x[n:]) {
			neighbours = append(neighbours, e.X)
		}
	}
	for _, a := range d.trials {
		neighbours = append(neighbours, a.point)
	}
	scatter, offset := mat.NewSymDense(len(axes), nil), mat.NewVecDense(len(axes), nil)
	for _, point := range neighbours {
		for i, a := range axes {
			offset.SetVec(i, (point[a]-x[a])*v.Metric.At(a, a))
		}
		if radii := distance(v, point, x); radii > 0 {
			scatter.SymRankOne(scatter, 1/(float64(n)*radii*radii*(1+radii*radii)), offset)
		}
	}
	return scatter
}

package proposer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm/host"
	"github.com/sapeo-go/sapeo/internal/linalg"
)

// This file holds what several reaches do with points: compare, draw, and move the host to them.

// closeBy is the distance within which the best point is left to the rest of the search.
const closeBy = 0.05

// isClose reports whether u lies close by an allowed point, and has its very values on some discrete axes.
func isClose(v *View, u, point []float64, discrete []int) bool {
	return floats.Distance(u, point, math.Inf(1)) < closeBy &&
		!slices.ContainsFunc(discrete, func(i int) bool { return v.Domain.Axes[i].Snap(u[i]) != point[i] })
}

// distance is the root mean square of Metric·(a − b): about 1 for an offspring
// and the centre. Without a metric it is 0.
func distance(v *View, a, b []float64) float64 {
	if v.Metric == nil || b == nil {
		return 0
	}
	n := v.Domain.Ordered()
	return math.Sqrt(linalg.SquaredDistances(v.Metric, b[:n], a)[0] / float64(n))
}

func scaledIdentity(n int, scale float64) *mat.Dense {
	m := mat.NewDense(n, n, nil)
	for a := range n {
		m.Set(a, a, scale)
	}
	return m
}

// moveTo sends the host to a new best point.
func moveTo(v *View, best []float64) *host.Move {
	// A host whose steps are far shorter than this jump would only crawl there.
	const farJump = 10 // deviations
	if distance(v, best, v.Center) > farJump {
		return &host.Move{Center: best, Step: closeBy / 2}
	}
	return &host.Move{Center: best}
}

func draws(count int, draw func() []float64) [][]float64 {
	points := make([][]float64, count)
	for i := range points {
		points[i] = draw()
	}
	return points
}

// randomPoint returns one that is unlikely to fail, if it finds any.
func randomPoint(v *View) (point []float64) {
	const tries = 10
	for try := 0; try == 0 || try < tries && v.Hazards.Doomed(point); try++ {
		point = v.Domain.Snap(v.uniform())
	}
	return point
}

package hazard

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/linalg"
)

// Border is a plane that parts the failures from the successes in one
// neighbourhood, found by logistic regression.
type Border struct {
	found  bool
	center []float64
	radius float64
	// The log-odds of failure at x are weights·(1, x − center).
	weights []float64

	nearest          []int
	failed           []float64 // 1 or 0
	design, weighted linalg.Matrix
	system           linalg.Cholesky
	step             linalg.Matrix
	slope            []float64
}

// covers reports whether the latest fit speaks for point.
func (b *Border) covers(point []float64) bool {
	return b.center != nil && floats.Distance(point, b.center, 2) <= b.radius
}

// Beyond returns the signed distance of point from where failure becomes too likely.
func (b *Border) Beyond(point []float64) float64 {
	const caution = 0.3 // in log-odds
	normal := b.weights[1:]
	odds := b.weights[0] + caution
	for i, w := range normal {
		odds += w * (point[i] - b.center[i])
	}
	return odds / floats.Norm(normal, 2)
}

// fit looks for a border among the measurements nearest to center.
func (b *Border) fit(measured *archive.Archive, center []float64) {
	n := len(center)
	b.center, b.found = append(b.center[:0], center...), false
	b.nearest = measured.Nearest(b.nearest, center, 20+5*n, nil)
	b.design.Reset(len(b.nearest), n+1)
	b.failed = linalg.Zeros(b.failed, len(b.nearest))
	for row, i := range b.nearest {
		b.design.Set(row, 0, 1)
		b.radius = floats.Norm(floats.SubTo(b.design.Row(row)[1:], measured.At(i).X, center), 2)
		if failed(measured, i) {
			b.failed[row] = 1
		}
	}
	// If failures strike at random, the plane lowers the deviance by χ² with n degrees.
	chance := float64(n) + 3*math.Sqrt(2*float64(n))
	failures, successes := floats.Sum(b.failed), float64(len(b.failed))-floats.Sum(b.failed)
	without := 2 * (failures*math.Log1p(successes/failures) + successes*math.Log1p(failures/successes))
	if without > chance {
		b.found = without-b.regress() > chance
	}
}

// regress finds the weights by Newton's method, and returns their deviance. A
// penalty on the squared log-odds keeps them finite, whatever the sample's shape.
func (b *Border) regress() (deviance float64) {
	const steps, penalty = 14, 1e-5
	rows, terms := b.design.Dims()
	b.weights = linalg.Zeros(b.weights, terms)
	for step := range steps {
		b.weighted.Reset(rows, terms)
		b.slope = linalg.Zeros(b.slope, terms)
		for i, failed := range b.failed {
			x := b.design.Row(i)
			odds := floats.Dot(b.weights, x)
			p := 1 / (1 + math.Exp(-odds))
			if step == steps-1 {
				deviance -= 2 * math.Log(math.Abs(1-failed-p))
			}
			floats.AddScaled(b.slope, failed-p-penalty*odds, x)
			floats.ScaleTo(b.weighted.Row(i), math.Sqrt(p*(1-p)+penalty), x)
		}
		b.system.Reset(terms, terms)
		b.system.AddGram(1, &b.weighted)
		b.system.Factorize(1e-12)
		b.step.Reset(terms, 1)
		b.step.SetColumn(0, b.slope)
		b.system.Solve(&b.step)
		floats.Add(b.weights, b.step.Column(b.slope, 0))
	}
	return deviance
}

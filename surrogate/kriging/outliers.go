package kriging

import (
	"gonum.org/v1/gonum/floats"
)

// outliers returns the points whose values of the first output the others
// contradict, by the generalised extreme Studentised deviate (Rosner 1983). It
// leaves out the worst point again and again, so that outliers cannot mask each
// other, and keeps all up to the last that stood out.
func (p *Process) outliers() (points []int) {
	const deviations, mostShare, leastFreedom, dependent = 4, 0.3, 0.4, 1e-9
	q, n := p.invert(), p.Len()
	q.current = false // The precision is used up.
	q.projected.Mirror()
	weights, misfit, count := p.weights.Column(nil, 0), p.outputs[0].misfit, 0
	// A point whose precision falls to its floor is one that the trend needs.
	floor := make([]float64, n)
	for i := range floor {
		floor[i] = dependent * q.projected.At(i, i)
	}
	for freedom := p.freedom() - 1; freedom >= max(leastFreedom*p.freedom(), 4) && float64(len(points)) < mostShare*float64(n); freedom-- {
		worst, gain := -1, 0.0
		for i, w := range weights {
			if precision := q.projected.At(i, i); precision > floor[i] && w*w/precision > gain {
				worst, gain = i, w*w/precision
			}
		}
		if worst < 0 || misfit < leastVariance {
			break
		}
		points, misfit = append(points, worst), misfit-gain
		if gain > deviations*deviations*misfit/freedom {
			count = len(points)
		}
		p.vector = append(p.vector[:0], q.projected.Row(worst)...)
		pivot := p.vector[worst]
		floats.AddScaled(weights, -weights[worst]/pivot, p.vector)
		for i, v := range p.vector {
			floats.AddScaled(q.projected.Row(i), -v/pivot, p.vector)
		}
	}
	return points[:count]
}

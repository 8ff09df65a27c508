package problems

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/internal/number"
)

// cancelled is the share of a number below which a difference is a rounding error.
const cancelled = 1e-12

// derived is a variable that a linear equality determines, as the last part of a mixture.
type derived struct {
	grid
	index int
	// weights of the variables, and a last one of 1, give a sum of 0. Its own is −1.
	weights []float64
}

// eliminate solves each linear equality for one variable, by Gauss and Jordan.
func (r *rules) eliminate() {
	barest := make([]float64, len(r.space))
	for _, v := range r.conditionals {
		barest[v.index] = math.NaN()
	}
	for i := range r.clauses {
		weights := r.clauses[i].Linear(len(r.space))
		if weights == nil || !number.AllFinite(weights) || !r.clauses[i].Applies(barest) {
			continue
		}
		for _, earlier := range r.derived {
			earlier.substitute(weights)
		}
		index := r.pivot(weights)
		if index < 0 {
			// Unless steps are in the way, it follows from the earlier ones or contradicts them.
			r.clauses[i].solved = floats.Norm(weights[:len(r.space)], 1) == 0
			continue
		}
		own := weights[index]
		for j := range weights {
			weights[j] /= -own
		}
		v := derived{r.space[index].grid(), index, weights}
		if v.Kind == Integer && v.Step == 0 {
			v.Step = 1
		}
		for _, earlier := range r.derived {
			v.substitute(earlier.weights)
		}
		r.derived, r.clauses[i].solved = append(r.derived, v), true
	}
}

// substitute takes v out of a linear form.
func (v *derived) substitute(weights []float64) {
	factor := weights[v.index]
	for j, before := range weights {
		weights[j] += factor * v.weights[j]
		if math.Abs(weights[j]) <= cancelled*math.Abs(before) {
			weights[j] = 0
		}
	}
}

// pivot returns the variable that can best make up for the others, or −1: the one
// with the finest steps, then one on a linear scale, then the widest.
func (r *rules) pivot(weights []float64) int {
	best, finest, widest := -1, math.Inf(1), 0.0
	for i, v := range r.space {
		if weights[i] == 0 || v.Fixed() || r.decidesExistence(i) {
			continue
		}
		step, width := v.Step, math.Abs(weights[i])*(v.Max-v.Min)
		if v.Kind == Integer {
			step = max(step, 1)
		}
		if v.Log {
			width = 0
		}
		if step *= math.Abs(weights[i]); step < finest || step == finest && width >= widest {
			best, finest, widest = i, step, width
		}
	}
	return best
}

// derive sets the derived variables of x to the allowed values that best meet their equalities.
func (r *rules) derive(x []float64) {
	hidden := r.hide(x)
	for k := range r.derived {
		v := &r.derived[k]
		x[v.index] = v.nearest(v.needed(hidden))
	}
}

// needed returns the value that meets the equality at x, be it allowed or not.
// An absent variable is NaN there.
func (v *derived) needed(x []float64) float64 {
	sum := v.weights[len(x)]
	for j, value := range x {
		if j != v.index && !math.IsNaN(value) {
			sum += v.weights[j] * value
		}
	}
	return sum
}

// nearest returns the allowed value that is nearest to x.
func (v *derived) nearest(x float64) float64 {
	switch slack := cancelled * (v.Max - v.Min); {
	case v.Step != 0:
		return v.afterSteps(min(max(math.Round(v.stepsTo(x)), 0), v.steps()))
	case x < v.Min+slack && (!v.Log || x < v.Min):
		return v.Min
	case x > v.Max-slack:
		return v.Max
	}
	return x
}

package pal

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

const (
	// localRows is the number of rows from which errors are modelled place by place.
	localRows = 60

	heaviestTail student = 2
)

// trustIn says, from 0 to 1, how far the evidence of n rows overrules caution.
func trustIn(n int) float64 { return ramp(n, 200, 600) }

// A calibration turns the deviations of a Kriging model into the scale of a t
// law that fits its leave-one-out errors. Real tables have jumps, outliers and
// noisy corners, which the model's own normal law would rule out.
type calibration struct {
	residual, deviation []float64 // leave-one-out
	tail                student
	inflation           float64

	// local predicts the square root of the size of a standardised error, which
	// is nearly normal. It is in use if localUnit is not 0.
	local     kriging.Process
	localUnit float64
	trust     float64 // see trustIn
}

// fit examines the errors of p, which is fitted to the given rows at the points x.
func (c *calibration) fit(l *ledger, p *kriging.Process, rows []int, x [][]float64, priorKurtosis float64) error {
	n := len(rows)
	c.residual, c.deviation = make([]float64, n), make([]float64, n)
	p.LeaveOneOut(0, c.residual, c.deviation)
	errors := make([]float64, n)
	for i, r := range c.residual {
		if c.deviation[i] > 0 {
			errors[i] = r / c.deviation[i]
		}
	}
	variance := stat.MomentAbout(2, errors, 0, nil)
	c.localUnit, c.trust = 0, trustIn(n)
	if n >= localRows {
		if err := c.fitLocal(l, rows, x, errors); err != nil {
			return err
		}
	}
	if c.trust > 0 { // errors that are large in known places are no outliers
		for i, factor := range c.factors(x) {
			errors[i] /= math.Pow(factor, c.trust)
		}
	}
	c.tail = tailOf(errors, priorKurtosis+c.trust*(normalKurtosis-priorKurtosis))
	// Whatever its tails, the law has a third more variance than the errors or the model.
	c.inflation = math.Sqrt(max(1, variance) * (1 - 2/c.tail.freedom()) * 4 / 3)
	return nil
}

// tailOf picks 8, 6 or 4 degrees of freedom by the kurtosis of the errors that
// could break the promise: values that were better than predicted.
func tailOf(errors []float64, prior float64) student {
	const priorRows = 30 // the weight of the prior kurtosis, since a few rows say little of tails
	sum, variance := prior*priorRows, stat.MomentAbout(2, errors, 0, nil)
	for _, e := range errors {
		if e < 0 {
			sum += 2 * (e * e / variance) * (e * e / variance)
		}
	}
	switch kurtosis := sum / float64(len(errors)+priorRows); {
	case kurtosis > 7.5:
		return heaviestTail
	case kurtosis > 5:
		return 3
	}
	return 4
}

func (c *calibration) fitLocal(l *ledger, rows []int, x [][]float64, errors []float64) error {
	roots := list.Map(errors, func(e float64) float64 { return math.Sqrt(math.Abs(e)) })
	sample := l.sample(rows, tuningRows, tuningOrder)
	sampled := list.Map(sample, func(row int) float64 { return roots[slices.Index(rows, row)] })
	t := l.inputs.tuning()
	t.Nugget, t.Steps = kriging.Prior{Median: 2, Spread: 1, Min: 0.3, Max: 100}, 8 // one error says little
	if err := fitTuned(&c.local, t, l.inputs.points(nil, sample), sampled); err != nil {
		return err
	}
	if err := c.local.Fit(x, roots); err != nil {
		return err
	}
	c.localUnit = 1
	relative := floats.DivTo(roots, errors, c.factors(x))
	c.localUnit = math.Sqrt(stat.MomentAbout(2, relative, 0, nil))
	return nil
}

// factors returns how much larger than on average the errors are at each point.
func (c *calibration) factors(x [][]float64) []float64 {
	factors := make([]float64, len(x))
	c.local.Predict(0, x, factors, nil)
	for i, root := range factors {
		root = max(root, 0.3)
		factors[i] = c.localUnit * root * root
	}
	return factors
}

package pal

import (
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

// ramp rises from 0 at from to 1 at to.
func ramp(n, from, to int) float64 { return min(max(float64(n-from)/float64(to-from), 0), 1) }

const (
	// scepticWeight is the sceptic's share of a prediction's variance. It fades
	// between the two numbers of rows.
	scepticWeight, scepticFrom, scepticTo = 0.1, 40, 120
)

// A sceptic is a second opinion that has not learned which inputs matter. Lengths that
// are fitted to a few rows can dismiss an input that matters elsewhere, and
// leave-one-out errors cannot show that, since the same rows chose the lengths.
type sceptic struct {
	process kriging.Process
	weight  float64
}

func (s *sceptic) fit(t kriging.Tuning, x [][]float64, y []float64, nugget float64) error {
	if s.weight = scepticWeight * (1 - ramp(len(y), scepticFrom, scepticTo)); s.weight == 0 {
		return nil
	}
	p := &s.process
	p.Lengths, p.Nugget, p.Variance = []float64{t.Length.Median}, max(nugget, t.Nugget.Median), 0
	err := p.Fit(x, y)
	if err == nil {
		holdVariance(p)
	}
	return err
}

// widen raises each variance to that of a mixture with the sceptic's prediction.
func (s *sceptic) widen(x [][]float64, center, variance []float64) {
	if s.weight == 0 {
		return
	}
	mean, deviation := make([]float64, len(x)), make([]float64, len(x))
	s.process.Predict(0, x, mean, deviation)
	for i, v := range variance {
		gap := mean[i] - center[i]
		variance[i] += s.weight * max(deviation[i]*deviation[i]+gap*gap-v, 0)
	}
}

// replicateNoise returns the standard deviation among values at equal points, or 0
// without any. Only the better half counts, as noise often grows with the value.
func replicateNoise(x [][]float64, u []float64) float64 {
	order := count(len(x))
	slices.SortStableFunc(order, func(a, b int) int { return slices.Compare(x[a], x[b]) })
	median := slices.Sorted(slices.Values(u))[len(u)/2]
	var squares, pairs float64
	for k, b := range order[1:] {
		if a := order[k]; slices.Equal(x[a], x[b]) && min(u[a], u[b]) <= median {
			squares += (u[a] - u[b]) * (u[a] - u[b])
			pairs++
		}
	}
	return math.Sqrt(squares / (2 * max(pairs, 1)))
}

const (
	normalKurtosis = 3
	// Each sign of heavy tails adds this to the kurtosis that is expected before the errors are seen.
	signKurtosis = 20
	// notableNoise is the share of the range from which replicates disagree.
	notableNoise = 0.025
)

// priorKurtosis weighs two signs that an outstanding row may hide among ordinary ones:
// good values are sparse, or replicates disagree.
func (m *model) priorKurtosis() float64 {
	kurtosis := float64(normalKurtosis)
	if m.warp.hasLongTail() {
		kurtosis += signKurtosis
	}
	if m.noise > notableNoise {
		kurtosis += signKurtosis
	}
	return kurtosis
}

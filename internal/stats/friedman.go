package stats

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/sapeo-go/sapeo/internal/number"
)

// Ranking is the outcome of Friedman's test.
type Ranking struct {
	// Ranks holds each treatment's mean rank, where the lowest value ranks 1.
	Ranks []float64
	// Statistic is χ², corrected for ties, and P is from its asymptotic law.
	Statistic, P float64
}

// Friedman tests that two or more treatments are alike. Each of the blocks, of
// which there must be one, holds a value for each treatment.
func Friedman(blocks [][]float64) Ranking {
	k := float64(len(blocks[0]))
	shifts := make([]float64, len(blocks[0])) // of the rank sums from their mean
	var squares float64
	for _, block := range blocks {
		ranks := midranks(block)
		floats.AddConst(-(k+1)/2, ranks)
		floats.Add(shifts, ranks)
		squares += floats.Dot(ranks, ranks)
	}
	r := Ranking{P: 1}
	if squares > 0 {
		r.Statistic = (k - 1) * floats.Dot(shifts, shifts) / squares
		r.P = distuv.ChiSquared{K: k - 1}.Survival(r.Statistic)
	}
	for _, shift := range shifts {
		r.Ranks = append(r.Ranks, (k+1)/2+shift/float64(len(blocks)))
	}
	return r
}

// CriticalDifference is the gap between two mean ranks at which Nemenyi's test
// tells them apart, at the level alpha over all pairs (Demšar 2006).
func CriticalDifference(treatments, blocks int, alpha float64) float64 {
	const widest, halvings = 20, 40
	k := float64(treatments)
	_, q := number.Bisect(0, widest, halvings, func(q float64) bool { return rangeCDF(k, q) > 1-alpha })
	return q * math.Sqrt(k*(k+1)/(12*float64(blocks)))
}

// rangeCDF is the probability that k standard normal values span at most q.
func rangeCDF(k, q float64) float64 {
	const reach, nodes = 8, 100
	normal := distuv.UnitNormal
	lowestAt := func(z float64) float64 { return k * normal.Prob(z) * math.Pow(normal.CDF(z+q)-normal.CDF(z), k-1) }
	return quad.Fixed(lowestAt, -reach, reach, nodes, nil, 0)
}

package theory

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/internal/list"
)

// childDistances returns the sorted distances of real mutations from the
// optimum, in units of σ.
func (l *lab) childDistances(s bounds.Sphere, trials int) []float64 {
	m := l.newMutator(s, l.random)
	distances := list.Map(make([]int, trials), func(int) float64 { return m.distance(m.Sample()) / s.Sigma })
	slices.Sort(distances)
	return distances
}

func shareBelow(sorted []float64, limit float64) share {
	hits, _ := slices.BinarySearch(sorted, limit)
	return share{hits, len(sorted)}
}

// gapTo compares a sample with a distribution function at 500 of its quantiles.
func gapTo(cdf func(float64) float64, sorted []float64) largestGap {
	gap := largestGap{n: len(sorted)}
	for i := 0; i < len(sorted); i += len(sorted) / 500 {
		gap.distance = max(gap.distance, math.Abs(cdf(sorted[i])-float64(i)/float64(len(sorted))))
	}
	return gap
}

func childDistance(l *lab) {
	for _, c := range l.crossings() {
		distances := l.childDistances(c.Sphere, min(l.Trials, paperDraws))
		law, middle, where := c.Child(), c.radius/c.Sigma, fmt.Sprintf("N=%d λ=%.3g", c.Dimension, c.Child().Lambda)
		l.test("Kolmogorov–Smirnov distance", where, exactly(0), gapTo(law.CDF, distances))
		l.test("the density's mass up to √(N+λ²)", where, exactly(mass(law.Prob, 0, middle)), shareBelow(distances, middle))
		l.test("the density's total mass", where, exactly(1), computed{mass(law.Prob, 0, middle+10), 1e-9})
	}
	s, where := bounds.Sphere{Dimension: 2, Distance: 0.75, Sigma: 0.5}, "N=2 λ=1.5 σ=0.5"
	distances := l.childDistances(s, 10_000)
	const limit = 2
	law, below := s.Child(), shareBelow(distances, limit)
	unscaled := func(d float64) float64 { return law.Prob(d / s.Sigma) }
	l.control("printed eq. 36 as the density of d, not of d/σ", where, exactly(mass(unscaled, 0, limit*s.Sigma)), below)
	withJ := func(t float64) float64 {
		return t * math.Exp(-(t*t+law.Lambda*law.Lambda)/2) * math.J0(law.Lambda*t)
	}
	l.control("printed eq. 38, which is Bessel's J, not I", where, exactly(mass(withJ, 0, limit)), below)
}

// besselI is the series of eq. 62, for small arguments.
func besselI(order, x float64) (sum float64) {
	if order == math.Trunc(order) {
		order = math.Abs(order)
	}
	for r := range 40 {
		k := float64(r)
		sum += math.Pow(x/2, 2*k+order) / (math.Gamma(k+order+1) * math.Gamma(k+1))
	}
	return sum
}

// printedMarcum is the series of eq. 61.
func printedMarcum(order, a, b float64) (sum float64) {
	for k := 1 - order; k < 60; k++ {
		sum += math.Pow(a/b, k) * besselI(k, a*b)
	}
	return sum * math.Exp(-(a*a+b*b)/2)
}

func marcumOrders(l *lab) {
	const a, b = 2, 1.5
	for _, n := range []int{1, 3, 5} {
		distances := l.childDistances(bounds.Sphere{Dimension: n, Distance: a, Sigma: 1}, min(l.Trials, paperDraws))
		l.test("Q(2, 1.5) for odd N, against mutations", fmt.Sprint("N=", n), exactly(l.marcumQ(float64(n)/2, a, b)), shareBelow(distances, b).complement())
	}
	for _, order := range []float64{0.7, math.Pi} {
		central, beyond := distuv.ChiSquared{K: 2*order - 1, Src: l.random}, share{}
		for range l.Trials {
			shifted := a + l.random.NormFloat64()
			beyond.add(shifted*shifted+central.Rand() > b*b)
		}
		l.test("other orders, against χ² samples", fmt.Sprintf("M=%.3g", order), exactly(l.marcumQ(order, a, b)), beyond)
	}
	for _, order := range []float64{1, 2, 5} {
		l.test("eq. 61 for whole orders", fmt.Sprint("M=", order), exactly(printedMarcum(order, a, b)), computed{l.marcumQ(order, a, b), 1e-12})
	}
	closed := bounds.NormalCDF(a-b) + bounds.NormalCDF(-a-b) + (bounds.NormalPDF(a-b)-bounds.NormalPDF(a+b))/a
	ours := computed{l.marcumQ(1.5, a, b), 1e-12}
	l.test("the closed form for N = 3", "M=1.5", exactly(closed), ours)
	l.control("printed eq. 61 with half-integer indices", "M=1.5", exactly(printedMarcum(1.5, a, b)), ours)
}

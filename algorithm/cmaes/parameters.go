package cmaes

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// parameters are the constants of one run.
type parameters struct {
	n, lambda, mu int
	// weights are positive for the μ best and negative for the rest.
	weights []float64
	muEff   float64

	cSigma, dSigma, cc, c1, cMu float64
	// chi is the expected length of a standard normal vector.
	chi float64
}

func newParameters(dimension, lambda int, learning float64) parameters {
	p := parameters{n: dimension, lambda: lambda, mu: lambda / 2, weights: make([]float64, lambda)}
	for i := range p.weights {
		p.weights[i] = math.Log(float64(lambda+1)/2) - math.Log(float64(i+1)) // (49)
	}
	best, rest := p.weights[:p.mu], p.weights[p.mu:]
	n, muEff := float64(dimension), effectiveNumber(best)

	p.muEff = muEff
	p.cSigma = (muEff + 2) / (n + muEff + 5)                          // (55)
	p.dSigma = 1 + 2*max(0, math.Sqrt((muEff-1)/(n+1))-1) + p.cSigma  // (55)
	p.cc = (4 + muEff/n) / (n + 4 + 2*muEff/n)                        // (56)
	p.c1 = 2 / ((n+1.3)*(n+1.3) + muEff)                              // (57)
	p.cMu = min(1-p.c1, 2*(0.25+muEff+1/muEff-2)/((n+2)*(n+2)+muEff)) // (58)
	p.c1, p.cMu = learning*p.c1, learning*p.cMu
	p.chi = math.Sqrt(n) * (1 - 1/(4*n) + 1/(21*n*n))

	// (50)–(53): the negative weights offset the decay and keep C positive.
	negative := min(1+p.c1/p.cMu, 1+2*effectiveNumber(rest)/(muEff+2), (1-p.c1-p.cMu)/(n*p.cMu))
	floats.Scale(1/floats.Sum(best), best)
	floats.Scale(-negative/floats.Sum(rest), rest)
	return p
}

func effectiveNumber(weights []float64) float64 {
	sum := floats.Sum(weights)
	return sum * sum / floats.Dot(weights, weights)
}

// weight is that of a rank in a pool of any size: the best and the worst get
// the weights that they would get among λ.
func (p *parameters) weight(rank, size int) float64 {
	if rank < p.mu {
		return p.weights[rank]
	}
	if fromEnd := p.lambda - (size - rank); fromEnd >= p.mu {
		return p.weights[fromEnd]
	}
	return 0
}

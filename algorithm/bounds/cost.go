package bounds

import "math"

// Chain is the Markov chain of a (1+1)-EA that evaluates both members of an
// incomparable pair, on a [ScaledSphere] (N4). Its state says whether the
// parent's value is exact or predicted.
type Chain struct {
	Accept             float64 // a: a child replaces an exact parent unevaluated
	UndecidedExact     float64 // v: a child is incomparable with an exact parent
	UndecidedPredicted float64 // w: a child is incomparable with a predicted parent
	Progress           float64 // expected fall of ln R per generation
}

// Chain returns the chain for errors drawn afresh in each generation, uniformly
// from [−ε, ε]. It needs ε > 0. Its time grows with R/σ, to seconds at the limit.
func (s Sphere) Chain() Chain {
	e := s.Epsilon
	if s.Validate() != nil || e == 0 {
		return Chain{math.NaN(), math.NaN(), math.NaN(), math.NaN()}
	}
	// mean returns the integral of weight·F(R² + εk) over k from a to a+2.
	mean := func(a float64, weight func(k float64) float64) float64 {
		return integrate(max(a, -s.Distance*s.Distance/e), a+2, func(k float64) float64 {
			return weight(k) * s.below(k*e)
		})
	}
	uniform := func(float64) float64 { return 0.5 }
	// The difference of two uniform errors is triangular.
	shifted := func(center float64) float64 {
		triangle := func(k float64) float64 { return (2 - math.Abs(k-center)) / 4 }
		return mean(center-2, triangle) + mean(center, triangle)
	}
	accept := mean(-2, uniform)
	return Chain{
		Accept:             accept,
		UndecidedExact:     mean(0, uniform) - accept,
		UndecidedPredicted: shifted(2) - shifted(-2),
		Progress:           s.Progress(LogGain, Evaluate).Upper,
	}
}

// Predicted returns the long-run share of generations with a predicted parent.
func (c Chain) Predicted() float64 { return c.Accept / (c.Accept + c.UndecidedPredicted) }

// Evaluations returns the long-run number of evaluations per generation.
func (c Chain) Evaluations() float64 {
	return (1-c.Predicted())*c.UndecidedExact + c.Predicted()*2*c.UndecidedPredicted
}

// Cost returns the evaluations per unit of ln R. It leaves out those that a real
// surrogate needs to stay within ε as R shrinks.
func (c Chain) Cost() float64 { return c.Evaluations() / c.Progress }

// MaxCost bounds the evaluations per unit of ln R for any errors within ε (N4).
func (s Sphere) MaxCost() float64 {
	return min(1, 2*s.Incomparability().Upper) / s.Progress(LogGain, Evaluate).Upper
}

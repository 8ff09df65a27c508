package theory

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

// pair is two predictions X and Y with deviations 1 and β and correlation ρ.
type pair struct{ beta, rho float64 }

func (p pair) String() string { return fmt.Sprintf("β=%.3g ρ=%.3g", p.beta, p.rho) }

func pairsOf(betas, rhos []float64) (pairs []pair) {
	for _, rho := range rhos {
		for _, beta := range betas {
			pairs = append(pairs, pair{beta, rho})
		}
	}
	return pairs
}

// poolOf returns the predictions of one objective as a relation sees them.
func poolOf(mean []float64, covariance *mat.SymDense, alpha float64) *dominance.Pool {
	pool := &dominance.Pool{Z: bounds.Z(alpha), Cov: []*mat.SymDense{covariance}}
	for i, m := range mean {
		pool.Members = append(pool.Members, dominance.Prediction([]float64{m}, []float64{math.Sqrt(covariance.At(i, i))}))
	}
	return pool
}

// leastGap finds the smallest μY − μX at which the relation calls X better.
func (p pair) leastGap(relation dominance.Relation, alpha float64) float64 {
	covariance := mat.NewSymDense(2, []float64{1, p.rho * p.beta, p.rho * p.beta, p.beta * p.beta})
	return bisect(-100, 100*(1+p.beta), func(gap float64) bool {
		return relation.Better(poolOf([]float64{0, gap}, covariance, alpha), 0, 1)
	})
}

// wrongOrders counts the draws with X > Y, for each gap μY − μX.
func (p pair) wrongOrders(random *rand.Rand, draws int, gaps ...float64) []share {
	own := math.Sqrt(1 - p.rho*p.rho)
	wrong := make([]share, len(gaps))
	for range draws {
		x := random.NormFloat64()
		y := p.beta * (p.rho*x + own*random.NormFloat64())
		for i, gap := range gaps {
			wrong[i].add(x-y > gap)
		}
	}
	return wrong
}

// touching counts the errors of relation u where it only just orders the pair.
func (l *lab) touching(p pair, alpha float64, draws int) share {
	return p.wrongOrders(l.random, draws, p.leastGap(l.u, alpha))[0]
}

func pairOrder(l *lab) {
	const level = 0.1
	for _, p := range pairsOf([]float64{0.3, 1, 2}, []float64{-1, -0.5, 0, 0.5, 0.9}) {
		gaps := []float64{-1, 0.5, 2}
		wrong := p.wrongOrders(l.random, l.Trials, append(gaps, p.leastGap(l.tau(level), l.Alpha))...)
		deviation := bounds.DifferenceDeviation(1, p.beta*p.beta, p.rho*p.beta)
		for i, gap := range gaps {
			l.test("P(X > Y)", fmt.Sprint(p, " gap=", gap), exactly(bounds.RankingError(gap, deviation)), wrong[i])
		}
		l.test("relation τ errs at its level, where it just orders a pair", p.String(), exactly(level), wrong[len(gaps)])
	}
	together := pair{beta: 1, rho: 1}
	for _, gap := range []float64{-1e-3, 0, 1e-3} {
		certain := bounds.RankingError(gap, bounds.DifferenceDeviation(1, 1, 1))
		l.test("at s = 0 the order is certain", fmt.Sprint("gap=", gap), exactly(certain), together.wrongOrders(l.random, 1000, gap)[0])
	}
	l.control("printed eq. 23: s > 0, so equal means give 1/2", together.String(), exactly(0.5), together.wrongOrders(l.random, 1000, 0)[0])
}

func orderByMeans(l *lab) {
	for _, p := range pairsOf([]float64{0.3, 2}, []float64{-0.5, 0, 0.9}) {
		least := p.leastGap(l.p, l.Alpha)
		gaps := []float64{least, least + 0.05, least + 0.3, least + 1}
		wrong := p.wrongOrders(l.random, l.Trials, gaps...)
		for i, gap := range gaps[1:] {
			l.test("P(right order)", fmt.Sprintf("%v gap=%.2g", p, gap), atLeast(0.5), wrong[i+1].complement())
		}
		l.test("attained as the gap vanishes", p.String(), exactly(0.5), wrong[0].complement())
	}
}

func orderByIntervals(l *lab) {
	for _, p := range pairsOf([]float64{0.1, 1, 2.6}, []float64{-0.5, 0, 0.75}) {
		least := p.leastGap(l.u, l.Alpha)
		for _, d := range []float64{0, 0.5} {
			wrong, where := p.wrongOrders(l.random, l.Trials, least+d)[0], fmt.Sprint(p, " d=", d)
			l.test("P(wrong order)", where, atMost(l.Alpha/2), wrong)
			l.test("its exact value", where, exactly(bounds.IntervalRankingError(l.Alpha, p.beta, p.rho, d)), wrong)
		}
	}
	opposed := pair{beta: 1, rho: -1}
	l.test("α/2 is attained", opposed.String(), exactly(l.Alpha/2), l.touching(opposed, l.Alpha, l.draws()))

	printed := math.Sqrt2 * math.Erfinv((1-paperAlpha/2)-1)
	l.control("printed eq. 18: z = √2·erf⁻¹((1−α/2)−1)", "α=0.05", atMost(paperAlpha/2), opposed.wrongOrders(l.random, paperTrials, 2*printed)[0])
}

// krigingCorrelation predicts the points ±0.1 from a measurement at 0.
func krigingCorrelation(l *lab) {
	const offset = 0.1
	model := kriging.Process{Kernel: kriging.SquaredExponential, Trend: kriging.ZeroMean, Variance: 1}
	abortOn(model.Fit([][]float64{{0}}, []float64{1}))
	weights, covariance := make([]float64, 2), mat.NewSymDense(2, nil)
	model.Covariance(0, [][]float64{{-offset}, {offset}}, weights, covariance)
	predicted := pair{math.Sqrt(covariance.At(1, 1) / covariance.At(0, 0)), covariance.At(0, 1) / math.Sqrt(covariance.At(0, 0)*covariance.At(1, 1))}

	prior := newNormal(make([]float64, 3), squaredExponential([][]float64{{0}, {-offset}, {offset}}, 1))
	correlation, wrong := average{}, share{}
	gap := predicted.leastGap(l.u, l.Alpha) * math.Sqrt(covariance.At(0, 0))
	for range max(l.Trials, paperTrials) {
		f := prior.draw(l.random)
		left, right := f[1]-weights[0]*f[0], f[2]-weights[1]*f[0]
		correlation.add(left * right / covariance.At(0, 0))
		wrong.add(left-right > gap)
	}
	l.test("correlation of the errors, as the model gives it", "x=±0.1", exactly(predicted.rho), correlation)
	l.test("P(wrong order) with those errors", "x=±0.1", atMost(l.Alpha/2), wrong)
	for _, p := range pairsOf([]float64{0.5, 1}, []float64{-1, -0.9, -0.5}) {
		l.test("P(wrong order) at negative ρ", p.String(), atMost(l.Alpha/2), l.touching(p, l.Alpha, l.Trials))
	}
	l.control("printed eq. 22: ρ ≥ 0", "x=±0.1", atLeast(0), correlation)
}

// alphas returns levels across Table 1's range, with the chosen one among them.
func (s Settings) alphas() []float64 {
	alphas := []float64{s.Alpha, 0.01, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.99}
	slices.Sort(alphas)
	return slices.Compact(alphas)
}

func tableOne(l *lab) {
	alphas := l.alphas()
	figure := page.Figure{Name: "sapeo-figure-2", Caption: "The report's Figure 2: how often relation u orders a pair wrongly when the intervals " +
		"just touch. Points are measured, lines are the exact error of N2, and β is the ratio of the two deviations."}
	for _, rho := range []float64{0, 0.5, 0.75, 1} {
		panel := page.Panel{Title: fmt.Sprint("correlation ρ = ", rho), X: page.Axis{Label: "α"}, Y: page.Axis{Label: "frequency of ranking errors"}}
		for _, beta := range []float64{0.1, 0.6, 1.1, 1.6, 2.1, 2.6} {
			p := pair{beta, rho}
			wrong := p.wrongOrders(l.random, l.draws(), list.Map(alphas, func(alpha float64) float64 { return p.leastGap(l.u, alpha) })...)
			exact := func(alpha float64) float64 { return bounds.IntervalRankingError(alpha, beta, rho, 0) }
			for i, alpha := range alphas {
				where := fmt.Sprint(p, " α=", alpha)
				l.test("frequency of errors", where, atMost(alpha/2), wrong[i])
				l.test("its exact value", where, exactly(exact(alpha)), wrong[i])
			}
			label := fmt.Sprint("β = ", beta)
			panel.Series = append(panel.Series, curve(label, 0.001, 1, exact), points(label, alphas, list.Map(wrong, share.value)))
		}
		panel.Series = append(panel.Series, page.Series{Label: "bound α/2", X: []float64{0, 1}, Y: []float64{0, 0.5}, Color: page.Black})
		figure.Panels = append(figure.Panels, panel)
	}
	l.draw(figure)
	cell := pair{beta: 0.1}
	l.control("printed caption: α/2 is a lower bound on errors", fmt.Sprint(cell, " α=0.05"), atLeast(paperAlpha/2), l.touching(cell, paperAlpha, paperTrials))
}

func independentOrder(l *lab) {
	alphas := l.alphas()
	right := func(beta, gamma float64) []share {
		p := pair{beta: beta}
		gaps := list.Map(alphas, func(alpha float64) float64 { return p.leastGap(l.u, alpha) + gamma*bounds.Z(alpha)*beta })
		return list.Map(p.wrongOrders(l.random, l.Trials, gaps...), share.complement)
	}
	panel := page.Panel{X: page.Axis{Label: "α"}, Y: page.Axis{Label: "P(right order)"}}
	for _, gamma := range []float64{0, 0.5, 1, 2, 5} {
		best, other := right(1+gamma, gamma), [][]share{right(0.3, gamma), right(20, gamma)}
		for i, alpha := range alphas {
			theory, where := bounds.IndependentOrder(alpha, gamma), fmt.Sprint("γ=", gamma, " α=", alpha)
			l.test("P(right order)", where+" β=0.3", theory, other[0][i])
			l.test("P(right order)", where+" β=20", theory, other[1][i])
			l.test("the upper bound is attained at β = 1+γ", where, exactly(theory.Upper), best[i])
		}
		label := fmt.Sprint("upper bound, γ = ", gamma)
		upper := func(alpha float64) float64 { return bounds.IndependentOrder(alpha, gamma).Upper }
		panel.Series = append(panel.Series, curve(label, 0.001, 1, upper), points(label, alphas, list.Map(best, share.value)))
	}
	lower := func(alpha float64) float64 { return bounds.IndependentOrder(alpha, 0).Lower }
	worst := right(0, 0)
	for i, alpha := range alphas {
		l.test("the lower bound is attained at β = 0", fmt.Sprint("α=", alpha), exactly(lower(alpha)), worst[i])
	}
	panel.Series = append(panel.Series, colored(page.Black, curve("lower bound", 0.001, 1, lower)), points("lower bound", alphas, list.Map(worst, share.value)))
	l.draw(page.Figure{Name: "sapeo-figure-1", Panels: []page.Panel{panel}, Caption: "The report's Figure 1: bounds on the probability that " +
		"relation u is right, for independent errors and gap ratio γ. Points are measured at the ratio of deviations that attains each bound."})
}

func exactRankingError(l *lab) {
	for _, p := range pairsOf([]float64{0.1, 0.5, 2, 10}, []float64{-0.5, 0, 0.5, 1}) {
		wrong, formula := l.touching(p, l.Alpha, l.Trials), bounds.IntervalRankingError(l.Alpha, p.beta, p.rho, 0)
		l.test("P(wrong order)", p.String(), exactly(formula), wrong)
		l.test("unchanged by β → 1/β", p.String(), exactly(bounds.IntervalRankingError(l.Alpha, 1/p.beta, p.rho, 0)), wrong)
		l.test("greatest at ρ = 0 among ρ ≥ 0", p.String(), atMost(bounds.IntervalRankingError(l.Alpha, p.beta, min(p.rho, 0), 0)), wrong)
	}
	for _, p := range []pair{{0.2, -1}, {3, -1}, {0, 0}, {0, 0.9}} {
		l.test("α/2 at ρ = −1, or against an exact value", p.String(), exactly(l.Alpha/2), l.touching(p, l.Alpha, l.draws()))
	}
	for _, p := range []pair{{1, -0.5}, {1, 0}} {
		least := bounds.NormalCDF(-bounds.Z(l.Alpha) * math.Sqrt(2/(1-p.rho)))
		l.test("Φ(−z·√(2/(1−ρ))) at β = 1", p.String(), exactly(least), l.touching(p, l.Alpha, l.draws()))
	}
}

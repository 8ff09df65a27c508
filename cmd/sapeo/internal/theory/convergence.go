package theory

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
)

func negativeProgress(l *lab) {
	for _, n := range l.Dimensions {
		for _, policy := range []bounds.Policy{bounds.Evaluate, bounds.KeepParent} {
			// ε jumps up and down over four orders of magnitude.
			erratic := func(_ int, r float64) float64 { return r * r / float64(n) * math.Pow(10, 4*l.random.Float64()-3) }
			var worse share
			for range 100 {
				for _, m := range l.descend(descent{dimension: n, generations: runLength(n), policy: policy, epsilon: erratic}) {
					worse.add(m.to > m.from)
				}
			}
			l.test("steps backwards under an erratic ε", fmt.Sprint("N=", n, " ", policyNames[policy]), exactly(0), worse)
		}
	}
	near, where := paperSphere(0.1), "N=2 R=0.1"
	means := l.fight(duel{near, paperAlpha, errorLaws["uniform"], paperTrials}, l.random)
	l.control("progress ≥ 0 when the means decide", where, atLeast(0), means.progress[bounds.FollowMeans][bounds.DistanceGain])

	normal := l.fight(duel{near, 0.5, errorLaws[unbounded], paperTrials}, l.random)
	l.control("progress ≥ 0 with normal errors", where+" α=0.5", atLeast(0), normal.progress[bounds.KeepParent][bounds.DistanceGain])

	// The better of the two is nearly always the parent, whose error dates from a tenfold ε.
	stale := func(random *rand.Rand, lead, z float64) float64 {
		return errorLaws["uniform"](random, lead, z) * (5.5 - 4.5*lead)
	}
	old := l.fight(duel{near, paperAlpha, stale, paperTrials}, l.random)
	l.control("progress ≥ 0 if ε falls and the parent's prediction stays", where, atLeast(0), old.progress[bounds.KeepParent][bounds.DistanceGain])
}

func linearConvergence(l *lab) {
	const epsilonStar = 0.25
	for _, n := range l.Dimensions {
		for _, policy := range policies {
			// Under the scaling every generation is an independent copy of the first.
			early, late, length := average{rare: 1 / float64(n)}, average{rare: 1 / float64(n)}, runLength(n)
			for range l.Trials / 2 / length {
				for g, m := range l.descend(descent{dimension: n, generations: length, policy: policy, epsilon: scaledEpsilon(epsilonStar, n)}) {
					[]*average{&early, &late}[2*g/length].add(m.gain())
				}
			}
			theory, where := bounds.ScaledSphere(n, bestStep, epsilonStar).Progress(bounds.LogGain, policy), fmt.Sprint("N=", n, " ", policyNames[policy])
			l.test("fall of ln R per generation, first half of a run", where, theory, early)
			l.test("the same in the second half", where, theory, late)
		}
	}
	for _, policy := range policies {
		const n = 2000
		finite := n * bounds.ScaledSphere(n, bestStep, epsilonStar).Progress(bounds.LogGain, policy).Lower
		l.test("N times the lower bound tends to its limit", "N=2000 "+policyNames[policy], exactly(bounds.LimitProgress(bestStep, epsilonStar, policy).Lower), computed{finite, 1.0 / n})
	}
	l.criticalEpsilons()
	l.otherSchedules()
}

// criticalEpsilons meets each policy with the worst errors, on both sides of the
// ε* at which its lower bound reaches 0.
func (l *lab) criticalEpsilons() {
	const n = 20
	for _, c := range []struct {
		policy        bounds.Policy
		dimension     int
		good, tooHigh float64
		theory        bounds.Interval
	}{
		{bounds.KeepParent, 2, 0.4, 2.0 / 4, exactly(0)},
		{bounds.FollowMeans, n, 0.8 * bounds.CriticalEpsilon(bestStep), 1.25 * bounds.CriticalEpsilon(bestStep), atMost(0)},
	} {
		progress := func(epsilonStar float64) (string, average) {
			t := l.fight(duel{bounds.ScaledSphere(c.dimension, bestStep, epsilonStar), paperAlpha, errorLaws[blurring], paperTrials}, l.random)
			return fmt.Sprintf("N=%d ε*=%.3g", c.dimension, epsilonStar), t.progress[c.policy][bounds.LogGain]
		}
		where, below := progress(c.good)
		l.note(effect, policyNames[c.policy]+": worst-case progress below the critical ε*", where, atLeast(0), below)
		where, above := progress(c.tooHigh)
		l.test(policyNames[c.policy]+": none beyond it", where, c.theory, above)
	}
}

// otherSchedules measures the rate late in a run, when R² has caught up with ε.
func (l *lab) otherSchedules() {
	const n, generations, runs, epsilonStar, q = 5, 250, 100, 0.25, 0.96
	scaled := scaledEpsilon(epsilonStar, n)
	first := scaled(0, startDistance)
	schedules := []struct {
		name    string
		epsilon func(int, float64) float64
	}{
		{"ε = 0.25·R²/N", scaled},
		{"ε = ε₀·0.96^g", func(g int, _ float64) float64 { return first * math.Pow(q, float64(g)) }},
		{"constant ε", func(int, float64) float64 { return first }},
	}
	figure := page.Figure{Name: "convergence", Caption: "N3: mean of ln(R/R₀) over 100 runs of the (1+1)-EA in 5 dimensions, under three schedules for ε."}
	for _, policy := range []bounds.Policy{bounds.KeepParent, bounds.FollowMeans} {
		theory, where := bounds.ScaledSphere(n, bestStep, epsilonStar).Progress(bounds.LogGain, policy), "N=5 "+policyNames[policy]
		panel := page.Panel{Title: policyNames[policy], X: page.Axis{Label: "generation"}, Y: page.Axis{Label: "ln(R/R₀)"}, Series: []page.Series{{
			Label: "bounds of N3", Color: page.Grey, X: []float64{0, generations},
			Low: []float64{0, -generations * theory.Upper}, High: []float64{0, -generations * theory.Lower},
		}}}
		late := make([]average, len(schedules))
		for k, schedule := range schedules {
			path := make([]average, generations)
			for range runs {
				moves := l.descend(descent{dimension: n, generations: generations, policy: policy, epsilon: schedule.epsilon})
				for g, m := range moves {
					path[g].add(math.Log(m.to / startDistance))
				}
				tail := moves[len(moves)/2:]
				late[k].add(math.Log(tail[0].from/tail[len(tail)-1].to) / float64(len(tail)))
			}
			panel.Series = append(panel.Series, page.Series{Label: schedule.name, X: span(1, generations, generations), Y: list.Map(path, average.value)})
		}
		l.test("ε = ε₀·q^g caps the rate at −½·ln q", where, exactly(-math.Log(q)/2), late[1])
		l.control("the lower bound under a constant ε", where, atLeast(theory.Lower), late[2])
		figure.Panels = append(figure.Panels, panel)
	}
	l.draw(figure)
}

// chainTally is what descents show of N4's chain.
type chainTally struct {
	accept, undecidedExact, undecidedPredicted share
	// Evaluations and the fall of ln R per generation, for each run.
	evaluations, falls []float64
}

// warmUp is the number of generations in which the chain forgets its start.
const warmUp = 10

func (l *lab) tallyChain(d descent, runs int) (t chainTally) {
	for range runs {
		moves := l.descend(d)
		for _, m := range moves {
			if m.exactParent {
				t.accept.add(m.accepted && m.evaluations == 0)
				t.undecidedExact.add(m.evaluations == 1)
			} else {
				t.undecidedPredicted.add(m.evaluations == 2)
			}
		}
		if len(moves) > warmUp {
			t.evaluations = append(t.evaluations, averageOf(list.Map(moves[warmUp:], func(m move) float64 { return float64(m.evaluations) })).value())
			t.falls = append(t.falls, averageOf(list.Map(moves[warmUp:], move.gain)).value())
		}
	}
	return t
}

// cost is a ratio of means, linearised so that its spread gives its uncertainty.
func (t *chainTally) cost() (cost average) {
	fall := averageOf(t.falls).value()
	ratio := averageOf(t.evaluations).value() / fall
	for i, evaluations := range t.evaluations {
		cost.add(ratio + (evaluations-ratio*t.falls[i])/fall)
	}
	return cost
}

func markovChain(l *lab) {
	for _, n := range l.Dimensions {
		runs := max(100, l.Trials/runLength(n))
		for _, epsilonStar := range []float64{0.05, 0.25, 1} {
			d := descent{dimension: n, generations: warmUp + runLength(n), policy: bounds.Evaluate, epsilon: scaledEpsilon(epsilonStar, n)}
			fresh := l.tallyChain(d, runs)
			d.lasting = true
			lasting := l.tallyChain(d, 100)
			s, where := bounds.ScaledSphere(n, bestStep, epsilonStar), fmt.Sprint("N=", n, " ε*=", epsilonStar)
			chain := s.Chain()
			l.test("a: a child replaces an exact parent unevaluated", where, exactly(chain.Accept), fresh.accept)
			l.test("v: it is incomparable with an exact parent", where, exactly(chain.UndecidedExact), fresh.undecidedExact)
			l.test("w: it is incomparable with a predicted parent", where, exactly(chain.UndecidedPredicted), fresh.undecidedPredicted)
			l.test("evaluations per generation", where, exactly(chain.Evaluations()), averageOf(fresh.evaluations))
			l.test("evaluations per unit of ln R", where, exactly(chain.Cost()), fresh.cost())
			l.test("their bound for any errors, here lasting ones", where, atMost(s.MaxCost()), lasting.cost())
		}
	}
}

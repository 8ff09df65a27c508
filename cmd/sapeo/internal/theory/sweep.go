package theory

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
)

// sweepPoint is the duel at one distance and dimension, under three laws.
type sweepPoint struct {
	bounds.Sphere
	chosen, blurred, sharpened tally
}

func (p sweepPoint) String() string { return fmt.Sprintf("N=%d R=%.3g", p.Dimension, p.Distance) }

// runSweep goes out to R = 10σ, or further if the dimension needs it for the
// search to progress.
func (s *campaign) runSweep() []sweepPoint {
	var spheres []bounds.Sphere
	for _, n := range s.Dimensions {
		for _, r := range span(0, s.Sigma*float64(max(10, 2*n)), 21) {
			spheres = append(spheres, bounds.Sphere{Dimension: n, Distance: r, Sigma: s.Sigma, Epsilon: s.Epsilon})
		}
	}
	return repeat(s, "sweep", len(spheres), func(i int, random *rand.Rand) sweepPoint {
		under := func(law string) tally { return s.fight(duel{spheres[i], s.Alpha, errorLaws[law], s.Trials}, random) }
		return sweepPoint{spheres[i], under(s.Errors), under(blurring), under(sharpening)}
	})
}

// rate is one of the three probabilities that the report bounds.
type rate struct {
	name   string
	bounds func(bounds.Sphere) bounds.Interval
	of     func(tally) share
	// raisedByBlur says that blurring errors attain the upper bound, not the lower.
	raisedByBlur bool
}

var (
	acceptanceRate      = rate{"P(accept)", bounds.Sphere.Acceptance, func(t tally) share { return t.accepted }, false}
	rejectionRate       = rate{"P(reject)", bounds.Sphere.Rejection, func(t tally) share { return t.rejected }, false}
	incomparabilityRate = rate{"P(incomparable)", bounds.Sphere.Incomparability, func(t tally) share { return t.incomparable }, true}
	rates               = []rate{acceptanceRate, rejectionRate, incomparabilityRate}
)

// testRate compares a rate with its bounds along the sweep. The prefix tells the
// rates of one claim apart.
func (l *lab) testRate(r rate, prefix string) {
	for _, p := range l.sweep() {
		theory := r.bounds(p.Sphere)
		if l.Errors == unbounded {
			l.test(r.name+" with normal errors, bounds widened by α/2", p.String(), widen(theory, l.Alpha/2), r.of(p.chosen))
		} else {
			l.test(r.name+" with "+l.Errors+" errors", p.String(), theory, r.of(p.chosen))
		}
		lowest, highest := p.blurred, p.sharpened
		if r.raisedByBlur {
			lowest, highest = highest, lowest
		}
		l.test(prefix+"lower bound attained", p.String(), exactly(theory.Lower), r.of(lowest))
		l.test(prefix+"upper bound attained", p.String(), exactly(theory.Upper), r.of(highest))
	}
}

// paperSphere returns the setting of the report's Figure 3 at one distance.
func paperSphere(distance float64) bounds.Sphere {
	return bounds.Sphere{Dimension: 2, Distance: distance, Sigma: 1, Epsilon: 0.5}
}

func acceptance(l *lab) {
	l.testRate(acceptanceRate, "")
	optimum := paperSphere(0)
	normal := l.fight(duel{optimum, paperAlpha, errorLaws[unbounded], 3 * paperTrials}, l.random)
	l.test("normal errors need α/2 more", "N=2 R=0", atMost(optimum.Acceptance().Upper+paperAlpha/2), normal.accepted)
	l.control("the upper bound itself with normal errors", "N=2 R=0", atMost(optimum.Acceptance().Upper), normal.accepted)

	far := paperSphere(2)
	uniform := l.fight(duel{far, paperAlpha, errorLaws["uniform"], 1000}, l.random)
	l.control("printed eq. 52: P(accept) ≥ R² − 2ε", "N=2 R=2", atLeast(far.Distance*far.Distance-2*far.Epsilon), uniform.accepted)
}

func rejection(l *lab)       { l.testRate(rejectionRate, "") }
func incomparability(l *lab) { l.testRate(incomparabilityRate, "") }

func figuresThreeAndFour(l *lab) {
	for _, r := range rates {
		l.testRate(r, r.name+": ")
	}
	for _, n := range l.Dimensions {
		l.draw(l.sweepFigure(list.Filter(l.sweep(), func(p sweepPoint) bool { return p.Dimension == n })))
	}
}

func (l *lab) sweepFigure(sweep []sweepPoint) page.Figure {
	last := sweep[len(sweep)-1].Sphere
	distances := list.Map(sweep, func(p sweepPoint) float64 { return p.Distance })
	panel := func(name string, theory func(bounds.Sphere) bounds.Interval, of func(tally) float64) page.Panel {
		at := func(r float64) bounds.Interval {
			s := last
			s.Distance = r
			return theory(s)
		}
		return page.Panel{X: page.Axis{Label: "distance R to the optimum"}, Y: page.Axis{Label: name}, Series: []page.Series{
			colored(page.Red, curve("upper bound", 0, last.Distance, func(r float64) float64 { return at(r).Upper })),
			colored(page.Green, curve("lower bound", 0, last.Distance, func(r float64) float64 { return at(r).Lower })),
			colored(page.Grey, points("errors that blur the order", distances, list.Map(sweep, func(p sweepPoint) float64 { return of(p.blurred) }))),
			colored(page.Orange, points("errors that sharpen it", distances, list.Map(sweep, func(p sweepPoint) float64 { return of(p.sharpened) }))),
			colored(page.Blue, points(l.Errors+" errors", distances, list.Map(sweep, func(p sweepPoint) float64 { return of(p.chosen) }))),
		}}
	}
	figure := page.Figure{Name: fmt.Sprint("sapeo-figures-3-4-dimension-", last.Dimension), Columns: 2, Aspect: 0.6, Caption: fmt.Sprintf(
		"The report's Figures 3 (N = 2) and 4 (N = 5), here for N = %d, σ = %v, ε = %v and %d trials a point. Progress is R − R̃ per generation; "+
			"its three panels differ in what happens to an incomparable pair.", last.Dimension, l.Sigma, l.Epsilon, l.Trials)}
	for _, policy := range policies {
		r := rates[policy]
		figure.Panels = append(figure.Panels,
			panel(r.name, r.bounds, func(t tally) float64 { return r.of(t).value() }),
			panel("progress, "+policyNames[policy],
				func(s bounds.Sphere) bounds.Interval { return s.Progress(bounds.DistanceGain, policy) },
				func(t tally) float64 { return t.progress[policy][bounds.DistanceGain].value() }))
	}
	return figure
}

// testProgress compares gains with their bounds along the sweep.
func (l *lab) testProgress(gains []bounds.Gain, policies []bounds.Policy) {
	for _, policy := range policies {
		name := policyNames[policy] + ": "
		for _, p := range l.sweep() {
			for _, gain := range gains {
				if math.IsInf(gain.Of(p.Distance, 1), 0) {
					continue
				}
				theory, where := p.Progress(gain, policy), fmt.Sprint(p, " ", gainNames[gain])
				if l.Errors != unbounded {
					l.test(name+"progress with "+l.Errors+" errors", where, theory, p.chosen.progress[policy][gain])
				}
				l.test(name+"lower bound attained", where, exactly(theory.Lower), p.blurred.progress[policy][gain])
				l.test(name+"upper bound attained", where, exactly(theory.Upper), p.sharpened.progress[policy][gain])
			}
		}
	}
}

// progressRate is the report's own case: distance, and acceptance by intervals only.
func progressRate(l *lab) {
	l.testProgress([]bounds.Gain{bounds.DistanceGain}, []bounds.Policy{bounds.KeepParent})
}

func progressBounds(l *lab) { l.testProgress(gains, policies) }

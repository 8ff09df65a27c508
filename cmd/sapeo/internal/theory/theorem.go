package theory

import (
	"fmt"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/algorithm/pal"
)

// repairedTheorem is P11. Runs on functions from the prior stay far inside both
// of its promises, so each also meets its worst case.
func repairedTheorem(l *lab) {
	const eta = 6
	e, where := l.reference(), fmt.Sprint("η=", eta)
	e.name, e.epsilon = "theorem", l.tolerance(e.PAL, eta)
	runs := l.runPAL(e)
	l.test("runs that lose more than η", where, atMost(e.Delta), shareOf(runs, func(r palRun) bool { return r.loss(e.Amplitude()) > eta }))
	l.test("runs that miss the front by more than ε", where, atMost(e.Delta), shareOf(runs, func(r palRun) bool { return shortfall(r.truth, r.answer) > e.epsilon }))
	l.worstLoss()
	l.latestStop()

	loss, _ := l.chainLoss()
	l.control("printed rule: ε bounds the loss if all rectangles hold", "the chain", atMost(printedLoss(2, 20, chainTolerance)), loss)
}

// worstLoss puts the best design in the best corner of PAL's first rectangle.
// Its own rectangle reaches just past a second design, which is known exactly and
// lies further behind in each trial.
func (l *lab) worstLoss() {
	const eta = 0.1
	e := l.reference()
	e.name, e.runs, e.longest = "first", 1, 0
	for _, e.Objectives = range []int{2, 3, 4} {
		a, epsilon := l.runPAL(e)[0].first.Up[0], l.tolerance(e.PAL, eta)
		worst := 0.0
		for _, behind := range span(0.005*epsilon, 2.995*epsilon, 300) {
			b := newBoard([][]float64{slices.Repeat([]float64{-a}, e.Objectives), slices.Repeat([]float64{behind - a}, e.Objectives)})
			for k := range e.Objectives {
				b.Up[k] = behind - a + rounding
			}
			l.decide(b, pal.Safe, epsilon)
			b.shrink(func() float64 { return 0 })
			l.decide(b, pal.Safe, epsilon)
			worst = max(worst, b.loss(a))
		}
		l.test("worst case: the loss is from 0.99·η to η", fmt.Sprint("n=", e.Objectives, " η=", eta), bounds.Interval{Lower: 0.99 * eta, Upper: eta}, computed{number: worst})
	}
}

// latestStop lets runs on tied designs go on past the time by which they must have stopped.
func (l *lab) latestStop() {
	endless := l.runPAL(tied())[0].steps
	e := tied()
	for _, e.epsilon = range []float64{4, 3} {
		limit, where := float64(must(l.stoppingTime(e.PAL, e.epsilon))), fmt.Sprint("ε=", e.epsilon)
		e.longest = 2 * int(limit)
		l.test("tied designs: measurements, from a tenth of the limit to all of it", where,
			bounds.Interval{Lower: limit / 10, Upper: limit}, count(len(l.runPAL(e)[0].steps)))
		// Between two rounds over the designs a run gains a little less than γ_T.
		crossing := 1 + slices.IndexFunc(endless, func(s palStep) bool { return e.Width(s.t, s.gain) < e.epsilon })
		l.test("tied designs: the limit is where the run's own P6 falls below ε", where, bounds.Interval{Lower: limit - 1, Upper: limit}, count(crossing))
	}
}

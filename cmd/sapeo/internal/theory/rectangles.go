package theory

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sapeo-go/sapeo/algorithm/pal"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/list"
)

// board is a classification of bare rectangles, with no model behind them.
type board struct {
	pal.Rectangles
	truth   [][]float64
	classes []pal.Class
}

// newBoard starts with every value known exactly.
func newBoard(truth [][]float64) *board {
	rectangles := pal.Rectangles{Objectives: len(truth[0]), Lo: slices.Concat(truth...), Up: slices.Concat(truth...)}
	return &board{rectangles, truth, make([]pal.Class, len(truth))}
}

func (p parts) decide(b *board, rule pal.Rule, epsilon float64) {
	abortOn(p.classify(rule, b.classes, b.Rectangles, slices.Repeat([]float64{epsilon}, b.Objectives)))
}

func (b *board) rows(class pal.Class) (rows []int) {
	for row, c := range b.classes {
		if c == class {
			rows = append(rows, row)
		}
	}
	return rows
}

func (b *board) widest() (width float64) {
	for row, class := range b.classes {
		if class != pal.Discarded {
			width = max(width, b.Width(row))
		}
	}
	return width
}

// shrink moves every edge towards the truth, to the given part of its distance.
func (b *board) shrink(part func() float64) {
	for i, f := range slices.Concat(b.truth...) {
		b.Lo[i], b.Up[i] = f-part()*(f-b.Lo[i]), f+part()*(b.Up[i]-f)
	}
}

// playBoard classifies random rectangles that shrink onto 30 random values.
func (l *lab) playBoard(objectives int, rule pal.Rule, epsilon float64, observe func(*board)) *board {
	b := newBoard(l.uniformPoints(30, objectives))
	for i := range b.Lo {
		b.Lo[i], b.Up[i] = -1, 2
	}
	for round := 0; len(b.rows(pal.Undecided)) > 0 && round < 200; round++ {
		b.shrink(l.random.Float64)
		l.decide(b, rule, epsilon)
		observe(b)
	}
	return b
}

func pick(values [][]float64, rows []int) [][]float64 {
	return list.Map(rows, func(row int) []float64 { return values[row] })
}

// shortfall returns the least h such that the rows, improved by h in every
// objective, weakly dominate all values.
func shortfall(values [][]float64, rows []int) (h float64) {
	gaps := make([]float64, len(values[0]))
	for _, target := range values {
		least := math.Inf(1)
		for _, row := range rows {
			least = min(least, floats.Max(floats.SubTo(gaps, values[row], target)))
		}
		h = max(h, least)
	}
	return h
}

// chainTolerance is the working tolerance in the chain: PAL's 2ε, the safe rule's ε.
const chainTolerance = 1

// chain plays the counter-example of P8: exact values from (10,10) down to (5,5),
// and one wide rectangle that blocks every acceptance until it is measured.
func (p parts) chain(rule pal.Rule, epsilon float64) *board {
	var truth [][]float64
	for _, v := range []float64{10, 9, 8, 7, 6, 5, 0} {
		truth = append(truth, []float64{-v, -v})
	}
	b := newBoard(truth)
	copy(b.Lo[len(b.Lo)-2:], []float64{-20, -20})
	p.decide(b, rule, epsilon)
	b.shrink(func() float64 { return 0 })
	p.decide(b, rule, epsilon)
	return b
}

const boards = 300

func discardedPoints(l *lab) {
	const epsilon = 0.1
	for _, objectives := range []int{2, 3} {
		wrong, worst := share{}, 0.0
		for range boards {
			exact := l.playBoard(objectives, pal.PAL, 0, func(*board) {})
			for row, f := range exact.truth {
				dominated := slices.ContainsFunc(exact.truth, func(g []float64) bool { return archive.Dominates(g, f) })
				wrong.add(dominated == (exact.classes[row] == pal.Accepted))
			}
			safe := l.playBoard(objectives, pal.Safe, epsilon, func(*board) {})
			worst = max(worst, shortfall(safe.truth, safe.rows(pal.Accepted)))
		}
		where := fmt.Sprint("n=", objectives, ", ", boards, " runs")
		l.test("ε = 0: points wrongly in or out of the Pareto set", where, exactly(0), count(wrong.hits))
		l.test("safe rule: worst distance of the answer from the front", where, atMost(epsilon), computed{worst, rounding})
	}
	safe := l.chain(pal.Safe, chainTolerance)
	l.test("safe rule: that distance", "the chain", exactly(0), computed{number: shortfall(safe.truth, safe.rows(pal.Accepted))})
	printed := l.chain(pal.PAL, chainTolerance/2.0)
	l.control("printed Lemma 10 for ε > 0: that distance is within 2ε", "the chain", atMost(chainTolerance), computed{number: shortfall(printed.truth, printed.rows(pal.Accepted))})
}

func termination(l *lab) {
	const epsilon = 0.1
	for _, objectives := range []int{2, 3} {
		var narrow, undecided int
		for range 5 * boards {
			l.playBoard(objectives, pal.PAL, epsilon, func(b *board) {
				if b.widest() <= 2*epsilon {
					narrow, undecided = narrow+1, undecided+len(b.rows(pal.Undecided))
				}
			})
		}
		l.test("points left undecided", fmt.Sprint("n=", objectives, ", ", narrow, " runs"), exactly(0), count(undecided))
	}
	// One flat rectangle lies well behind another, so only its width decides.
	for _, excess := range []float64{-1e-6, 1e-6} {
		b := newBoard([][]float64{{0, 1}, {0, 0}})
		b.Up[0], b.Up[2] = 2*epsilon+excess, 2*epsilon+excess
		l.decide(b, pal.PAL, epsilon)
		if undecided := count(len(b.rows(pal.Undecided))); excess < 0 {
			l.test("points left just below width 2ε", "two flat rectangles", exactly(0), undecided)
		} else {
			l.test("points left just above it, so 2ε is tight", "two flat rectangles", exactly(1), undecided)
		}
	}
}

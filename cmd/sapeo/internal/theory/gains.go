package theory

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
)

func gainGrowth(l *lab) {
	l.greatestGains()
	l.draw(page.Figure{
		Name: "pal-widths", Panels: []page.Panel{l.drawnWidths(), l.tiedWidths()},
		Caption: "P6 and P7: PAL's greatest live width at ε = 0. On functions drawn from the prior the bound is loose, and for long " +
			"above the prior's own width. It is close on PAL's hardest case, a few unrelated designs of equal value.",
	})
}

// gainOf returns what measuring the rows tells about one objective.
func (e palExperiment) gainOf(rows []int) float64 {
	var visited mat.SymDense
	visited.SubsetSym(e.kernel(), rows)
	return must(bounds.InformationGain(&visited, e.Noise))
}

// greatestGain finds γ_T of one objective by trying every choice of t designs, repeats included.
func (e palExperiment) greatestGain(t int) (gamma float64) {
	for _, rows := range combin.Combinations(e.Designs+t-1, t) {
		for i := range rows {
			rows[i] -= i // turns a subset into a choice with repeats
		}
		gamma = max(gamma, e.gainOf(rows))
	}
	return gamma
}

// greatestGains sets both bounds against the true γ_T, per objective, of a grid small enough to search.
func (l *lab) greatestGains() {
	const longest = 5
	e := palExperiment{PAL: bounds.PAL{Objectives: 2, Designs: 9, Delta: 0.05}, side: 3}
	for _, e.Noise = range []float64{0.05, 2} {
		for _, e.length = range []float64{0.3, 1} {
			for i, greedy := range must(l.greedyGain(e.kernel(), e.Noise, longest)) {
				t := i + 1
				gamma, where := computed{e.greatestGain(t), rounding}, fmt.Sprintf("σ=%v length=%v T=%d", e.Noise, e.length, t)
				l.test("γ_T of nine designs, against the bound for any kernel", where, atMost(l.maxGain(e.PAL, t)/float64(e.Objectives)), gamma)
				l.test("γ_T of nine designs, against the greedy bounds", where, greedy, gamma)
				l.control("greedy measurements gain the most", where, exactly(greedy.Lower), gamma)
			}
		}
	}
}

// drawnWidths tests the gains of runs on functions from the prior, and plots their widths.
func (l *lab) drawnWidths() page.Panel {
	e := l.endless()
	runs := l.runPAL(e)
	greedy := must(l.greedyGain(e.kernel(), e.Noise, e.longest))
	gamma := func(t int) float64 { return min(l.maxGain(e.PAL, t), float64(e.Objectives)*greedy[t-1].Upper) }
	for i, run := range runs {
		for t := 10; t <= len(run.steps); t += 10 {
			l.test("PAL's gain on 100 designs, against the lesser bound", fmt.Sprint("run ", i+1, " T=", t), atMost(gamma(t)), computed{run.steps[t-1].gain, rounding})
		}
	}
	return e.widthPanel("functions drawn from the prior", runs, gamma)
}

// tiedWidths tests the width only where its bound says more than P5 does: below the first width.
func (l *lab) tiedWidths() page.Panel {
	e := tied()
	run := l.runPAL(e)[0]
	gamma := func(t int) float64 { return l.maxGain(e.PAL, t) }
	for _, step := range run.steps {
		where, bound := fmt.Sprint("T=", step.t), e.Width(step.t, gamma(step.t))
		if step.t%e.Designs == 0 {
			l.test("tied designs: PAL's gain attains the bound for any kernel", where, exactly(gamma(step.t)), computed{step.gain, 1e-6})
		}
		if bound < run.first.Width {
			l.test("tied designs: width, from a third of its bound to all of it", where, bounds.Interval{Lower: bound / 3, Upper: bound}, computed{step.width, rounding})
		}
	}
	l.test("tied designs: that bound ends below half the first width", fmt.Sprint("T=", e.longest),
		atMost(run.first.Width/2), computed{number: e.Width(e.longest, gamma(e.longest))})
	return e.widthPanel("four tied designs", []palRun{run}, gamma)
}

func (e palExperiment) widthPanel(title string, runs []palRun, gamma func(int) float64) page.Panel {
	panel := page.Panel{Title: title, X: page.Axis{Label: "iteration T", Log: true}, Y: page.Axis{Label: "greatest live width", Log: true}}
	line := func(label string, color page.Color, run palRun, y func(palStep) float64) {
		x := list.Map(run.steps, func(s palStep) float64 { return float64(s.t) })
		panel.Series = append(panel.Series, page.Series{Label: label, Color: color, X: x, Y: list.Map(run.steps, y)})
	}
	longest := slices.MaxFunc(runs, func(a, b palRun) int { return len(a.steps) - len(b.steps) })
	line("width of the prior", page.Grey, longest, func(palStep) float64 { return longest.first.Width })
	line("bound with γ_T", page.Red, longest, func(s palStep) float64 { return e.Width(s.t, gamma(s.t)) })
	for _, run := range runs {
		line("bound with the run's own gain", page.Orange, run, func(s palStep) float64 { return e.Width(s.t, s.gain) })
		line("measured", page.Blue, run, func(s palStep) float64 { return s.width })
	}
	return panel
}

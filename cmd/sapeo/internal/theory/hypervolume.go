package theory

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/bounds"
	"github.com/sapeo-go/sapeo/algorithm/pal"
	"github.com/sapeo-go/sapeo/archive"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/page"
)

// volumeBetween returns by how much the better points dominate more than the
// worse, up to the reference point (r, …, r).
func volumeBetween(better, worse [][]float64, r float64) float64 {
	reference := slices.Repeat([]float64{r}, len(better[0]))
	return archive.Hypervolume(better, reference) - archive.Hypervolume(worse, reference)
}

// corners returns the optimistic and pessimistic corners of the run's answer.
func (r palRun) corners() (optimistic, pessimistic [][]float64) {
	of := func(flat []float64) [][]float64 {
		return pick(slices.Collect(slices.Chunk(flat, r.last.Objectives)), r.answer)
	}
	return of(r.last.Lo), of(r.last.Up)
}

// gap is the volume between those corners.
func (r palRun) gap(reference float64) float64 {
	optimistic, pessimistic := r.corners()
	return volumeBetween(optimistic, pessimistic, reference)
}

func (r palRun) loss(reference float64) float64 {
	return volumeBetween(r.truth, pick(r.truth, r.answer), reference)
}

func (b *board) loss(reference float64) float64 {
	return volumeBetween(b.truth, pick(b.truth, b.rows(pal.Accepted)), reference)
}

// cubeGap returns the volume between the corners of the rectangle [a−side, a]ⁿ,
// maximised over the given reference, and the rectangle's diagonal.
func cubeGap(n int, a, side, reference float64) (gap computed, width float64) {
	corner := func(v float64) [][]float64 { return [][]float64{slices.Repeat([]float64{-v}, n)} }
	return computed{volumeBetween(corner(a), corner(a-side), -reference), rounding}, side * math.Sqrt(float64(n))
}

// printedLoss is the right side of the paper's eq. 17.
func printedLoss(n int, a, width float64) float64 {
	return bounds.HypervolumeError(n, a, width) / math.Gamma(float64(n))
}

func hypervolumeBound(l *lab) {
	e := l.reference()
	runs := l.palRuns()
	a := e.Amplitude()
	for i, run := range runs {
		if run.escaped {
			continue
		}
		where := fmt.Sprint("run ", i+1)
		gap := computed{run.gap(a), rounding}
		l.test("volume between the answer's corners, h = width", where, atMost(l.hypervolumeError(e.Objectives, 2*a, run.last.Width)), gap)
		l.control("printed eq. 17 for that volume", where, atMost(printedLoss(e.Objectives, a, run.last.Width)), gap)
		l.test("true loss, h = distance from the front", where,
			atMost(l.hypervolumeError(e.Objectives, 2*a, shortfall(run.truth, run.answer))), computed{run.loss(a), rounding})
	}
	for _, n := range []int{2, 3, 4} {
		gap, _ := cubeGap(n, 1, 1e-3, 0)
		bound := l.hypervolumeError(n, 1, 1e-3)
		l.test("approached within 1 %", fmt.Sprint("[0.999,1]^", n), bounds.Interval{Lower: 0.99 * bound, Upper: bound}, gap)
	}
	l.draw(hypervolumeFigure(e, runs))

	gap, width := cubeGap(3, 1, 0.01, 0)
	l.control("printed eq. 17: the factor 1/(n−1)!", "[0.99,1]^3", atMost(printedLoss(3, 1, width)), gap)
	gap, width = cubeGap(2, 1, 0.01, -1)
	l.control("printed eq. 17: a, though values span 2a", "[0.99,1]^2", atMost(printedLoss(2, 1, width)), gap)
	gap, width = cubeGap(4, 5, 0.01, 0)
	l.control("printed bound e^a·width for all n", "[4.99,5]^4", atMost(math.Exp(5)*width), gap)
	loss, width := l.chainLoss()
	l.control("printed eq. 17: the last width bounds the loss", "the chain", atMost(printedLoss(2, 20, width)), loss)
}

// chainLoss returns what PAL loses on the chain of P8, and its last width.
func (p parts) chainLoss() (loss computed, width float64) {
	b := p.chain(pal.PAL, chainTolerance/2.0)
	return computed{number: b.loss(0)}, b.widest()
}

// hypervolumeFigure negates all values, to maximise as the paper does.
func hypervolumeFigure(e palExperiment, runs []palRun) page.Figure {
	run := slices.MaxFunc(runs[:20], func(a, b palRun) int { return len(a.answer) - len(b.answer) })
	optimistic, pessimistic := run.corners()
	coordinate := func(values [][]float64, k int) []float64 {
		return list.Map(values, func(f []float64) float64 { return -f[k] })
	}
	left, bottom := slices.Min(coordinate(run.truth, 0)), slices.Min(coordinate(run.truth, 1))
	boundary := func(label string, color page.Color, corners [][]float64) page.Series {
		s := page.Series{Label: label, Color: color}
		y := bottom
		for _, c := range slices.SortedFunc(slices.Values(corners), func(a, b []float64) int { return cmp.Compare(a[0], b[0]) }) {
			if x := -c[0]; -c[1] > y {
				s.X, s.Y, y = append(s.X, x, x), append(s.Y, y, -c[1]), -c[1]
			}
		}
		s.X, s.Y = append(s.X, left), append(s.Y, y)
		return s
	}
	front := page.Panel{Title: "the answer of one run", X: page.Axis{Label: "f₁"}, Y: page.Axis{Label: "f₂"}, Series: []page.Series{
		colored(page.Grey, points("true values", coordinate(run.truth, 0), coordinate(run.truth, 1))),
		{
			Kind: page.Boxes, Label: "rectangles", Color: page.Sky,
			Left: coordinate(pessimistic, 0), Right: coordinate(optimistic, 0), Low: coordinate(pessimistic, 1), High: coordinate(optimistic, 1),
		},
		boundary("optimistic front", page.Orange, optimistic), boundary("pessimistic front", page.Green, pessimistic),
	}}
	a, widths := e.Amplitude(), list.Map(runs, func(r palRun) float64 { return r.last.Width })
	gaps := list.Map(runs, func(r palRun) float64 { return r.gap(a) })
	printed := colored(page.Black, curve("printed bound", 0, slices.Max(widths), func(w float64) float64 { return printedLoss(e.Objectives, a, w) }))
	printed.Dashed = true
	all := page.Panel{Title: "all runs", X: page.Axis{Label: "greatest live width at the end"}, Y: page.Axis{Label: "volume between the fronts"}, Series: []page.Series{
		colored(page.Red, curve("corrected bound", 0, slices.Max(widths), func(w float64) float64 { return bounds.HypervolumeError(e.Objectives, 2*a, w) })),
		printed, colored(page.Blue, points("measured", widths, gaps)),
	}}
	return page.Figure{Name: "pal-figure-6", Panels: []page.Panel{front, all}, Caption: "PAL's Figure 6: the volume between the optimistic and the " +
		"pessimistic front of the answer, over the reference point (−a, −a), against its bound. Both objectives are maximised."}
}

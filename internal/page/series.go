package page

import (
	"iter"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// area is the part of a panel inside its axes. It draws the series itself, since
// gonum's plotters know no gaps or infinities, and draw every point.
type area struct {
	draw.Canvas
	x, y   scale
	series []Series
}

const markerRadius vg.Length = 2.6

// Plot implements [plot.Plotter].
func (a area) Plot(c draw.Canvas, _ *plot.Plot) {
	c.StrokeLines(borderLine, corners(c.Min, c.Max))
	a.Canvas = c
	a.draw()
}

func (a area) draw() {
	for _, s := range a.series {
		if s.Kind == Line || s.Kind == Step {
			a.drawBand(s) // First, so that no band hides a line.
		}
	}
	for _, s := range a.series {
		switch s.Kind {
		case Line, Step:
			a.drawLine(s)
		case Scatter:
			a.drawScatter(s)
		case Boxes:
			a.drawBoxes(s)
		case Horizontal:
			for _, y := range s.Y {
				a.stroke(s.stroke(), a.point(math.Inf(-1), y), a.point(math.Inf(1), y))
			}
		}
	}
	a.drawNotes()
}

func (a area) point(x, y float64) vg.Point {
	return rounded(vg.Point{X: a.X(a.x.position(x)), Y: a.Y(a.y.position(y))})
}

// rounded drops the digits that no eye can see, which keeps files small.
func rounded(p vg.Point) vg.Point {
	return vg.Point{X: vg.Length(math.Round(float64(p.X)*10) / 10), Y: vg.Length(math.Round(float64(p.Y)*10) / 10)}
}

func (a area) points(xs, ys []float64) []vg.Point {
	points := make([]vg.Point, min(len(xs), len(ys)))
	for i := range points {
		points[i] = a.point(xs[i], ys[i])
	}
	return points
}

func isGap(p vg.Point) bool { return math.IsNaN(float64(p.X + p.Y)) }

// bleed is the area and a hair more, so that rounding loses no point on its edge.
func (a area) bleed() *draw.Canvas {
	const hair = 0.1
	c := draw.Crop(a.Canvas, -hair, hair, -hair, hair)
	return &c
}

// stroke draws the visible part of a line, unless it has a gap.
func (a area) stroke(style draw.LineStyle, line ...vg.Point) {
	if !slices.ContainsFunc(line, isGap) {
		a.StrokeLines(style, a.bleed().ClipLinesXY(line)...)
	}
}

// corners returns the closed outline of the rectangle between two points.
func corners(a, b vg.Point) []vg.Point {
	return []vg.Point{a, {X: b.X, Y: a.Y}, b, {X: a.X, Y: b.Y}, a}
}

// stretches yields the ranges [from, to) of n indices that lie between gaps.
func stretches(n int, gap func(i int) bool) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		from := 0
		for i := range n + 1 {
			if i == n || gap(i) {
				if i > from && !yield(from, i) {
					return
				}
				from = i + 1
			}
		}
	}
}

// outline returns the corners of the line that a series draws through points.
func (s Series) outline(points []vg.Point) []vg.Point {
	points = thinLine(points)
	if s.Kind != Step {
		return points
	}
	stairs := make([]vg.Point, 0, 2*len(points))
	for i, p := range points {
		if i > 0 && p.Y != points[i-1].Y {
			stairs = append(stairs, vg.Point{X: p.X, Y: points[i-1].Y})
		} else if i > 0 && i < len(points)-1 {
			continue
		}
		stairs = append(stairs, p)
	}
	return stairs
}

func (a area) drawBand(s Series) {
	low, high := a.points(s.X, s.Low), a.points(s.X, s.High)
	for from, to := range stretches(min(len(low), len(high)), func(i int) bool { return isGap(low[i].Add(high[i])) }) {
		back := s.outline(high[from:to])
		slices.Reverse(back)
		a.FillPolygon(s.shade(), a.ClipPolygonXY(append(s.outline(low[from:to]), back...)))
	}
}

func (a area) drawLine(s Series) {
	points := a.points(s.X, s.Y)
	var marked []vg.Point
	for from, to := range stretches(len(points), func(i int) bool { return isGap(points[i]) }) {
		if to-from == 1 {
			marked = append(marked, points[from]) // It would not show as a line.
		}
		a.stroke(s.stroke(), s.outline(points[from:to])...)
	}
	if s.Markers {
		marked = spreadOut(points, a.Size().X, s.Color)
	}
	a.mark(s, marked, a.visible(marked))
}

func (a area) mark(s Series, points []vg.Point, visible []int) {
	const crowd = 150
	radius := markerRadius
	if len(visible) > crowd || s.Faint && len(visible) > 1 {
		radius *= 0.6
	}
	for _, i := range visible {
		a.FillPolygon(s.fill(), s.Color.marker(points[i], radius))
	}
}

func (a area) drawScatter(s Series) {
	points := a.points(s.X, s.Y)
	visible := a.visible(points)
	for _, i := range visible {
		if i < min(len(s.Low), len(s.High)) {
			a.drawErrorBar(s, a.point(s.X[i], s.Low[i]), a.point(s.X[i], s.High[i]), vg.Point{X: 2})
		}
		if i < min(len(s.Left), len(s.Right)) {
			a.drawErrorBar(s, a.point(s.Left[i], s.Y[i]), a.point(s.Right[i], s.Y[i]), vg.Point{Y: 2})
		}
	}
	a.mark(s, points, visible)
}

func (a area) drawErrorBar(s Series, from, to, serif vg.Point) {
	style := s.stroke()
	style.Dashes = nil
	a.stroke(style, from, to)
	a.stroke(style, from.Sub(serif), from.Add(serif))
	a.stroke(style, to.Sub(serif), to.Add(serif))
}

func (a area) drawBoxes(s Series) {
	var boxes [][]vg.Point
	n := min(len(s.Left), len(s.Right), len(s.Low), len(s.High))
	for i := 0; i < n; i += 1 + n/maxShapes {
		if from, to := a.point(s.Left[i], s.Low[i]), a.point(s.Right[i], s.High[i]); !isGap(from.Add(to)) {
			boxes = append(boxes, corners(from, to))
			a.FillPolygon(s.shade(), a.ClipPolygonXY(corners(from, to)))
		}
	}
	a.StrokeLines(draw.LineStyle{Color: s.Color.withOpacity(0.45), Width: 0.4}, a.bleed().ClipLinesXY(boxes...)...)
}

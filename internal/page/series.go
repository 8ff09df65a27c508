package page

import (
	"iter"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// area is the part of a panel inside its axes.
type area struct {
	draw.Canvas
	frame *frame
}

const markerRadius vg.Length = 2.6

func (a area) drawSeries() {
	var bars, barsDrawn int
	for _, s := range a.frame.Series {
		switch s.Kind {
		case Bars:
			bars++
		case Line, Step:
			a.drawBand(s) // First, so that no band hides a line.
		}
	}
	for _, s := range a.frame.Series {
		switch s.Kind {
		case Line, Step:
			a.drawLine(s)
		case Scatter:
			a.drawScatter(s)
		case Bars:
			a.drawBars(s, barsDrawn, bars)
			barsDrawn++
		case Boxes:
			a.drawBoxes(s)
		case Horizontal, Vertical:
			a.drawRules(s)
		}
	}
}

func (a area) point(x, y float64) vg.Point {
	return vg.Point{X: a.X(a.frame.x.position(x)), Y: a.Y(a.frame.y.position(y))}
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
	const hair = 0.01
	c := draw.Crop(a.Canvas, -hair, hair, -hair, hair)
	return &c
}

func (a area) stroke(style draw.LineStyle, lines [][]vg.Point) {
	lines = slices.DeleteFunc(lines, func(line []vg.Point) bool { return slices.ContainsFunc(line, isGap) })
	strokeAll(a.Canvas, style, a.bleed().ClipLinesXY(lines...))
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
	var polygons [][]vg.Point
	for from, to := range stretches(min(len(low), len(high)), func(i int) bool { return isGap(low[i].Add(high[i])) }) {
		back := s.outline(high[from:to])
		slices.Reverse(back)
		polygons = append(polygons, a.ClipPolygonXY(append(s.outline(low[from:to]), back...)))
	}
	fillAll(a.Canvas, s.shade(), polygons)
}

func (a area) drawLine(s Series) {
	points := a.points(s.X, s.Y)
	var lines [][]vg.Point
	var marked []vg.Point
	for from, to := range stretches(len(points), func(i int) bool { return isGap(points[i]) }) {
		if to-from == 1 {
			marked = append(marked, points[from]) // It would not show as a line.
		} else {
			lines = append(lines, s.outline(points[from:to]))
		}
	}
	if s.Markers {
		marked = spreadOut(points, a.Size().X, s.Color)
	}
	a.stroke(s.stroke(), lines)
	a.mark(s, marked)
}

func (a area) mark(s Series, points []vg.Point) {
	var shapes [][]vg.Point
	visible := a.visible(points)
	radius := markerRadius
	if len(visible) > 150 || s.Faint {
		radius *= 0.6
	}
	for _, i := range visible {
		shapes = append(shapes, s.Color.marker(points[i], radius))
	}
	fillAll(a.Canvas, s.fill(), shapes)
}

func (a area) drawScatter(s Series) {
	points := a.points(s.X, s.Y)
	visible := a.visible(points)
	a.drawErrorBars(s, s.stroke(), visible)
	a.mark(s, points)
	for _, i := range visible {
		if i >= len(s.Notes) {
			break
		}
		note := fitted(tickText, s.Notes[i], a.Size().X/2)
		align, offset := draw.XLeft, vg.Point{X: 2 * markerRadius, Y: markerRadius}
		if points[i].X+offset.X+textWidth(tickText, note) > a.Max.X {
			align, offset.X = draw.XRight, -offset.X
		}
		write(a.Canvas, tickText, align, points[i].Add(offset), note)
	}
}

func (a area) drawErrorBars(s Series, style draw.LineStyle, indices []int) {
	var lines [][]vg.Point
	add := func(from, to, serif vg.Point) {
		lines = append(lines, []vg.Point{from, to},
			[]vg.Point{from.Sub(serif), from.Add(serif)}, []vg.Point{to.Sub(serif), to.Add(serif)})
	}
	for _, i := range indices {
		if i < min(len(s.Low), len(s.High)) {
			add(a.point(s.X[i], s.Low[i]), a.point(s.X[i], s.High[i]), vg.Point{X: 2})
		}
		if i < min(len(s.Left), len(s.Right)) {
			add(a.point(s.Left[i], s.Y[i]), a.point(s.Right[i], s.Y[i]), vg.Point{Y: 2})
		}
	}
	style.Dashes = nil
	a.stroke(style, lines)
}

// spacing returns the smallest distance between neighbouring values, or 1 if there is none.
func spacing(xs []float64) float64 {
	smallest := math.Inf(1)
	for i := 1; i < len(xs); i++ {
		if d := math.Abs(xs[i] - xs[i-1]); d > 0 {
			smallest = min(smallest, d)
		}
	}
	if math.IsInf(smallest, 1) {
		return 1
	}
	return smallest
}

// drawBars draws the series as the k-th of n bars at each X.
func (a area) drawBars(s Series, k, n int) {
	width := 0.8 * spacing(s.X) / float64(n)
	if len(a.frame.X.Names) > 0 {
		width = 0.8 / float64(n)
	}
	s.X = slices.Clone(s.X[:min(len(s.X), len(s.Y))])
	var bars [][]vg.Point
	var indices []int
	for i := range s.X {
		s.X[i] += width * (float64(k) - float64(n-1)/2)
		if bar := a.box(s.X[i]-width/2, s.X[i]+width/2, 0, s.Y[i]); bar != nil {
			bars, indices = append(bars, bar), append(indices, i)
		}
	}
	fillAll(a.Canvas, s.fill(), bars)
	a.drawErrorBars(s, draw.LineStyle{Color: ink, Width: 0.7}, indices)
}

// box returns the outline of the visible part of a rectangle, or nil.
func (a area) box(left, right, low, high float64) []vg.Point {
	from, to := a.point(left, low), a.point(right, high)
	if isGap(from.Add(to)) {
		return nil
	}
	return a.bleed().ClipPolygonXY(corners(from, to))
}

func (a area) drawBoxes(s Series) {
	var boxes [][]vg.Point
	n := min(len(s.Left), len(s.Right), len(s.Low), len(s.High))
	for i := 0; i < n; i += 1 + n/maxShapes {
		if box := a.box(s.Left[i], s.Right[i], s.Low[i], s.High[i]); len(box) > 0 {
			boxes = append(boxes, append(box, box[0]))
		}
	}
	fillAll(a.Canvas, s.shade(), boxes)
	strokeAll(a.Canvas, draw.LineStyle{Color: s.Color.withOpacity(0.45), Width: 0.4}, boxes)
}

func (a area) drawRules(s Series) {
	var lines [][]vg.Point
	if s.Kind == Horizontal {
		for _, p := range a.points(s.Y, s.Y) {
			lines = append(lines, []vg.Point{{X: a.Min.X, Y: p.Y}, {X: a.Max.X, Y: p.Y}})
		}
	} else {
		for _, p := range a.points(s.X, s.X) {
			lines = append(lines, []vg.Point{{X: p.X, Y: a.Min.Y}, {X: p.X, Y: a.Max.Y}})
		}
	}
	a.stroke(s.stroke(), lines)
}

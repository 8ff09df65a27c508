package page

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// frame is a panel with its scales settled.
type frame struct {
	Panel
	x, y scale
}

const (
	tickLength vg.Length = 3
	lineHeight vg.Length = 14
	tilt                 = math.Pi / 5 // of labels that do not fit side by side
	tiltedRoom vg.Length = 80
)

func newFrame(panel Panel, width, height vg.Length) frame {
	var xs, ys [][]float64
	for _, s := range panel.Series {
		xs, ys = append(xs, s.X, s.Left, s.Right), append(ys, s.Y, s.Low, s.High)
		if s.Kind == Bars && len(s.X) > 0 {
			half := spacing(s.X) / 2
			xs, ys = append(xs, []float64{slices.Min(s.X) - half, slices.Max(s.X) + half}), append(ys, []float64{0})
		}
	}
	f := frame{
		Panel: panel,
		x:     newScale(panel.X, xs, min(max(int(width/38), 4), 10)),
		y:     newScale(panel.Y, ys, min(max(int(height/30), 5), 8)),
	}
	for i, t := range f.y.ticks {
		f.y.ticks[i].label = fitted(tickText, t.label, 0.4*width)
	}
	return f
}

// margins is the room around a panel's data.
type margins struct{ left, bottom, top, right vg.Length }

func (m margins) union(o margins) margins {
	return margins{max(m.left, o.left), max(m.bottom, o.bottom), max(m.top, o.top), max(m.right, o.right)}
}

func (f *frame) margins(width vg.Length) margins {
	m := margins{left: f.y.widestLabel() + 3*tickLength, bottom: lineHeight + 2*tickLength, top: 6, right: 12}
	if f.Title != "" {
		m.top += lineHeight
	}
	if f.Y.Label != "" {
		m.left += lineHeight
	}
	if f.X.Label != "" {
		m.bottom += lineHeight
	}
	if f.x.crowded(width - m.left - m.right) {
		m.bottom += min(f.x.widestLabel(), tiltedRoom) * vg.Length(math.Sin(tilt))
		m.left = max(m.left, min(f.x.widestLabel(), tiltedRoom)*0.6)
	}
	return m
}

func (s *scale) widestLabel() vg.Length {
	var widest vg.Length
	for _, t := range s.ticks {
		widest = max(widest, textWidth(tickText, t.label))
	}
	return widest
}

// crowded reports whether level labels would touch on an axis of this length.
func (s *scale) crowded(length vg.Length) bool {
	end := vg.Length(math.Inf(-1))
	for _, t := range s.ticks {
		if t.label == "" {
			continue
		}
		center, half := vg.Length(t.position)*length, textWidth(tickText, t.label)/2+1.5
		if center-half < end {
			return true
		}
		end = center + half
	}
	return false
}

func (f *frame) draw(tile draw.Canvas, m margins) {
	c := draw.Crop(tile, m.left, -m.right, m.bottom, -m.top)
	room := tile.Size().X - 4
	middle := c.Center()
	heading := titleText
	if room < 200 {
		heading = tickText
	}
	title := fitted(heading, f.Title, room)
	write(c, heading, draw.XCenter, vg.Point{X: min(middle.X, tile.Max.X-textWidth(heading, title)/2), Y: c.Max.Y + lineHeight*0.6}, title)
	write(c, labelText, draw.XCenter, vg.Point{X: middle.X, Y: tile.Min.Y + lineHeight*0.75}, fitted(labelText, f.X.Label, c.Size().X+2*m.right))
	upright := labelText
	upright.Rotation = math.Pi / 2
	write(c, upright, draw.XCenter, vg.Point{X: tile.Min.X + lineHeight/2, Y: middle.Y}, fitted(upright, f.Y.Label, c.Size().Y+2*m.top))

	xGrid, xMarks := f.labelX(c)
	yGrid, yMarks := f.labelY(c)
	strokeAll(c, draw.LineStyle{Color: color.Gray{232}, Width: 0.5}, append(xGrid, yGrid...))
	border := corners(c.Min, c.Max)
	strokeAll(c, draw.LineStyle{Color: color.Gray{70}, Width: 0.6}, slices.Concat(xMarks, yMarks, [][]vg.Point{border}))
	area{c, f}.drawSeries()
}

// labelX writes the tick labels and returns the grid lines and tick marks.
func (f *frame) labelX(c draw.Canvas) (grid, marks [][]vg.Point) {
	style, align := tickText, draw.XCenter
	if f.x.crowded(c.Size().X) {
		style.Rotation, align = tilt, draw.XRight
	}
	for _, t := range f.x.ticks {
		foot := vg.Point{X: c.X(t.position), Y: c.Min.Y}
		marks = append(marks, []vg.Point{foot, foot.Sub(vg.Point{Y: t.length()})})
		if t.label == "" {
			continue
		}
		if style.Rotation != 0 {
			t.label = fitted(style, t.label, tiltedRoom)
		}
		grid = append(grid, []vg.Point{foot, {X: foot.X, Y: c.Max.Y}})
		write(c, style, align, foot.Sub(vg.Point{Y: tickLength + lineHeight/2}), printable(t.label))
	}
	return grid, marks
}

// labelY is like labelX.
func (f *frame) labelY(c draw.Canvas) (grid, marks [][]vg.Point) {
	for _, t := range f.y.ticks {
		foot := vg.Point{X: c.Min.X, Y: c.Y(t.position)}
		marks = append(marks, []vg.Point{foot, foot.Sub(vg.Point{X: t.length()})})
		if t.label != "" {
			grid = append(grid, []vg.Point{foot, {X: c.Max.X, Y: foot.Y}})
			write(c, tickText, draw.XRight, foot.Sub(vg.Point{X: 2 * tickLength}), t.label)
		}
	}
	return grid, marks
}

func (t tick) length() vg.Length {
	if t.label == "" {
		return tickLength / 2
	}
	return tickLength
}

// corners returns the closed outline of the rectangle between two points.
func corners(a, b vg.Point) []vg.Point {
	return []vg.Point{a, {X: b.X, Y: a.Y}, b, {X: a.X, Y: b.Y}, a}
}

// path joins many shapes into one SVG element.
func path(shapes [][]vg.Point) vg.Path {
	var p vg.Path
	for _, shape := range shapes {
		for i, point := range shape {
			if i == 0 {
				p.Move(rounded(point))
			} else {
				p.Line(rounded(point))
			}
		}
	}
	return p
}

func strokeAll(c draw.Canvas, style draw.LineStyle, lines [][]vg.Point) {
	if p := path(lines); len(p) > 0 {
		c.SetLineStyle(style)
		c.Stroke(p)
	}
}

func fillAll(c draw.Canvas, fill color.Color, polygons [][]vg.Point) {
	if p := path(polygons); len(p) > 0 {
		c.SetColor(fill)
		c.Fill(p)
	}
}

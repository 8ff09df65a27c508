package page

import (
	"image/color"
	"math"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	tickLength vg.Length = 3
	tilt                 = math.Pi / 5 // of labels that do not fit side by side
	tiltedRoom vg.Length = 80
	narrow     vg.Length = 200 // a panel with a smaller title
)

var (
	borderLine = draw.LineStyle{Color: color.Gray{70}, Width: 0.6}
	gridLine   = draw.LineStyle{Color: color.Gray{232}, Width: 0.5}
)

// plot sets the panel up for about this size. Its axes run from 0 to 1, and the
// scales place the data there: gonum's own refuse values that are not finite or,
// on a logarithmic axis, not positive.
func (panel Panel) plot(size vg.Point) *plot.Plot {
	var xs, ys [][]float64
	for _, s := range panel.Series {
		xs, ys = append(xs, s.X, s.Left, s.Right), append(ys, s.Y, s.Low, s.High)
	}
	x := newScale(panel.X, xs, min(max(int(size.X/38), 4), 10))
	y := newScale(panel.Y, ys, min(max(int(size.Y/30), 5), 8))
	fitLabels(y.ticks, 0.4*size.X)

	p := plot.New()
	p.BackgroundColor = nil
	p.Title.Text, p.Title.TextStyle, p.Title.Padding = blank(panel.Title), titleText, tickLength
	x.setUp(&p.X)
	y.setUp(&p.Y)
	p.Add(&plotter.Grid{Vertical: gridLine, Horizontal: gridLine}, area{x: x, y: y, series: panel.Series})
	return p
}

// blank keeps a line free for a heading, if there is one.
func blank(heading string) string { return strings.Repeat(" ", min(len(heading), 1)) }

// drawHeadings writes the title and the axes' labels, centred on the inside of
// the panel. Given long ones, gonum would squeeze the data instead of cutting them,
// and it sets the titles of a row at different heights.
func (panel Panel) drawHeadings(cell, tile, inside draw.Canvas) {
	style, middle := titleText, inside.Center()
	if cell.Size().X < narrow {
		style.Font = tickText.Font
	}
	title := fitted(style, panel.Title, cell.Size().X+panelGap/2)
	half := style.Width(title)/2 - panelGap/4
	tile.FillText(style, vg.Point{X: min(max(middle.X, cell.Min.X+half), cell.Max.X-half), Y: inside.Max.Y + tickLength}, title)

	style.Font = labelText.Font
	tile.FillText(style, vg.Point{X: middle.X, Y: tile.Min.Y}, fitted(style, panel.X.Label, inside.Size().X+panelGap))
	style.Rotation = math.Pi / 2
	tile.FillText(style, vg.Point{X: tile.Min.X + style.Font.Size, Y: middle.Y}, fitted(style, panel.Y.Label, inside.Size().Y+panelGap))
}

func (s *scale) setUp(axis *plot.Axis) {
	axis.Min, axis.Max = 0, 1
	axis.Width, axis.Padding = 0, 0 // The border of the area is the line.
	axis.Label.Text, axis.Label.TextStyle, axis.Label.Padding = blank(s.Label), labelText, tickLength
	axis.Tick.Label.Font, axis.Tick.Label.Color, axis.Tick.Label.Handler = tickText.Font, ink, fonts
	axis.Tick.Marker, axis.Tick.LineStyle, axis.Tick.Length = plot.ConstantTicks(s.ticks), borderLine, tickLength
}

func fitLabels(ticks []plot.Tick, room vg.Length) {
	for i, t := range ticks {
		ticks[i].Label = fitted(tickText, t.Label, room)
	}
}

// tiltCrowded tilts the labels of each x axis that has no room for them once the plots are aligned.
func tiltCrowded(plots []*plot.Plot, size vg.Point) {
	margin := func(p *plot.Plot) vg.Length {
		return p.DataCanvas(draw.Canvas{Rectangle: vg.Rectangle{Max: size}}).Min.X
	}
	var widest vg.Length
	for _, p := range plots {
		widest = max(widest, margin(p))
	}
	length := size.X - widest - panelGap
	for _, p := range plots {
		if ticks := p.X.Tick.Marker.Ticks(0, 1); crowded(ticks, widest, length) {
			fitLabels(ticks, tiltedRoom)
			p.X.Tick.Label.Rotation, p.X.Tick.Label.XAlign = tilt, draw.XRight
			reach := tickText.Width(ticks[0].Label)*vg.Length(math.Cos(tilt)) - vg.Length(ticks[0].Value)*length
			if lacking := reach - margin(p); lacking > 0 { // gonum leaves the first label no room on the left.
				p.Y.Label.Text, p.Y.Label.Padding = " ", tickLength+lacking
			}
		}
	}
}

// crowded reports whether level labels would touch, or pass the left margin, on an axis of this length.
func crowded(ticks []plot.Tick, margin, length vg.Length) bool {
	end := -margin - panelGap/2
	for _, t := range ticks {
		if t.IsMinor() {
			continue
		}
		center, half := vg.Length(t.Value)*length, tickText.Width(t.Label)/2+1.5
		if center-half < end {
			return true
		}
		end = center + half
	}
	return false
}

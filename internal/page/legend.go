package page

import (
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// legend lists each label of a figure once, in centred rows.
type legend struct {
	rows  [][]Series
	width vg.Length
}

const (
	sampleWidth vg.Length = 20
	sampleGap   vg.Length = 5
	entryGap    vg.Length = 16
)

func newLegend(panels []Panel, width vg.Length) legend {
	l := legend{width: width}
	listed := map[string]bool{"": true}
	var room vg.Length
	for _, panel := range panels {
		for _, s := range panel.Series {
			if listed[s.Label] {
				continue
			}
			listed[s.Label] = true
			s.Label = fitted(labelText, s.Label, width-sampleWidth-sampleGap-entryGap)
			if entryWidth(s) > room {
				l.rows, room = append(l.rows, nil), width
			}
			l.rows[len(l.rows)-1] = append(l.rows[len(l.rows)-1], s)
			room -= entryWidth(s)
		}
	}
	return l
}

func entryWidth(s Series) vg.Length {
	return sampleWidth + sampleGap + textWidth(labelText, s.Label) + entryGap
}

func (l legend) height() vg.Length { return vg.Length(len(l.rows)) * lineHeight }

func (l legend) draw(c draw.Canvas) {
	for i, row := range l.rows {
		at := vg.Point{X: (l.width + entryGap) / 2, Y: l.height() - (vg.Length(i)+0.5)*lineHeight}
		for _, s := range row {
			at.X -= entryWidth(s) / 2
		}
		for _, s := range row {
			drawSample(c, s, at)
			write(c, labelText, draw.XLeft, at.Add(vg.Point{X: sampleWidth + sampleGap}), s.Label)
			at.X += entryWidth(s)
		}
	}
}

// drawSample draws a small likeness of the series, to the right of start.
func drawSample(c draw.Canvas, s Series, start vg.Point) {
	end := start.Add(vg.Point{X: sampleWidth})
	swatch := [][]vg.Point{corners(start.Sub(vg.Point{Y: 4}), end.Add(vg.Point{Y: 4}))}
	switch s.Kind {
	case Bars:
		fillAll(c, s.fill(), swatch)
	case Boxes:
		fillAll(c, s.shade(), swatch)
	case Line, Step, Horizontal, Vertical:
		if len(s.Low) > 0 {
			fillAll(c, s.shade(), swatch)
		}
		if len(s.Low) == 0 || len(s.Y) > 0 {
			strokeAll(c, s.stroke(), [][]vg.Point{{start, end}})
		}
	case Scatter:
	}
	if s.Kind == Scatter || s.Markers {
		fillAll(c, s.fill(), [][]vg.Point{s.Color.marker(start.Add(end).Scale(0.5), markerRadius)})
	}
}

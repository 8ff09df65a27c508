package page

import (
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// legend lists each label of a figure once, in rows. gonum's is a single column,
// which would hide data or take much of the figure.
type legend []legendRow

type legendRow struct {
	entries []Series
	width   vg.Length
}

const (
	sampleWidth vg.Length = 20
	sampleGap   vg.Length = 5
	entryGap    vg.Length = 16
	entryMargin           = sampleWidth + sampleGap + entryGap
	lineHeight  vg.Length = 14
)

func newLegend(panels []Panel, width vg.Length) (l legend) {
	listed := map[string]bool{"": true}
	for _, s := range allSeries(panels) {
		if listed[s.Label] {
			continue
		}
		listed[s.Label] = true
		s.Label = fitted(labelText, s.Label, width-entryMargin)
		needed := labelText.Width(s.Label) + entryMargin
		if len(l) == 0 || l[len(l)-1].width+needed > width {
			l = append(l, legendRow{})
		}
		row := &l[len(l)-1]
		row.entries, row.width = append(row.entries, s), row.width+needed
	}
	return l
}

func (l legend) height() vg.Length { return vg.Length(len(l)) * lineHeight }

// draw centres the rows at the bottom of the canvas.
func (l legend) draw(c draw.Canvas) {
	for i, row := range l {
		at := vg.Point{X: (c.Max.X + entryGap - row.width) / 2, Y: l[i+1:].height() + tickLength}
		for _, s := range row.entries {
			drawSample(draw.Canvas{Canvas: c, Rectangle: vg.Rectangle{Min: at, Max: at.Add(vg.Point{X: sampleWidth, Y: 8})}}, s)
			c.FillText(labelText, at.Add(vg.Point{X: sampleWidth + sampleGap}), s.Label)
			at.X += labelText.Width(s.Label) + entryMargin
		}
	}
}

// drawSample draws the series through three level points, of which only the middle one is in view.
func drawSample(c draw.Canvas, s Series) {
	level := func(y float64) []float64 { return []float64{y, y, y} }
	sample := Series{Kind: s.Kind, X: []float64{-1, 0.5, 2}, Color: s.Color, Dashed: s.Dashed, Faint: s.Faint, Markers: s.Markers}
	if len(s.Y) > 0 || len(s.Low) == 0 {
		sample.Y = level(0.5)
	}
	if len(s.Low) > 0 && s.Kind != Scatter {
		sample.Low, sample.High, sample.Left, sample.Right = level(0), level(1), []float64{0}, []float64{1}
	}
	area{Canvas: c, x: scale{high: 1}, y: scale{high: 1}, series: []Series{sample}}.draw()
}

package page

import (
	"cmp"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Figure is a grid of panels above one legend.
type Figure struct {
	Name    string // stem of its files
	Caption string
	Panels  []Panel
	Columns int     // 0 picks up to three
	Aspect  float64 // a panel's height over its width; 0 picks one
}

// Panel is one pair of axes. Later series are drawn on top of earlier ones.
type Panel struct {
	Title  string
	X, Y   Axis
	Series []Series
}

// Axis describes a scale. The zero value is linear and fits the data.
type Axis struct {
	Label    string
	Log      bool
	Min, Max float64   // the range shown, if Min < Max
	Names    []string  // categories at 0, 1, ..., in place of numbers
	Ticks    []float64 // the numbers to mark, in place of round ones
}

// Kind is the way in which a series is drawn.
type Kind int

// The kinds of series.
const (
	Line       Kind = iota // Low and High give a band; Y may then be nil
	Step                   // each Y holds until the next X; a band as for Line
	Scatter                // Low, High, Left and Right give error bars
	Boxes                  // rectangles from Left to Right and Low to High
	Horizontal             // a rule across the panel at each Y
)

// Series is a set of points. A NaN leaves a gap. Infinities, and values up to
// zero on a logarithmic axis, lie beyond the panel's edge. Points too close to
// be told apart are thinned out, so a series may be of any length.
type Series struct {
	Kind  Kind
	Label string // shown in the legend, once per figure
	X, Y  []float64

	Low, High   []float64 // limits in y
	Left, Right []float64 // limits in x
	Notes       []string  // text beside each point of a Scatter

	Color   Color // 0 gives each label in the figure a colour of its own
	Dashed  bool
	Faint   bool // thin and translucent, for the background
	Markers bool // mark the points of a Line or Step, or a few of them if there are many
}

const (
	figureWidth      vg.Length = 690
	singlePanelWidth vg.Length = 480
	panelGap         vg.Length = 10
)

// draw puts the figure on the canvas that open returns for its size.
func (f Figure) draw(open func(width, height vg.Length) vg.CanvasSizer) {
	panels := colored(f.Panels)
	columns, size := f.grid()
	rows := (len(panels) + columns - 1) / columns
	plots := make([]*plot.Plot, rows*columns)
	for k, panel := range panels {
		plots[k] = panel.plot(size)
	}
	tiltCrowded(plots[:len(panels)], size)
	width := vg.Length(columns) * size.X
	key := newLegend(panels, width)
	canvas := draw.New(open(width, max(vg.Length(rows)*size.Y+key.height(), 1)))
	canvas.FillPolygon(white, corners(canvas.Min, canvas.Max))
	tiles := draw.Tiles{
		Rows: rows, Cols: columns, PadX: panelGap, PadY: panelGap,
		PadLeft: panelGap / 2, PadRight: panelGap / 2, PadTop: panelGap / 2, PadBottom: panelGap/2 + key.height(),
	}
	aligned := plot.Align(slices.Collect(slices.Chunk(plots, columns)), tiles, canvas)
	for k, panel := range panels {
		i, j := k/columns, k%columns
		plots[k].Draw(aligned[i][j])
		panel.drawHeadings(tiles.At(canvas, j, i), aligned[i][j], plots[k].DataCanvas(aligned[i][j]))
	}
	key.draw(canvas)
}

// grid returns the number of columns and the size of a panel.
func (f Figure) grid() (columns int, size vg.Point) {
	switch n := len(f.Panels); {
	case f.Columns > 0:
		columns = f.Columns
	case n == 4:
		columns = 2
	default:
		columns = min(max(n, 1), 3)
	}
	width, aspect := figureWidth/vg.Length(columns), 0.85
	switch {
	case f.Columns == 1:
		aspect = 0.42
	case columns == 1:
		width, aspect = singlePanelWidth, 0.62
	case columns == 2:
		aspect = 0.72
	}
	return columns, vg.Point{X: width, Y: width * vg.Length(cmp.Or(max(f.Aspect, 0), aspect))}
}

package page

import (
	"cmp"
	"regexp"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Figure is a grid of panels above one legend.
type Figure struct {
	Name    string // stem of the SVG file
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
	Min, Max float64  // the range shown, if Min < Max
	Names    []string // categories at 0, 1, ..., in place of numbers
}

// Kind is the way in which a series is drawn.
type Kind int

// The kinds of series.
const (
	Line       Kind = iota // Low and High give a band; Y may then be nil
	Step                   // each Y holds until the next X; a band as for Line
	Scatter                // Low, High, Left and Right give error bars
	Bars                   // from zero, side by side with the panel's other bars; Low and High give error bars
	Boxes                  // rectangles from Left to Right and Low to High
	Horizontal             // a rule across the panel at each Y
	Vertical               // a rule across the panel at each X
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
)

// SVG draws the figure as a document that can stand alone or inside HTML.
func (f Figure) SVG() string {
	panels := colored(f.Panels)
	columns, width, height := f.grid()
	rows := (len(panels) + columns - 1) / columns
	key := newLegend(panels, vg.Length(columns)*width)
	top := vg.Length(rows)*height + key.height()

	svg := vgsvg.New(vg.Length(columns)*width, max(top, 1))
	canvas := draw.New(svg)
	canvas.SetColor(white)
	canvas.Fill(canvas.Path())
	frames := make([]frame, len(panels))
	var shared margins
	for i, panel := range panels {
		frames[i] = newFrame(panel, width, height)
		shared = shared.union(frames[i].margins(width))
	}
	for i, frame := range frames {
		corner := vg.Point{X: vg.Length(i%columns) * width, Y: top - vg.Length(i/columns+1)*height}
		canvas.Rectangle = vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: width, Y: height})}
		frame.draw(canvas, shared)
	}
	key.draw(canvas)

	var out strings.Builder
	_, _ = svg.WriteTo(&out) // A Builder cannot fail.
	return tidy(out.String())
}

// grid returns the number of columns and the size of a panel.
func (f Figure) grid() (columns int, width, height vg.Length) {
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
	return columns, width, width * vg.Length(cmp.Or(max(f.Aspect, 0), aspect))
}

// The canvas names one font, in full, on every piece of text. Naming a list
// once keeps files small and the text sans-serif on systems without that font.
// The patterns hold characters that are escaped in text, so only markup matches.
var fontOnce = strings.NewReplacer(
	"\n\t"+`style="font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;`, ` style="`,
	"<svg ", `<svg font-family="Liberation Sans,Helvetica,Arial,sans-serif" stroke-linejoin="round" `,
)

var powerOfTen = regexp.MustCompile(`>10\^(−?\d+)</text>`)

// tidy drops the XML prologue, which HTML forbids, and raises exponents.
func tidy(svg string) string {
	_, svg, _ = strings.Cut(svg, "-->\n")
	svg = fontOnce.Replace(svg)
	return powerOfTen.ReplaceAllString(svg, `>10<tspan dy="-3.5" font-size="75%">$1</tspan></text>`)
}

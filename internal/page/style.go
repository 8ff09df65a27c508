package page

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Color is a colour with its own marker shape, so that series stay apart in
// grey print too. The colours are those of Okabe and Ito (2008) and Tol (2021),
// which readers with a colour-vision deficiency can tell apart.
type Color int

// The colours, in the order in which they are handed out; Grey and Black never are.
const (
	Grey Color = iota - 2
	Black
	_
	Blue
	Red
	Green
	Orange
	Purple
	Sky
	Wine
	Olive
)

// Nth returns the colour of the i-th of a set of things, from 0. Past the
// eighth, colours return with other markers and dashes.
func Nth(i int) Color { return Blue + Color(i) }

var (
	white = color.Gray{255}
	ink   = color.Gray{26}
	hues  = []color.NRGBA{
		{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {230, 159, 0, 255},
		{204, 121, 167, 255}, {86, 180, 233, 255}, {136, 34, 85, 255}, {153, 153, 51, 255},
	}
	dashes = [][]vg.Length{nil, {7, 2, 1.5, 2}, {1.5, 2}}
)

func (c Color) withOpacity(opacity float64) color.NRGBA {
	rgb := color.NRGBA{R: 140, G: 140, B: 140}
	if c == Black {
		rgb = color.NRGBA{R: ink.Y, G: ink.Y, B: ink.Y}
	} else if c >= Blue {
		rgb = hues[int(c-Blue)%len(hues)]
	}
	rgb.A = uint8(255 * opacity)
	return rgb
}

// marker returns the outline of the colour's marker: a regular polygon.
func (c Color) marker(center vg.Point, radius vg.Length) []vg.Point {
	shapes := [...]struct{ corners, turn, size float64 }{
		{10, 0, 1}, {4, 0.5, 1.2}, {3, 0, 1.4}, {4, 0, 1.25}, {3, 0.5, 1.4}, {5, 0, 1.15}, {3, 0.25, 1.4},
	}
	shape := shapes[int(max(c-Blue, 0))%len(shapes)]
	if c == Black {
		shape = shapes[3]
	}
	outline := make([]vg.Point, int(shape.corners))
	for i := range outline {
		sin, cos := math.Sincos(2 * math.Pi * (float64(i) + shape.turn) / shape.corners)
		outline[i] = rounded(center.Add(vg.Point{X: vg.Length(sin), Y: vg.Length(cos)}.Scale(radius * vg.Length(shape.size))))
	}
	return outline
}

func (s Series) fill() color.Color {
	switch {
	case s.Faint && s.Kind == Scatter: // Small dots need more ink than lines.
		return s.Color.withOpacity(0.6)
	case s.Faint:
		return s.Color.withOpacity(0.35)
	}
	return s.Color.withOpacity(1)
}

func (s Series) shade() color.Color {
	if s.Faint {
		return s.Color.withOpacity(0.08)
	}
	return s.Color.withOpacity(0.18)
}

func (s Series) stroke() draw.LineStyle {
	style := draw.LineStyle{Color: s.fill(), Width: 1.4}
	if s.Faint || (s.Kind != Line && s.Kind != Step) {
		style.Width = 0.8
	}
	if s.Dashed {
		style.Dashes = []vg.Length{4, 2.5}
	} else if s.Color >= Blue {
		style.Dashes = dashes[int(s.Color-Blue)/len(hues)%len(dashes)]
	}
	return style
}

func allSeries(panels []Panel) (all []Series) {
	for _, panel := range panels {
		all = append(all, panel.Series...)
	}
	return all
}

// colored returns a copy of the panels in which every series has a colour:
// that of its label, or else the first one that the figure does not use yet.
func colored(panels []Panel) []Panel {
	byLabel, used := map[string]Color{}, map[Color]bool{}
	for _, s := range allSeries(panels) {
		used[s.Color] = true
		if s.Color != 0 && s.Label != "" {
			byLabel[s.Label] = s.Color
		}
	}
	panels = slices.Clone(panels)
	next := Blue
	for i := range panels {
		panels[i].Series = slices.Clone(panels[i].Series)
		for j, s := range panels[i].Series {
			for ; s.Color == 0 && byLabel[s.Label] == 0; next++ {
				if !used[next] {
					byLabel[s.Label] = next
				}
			}
			panels[i].Series[j].Color = cmp.Or(s.Color, byLabel[s.Label])
		}
	}
	return panels
}

package page

import (
	"math"
	"strings"
	"sync"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var (
	sans      = font.Font{Typeface: "Liberation", Variant: "Sans"}
	fonts     = lettering{text.Plain{Fonts: font.DefaultCache}}
	tickText  = text.Style{Color: ink, Font: font.From(sans, 8.5), Handler: fonts}
	labelText = text.Style{Color: ink, Font: font.From(sans, 9.5), Handler: fonts}
	titleText = text.Style{Color: ink, Font: font.From(sans, 10), Handler: fonts, XAlign: draw.XCenter}
)

// raised starts an exponent. It is a character for private use, so no user's "^" is taken for one.
const raised = "\uE000"

// An exponent is smaller than its base by a factor, and raised.
const exponentSize, exponentRise = 0.75, 3.5

// lettering is gonum's plain text with exponents.
type lettering struct{ text.Plain }

// These are kept at size 1. gonum measures a label dozens of times, which would
// nearly double the time that a figure takes.
var (
	face    = font.DefaultCache.Lookup(sans, 1)
	extents = face.Extents()
	widths  sync.Map // by line
)

// Extents implements [text.Handler].
func (lettering) Extents(f font.Font) font.Extents {
	return font.Extents{Ascent: extents.Ascent * f.Size, Descent: extents.Descent * f.Size, Height: extents.Height * f.Size}
}

// Box implements [text.Handler].
func (lettering) Box(line string, f font.Font) (width, height, depth vg.Length) {
	known, ok := widths.Load(line)
	if !ok {
		base, exponent, _ := strings.Cut(line, raised)
		known = face.Width(base) + exponentSize*face.Width(exponent)
		widths.Store(line, known)
	}
	return known.(vg.Length) * f.Size, extents.Ascent * f.Size, extents.Descent * f.Size
}

// Draw implements [text.Handler].
func (l lettering) Draw(c vg.Canvas, line string, style text.Style, at vg.Point) {
	base, exponent, isPower := strings.Cut(line, raised)
	if !isPower {
		l.Plain.Draw(c, strings.TrimRight(line, " "), style, at)
		return
	}
	// Both parts are placed from where they meet.
	joint := vg.Length(style.XAlign)*style.Width(line) + style.Width(base)
	sin, cos := math.Sincos(style.Rotation)
	at = at.Add(vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}.Scale(joint))
	style.XAlign = draw.XRight
	l.Plain.Draw(c, base, style, at)
	at.Y += exponentRise + (1-exponentSize)*vg.Length(style.YAlign)*style.Height(line)
	style.XAlign, style.Font.Size = draw.XLeft, exponentSize*style.Font.Size
	l.Plain.Draw(c, exponent, style, at)
}

// fitted returns the text as one line, cut short if it is wider than width.
func fitted(style text.Style, line string, width vg.Length) string {
	const longest = 200
	runes := []rune(printable(line))
	line = string(runes[:min(len(runes), longest)])
	for n := min(len(runes), longest) - 1; n > 0 && style.Width(line) > width; n-- {
		line = string(runes[:n]) + "…"
	}
	return line
}

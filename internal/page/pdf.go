package page

import (
	"bytes"
	"fmt"
	"image/color"
	"regexp"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/text/encoding/charmap"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgpdf"
)

var pdfDate = regexp.MustCompile(`Date \(D:\d{14}`)

// PDF draws the figure on a page of its own size, with the font embedded.
func (f Figure) PDF() (pdf []byte, err error) {
	defer func() { // The canvas panics if it has no temporary folder to prepare the font in.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("cannot draw a PDF: %v", cause)
		}
	}()
	var canvas *vgpdf.Canvas
	f.draw(func(width, height vg.Length) vg.CanvasSizer {
		canvas = vgpdf.New(width, height)
		return pdfCanvas{canvas}
	})
	var out bytes.Buffer
	_, err = canvas.WriteTo(&out)
	// Equal figures make equal files.
	return pdfDate.ReplaceAll(out.Bytes(), []byte("Date (D:20000101000000")), err
}

// pdfCanvas draws as outlines the characters that gonum's PDF font lacks,
// which are those outside Windows-1252.
type pdfCanvas struct{ *vgpdf.Canvas }

// SetColor implements [vg.Canvas]. gonum's would darken a translucent colour,
// since it takes the components as they are when premultiplied.
func (c pdfCanvas) SetColor(paint color.Color) {
	if plain, ok := paint.(color.NRGBA); ok {
		paint = color.RGBA(plain)
	}
	c.Canvas.SetColor(paint)
}

// FillString implements [vg.Canvas].
func (c pdfCanvas) FillString(face font.Face, at vg.Point, line string) {
	var encoded []byte
	var width vg.Length // of encoded
	flush := func() {
		if len(encoded) > 0 {
			c.Canvas.FillString(face, at, string(encoded))
		}
		at.X += width
		encoded, width = nil, 0
	}
	for _, r := range line {
		code, known := charmap.Windows1252.EncodeRune(r)
		if known {
			encoded = append(encoded, code)
		} else {
			flush()
			c.Fill(outline(face, r, at))
		}
		width += face.Width(string(r))
		if !known {
			flush()
		}
	}
	flush()
}

// outline is that of a box if the font lacks the character.
func outline(face font.Face, r rune, at vg.Point) (path vg.Path) {
	em := fixed.I(int(face.Face.UnitsPerEm()))
	glyph, _ := face.Face.GlyphIndex(nil, r)
	segments, _ := face.Face.LoadGlyph(nil, glyph, em, nil)
	var pen vg.Point
	for _, s := range segments {
		point := func(i int) vg.Point {
			return at.Add(vg.Point{X: vg.Length(s.Args[i].X), Y: vg.Length(-s.Args[i].Y)}.Scale(face.Font.Size / vg.Length(em)))
		}
		switch s.Op {
		case sfnt.SegmentOpMoveTo:
			pen = point(0)
			path.Move(pen)
		case sfnt.SegmentOpLineTo:
			pen = point(0)
			path.Line(pen)
		default: // A TrueType font has quadratic curves, which PDF knows only as cubic ones.
			control, end := point(0).Scale(2), point(1)
			path.CubeTo(pen.Add(control).Scale(1.0/3), end.Add(control).Scale(1.0/3), end)
			pen = end
		}
	}
	return path
}

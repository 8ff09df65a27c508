package page

import (
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// The canvas names one font, in full, on every piece of text. Naming a list
// once keeps files small and the text sans-serif on systems without that font.
// The patterns hold characters that are escaped in text, so only markup matches.
var fontOnce = strings.NewReplacer(
	"\n\t"+`style="font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;`, ` style="`,
	"<svg ", `<svg font-family="Liberation Sans,Helvetica,Arial,sans-serif" stroke-linejoin="round" `,
)

// SVG draws the figure as a document that can stand alone or inside HTML.
func (f Figure) SVG() string {
	var canvas *vgsvg.Canvas
	f.draw(func(width, height vg.Length) vg.CanvasSizer {
		canvas = vgsvg.New(width, height)
		return canvas
	})
	var out strings.Builder
	_, _ = canvas.WriteTo(&out)                     // A Builder cannot fail.
	_, svg, _ := strings.Cut(out.String(), "-->\n") // HTML forbids the XML prologue.
	return fontOnce.Replace(joinPaths(svg))
}

// joinPaths makes one element of consecutive paths in one style, which keeps files small.
func joinPaths(svg string) string {
	var out strings.Builder
	var closing string // of the element that is still open
	for line := range strings.Lines(svg) {
		path, isPath := strings.CutPrefix(line, `<path d="`)
		data, style, _ := strings.Cut(path, `"`)
		if !isPath {
			out.WriteString(closing + line)
			closing = ""
			continue
		}
		if closing != `"`+style {
			out.WriteString(closing + `<path d="`)
			closing = `"` + style
		}
		out.WriteString(data)
	}
	return out.String()
}

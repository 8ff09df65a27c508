// Package page draws figures and writes reports. A report is one HTML file
// that works offline, and each of its figures is also saved as SVG.
//
// Callers describe what to show with plain values: a [Page] holds sections of
// blocks, a [Figure] holds panels of series. Every string is shown as text,
// never read as markup, and no data is too empty, large or non-finite to draw.
package page

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Page is a report.
type Page struct {
	Title    string
	Subtitle string

	sections, figures []*view
	tables            int
}

// Add appends a titled section, unless it has no blocks.
func (p *Page) Add(title string, blocks ...Block) {
	if len(blocks) > 0 {
		p.sections = append(p.sections, Fold{title, blocks}.view(p))
	}
}

// Block is a [Text], [Note], [Code], [Table], [Figure] or [Fold].
type Block interface {
	view(*Page) *view
}

// Text is a paragraph.
type Text string

// Note is a paragraph set off from the rest, for what a reader must not miss.
type Note string

// Code is preformatted text, such as a command.
type Code string

// Fold holds blocks that stay hidden until the reader opens them.
type Fold struct {
	Title  string
	Blocks []Block
}

// figureFolder holds the SVG files, beside the page.
const figureFolder = "figures"

//go:embed page.html
var source string

// Write saves the page at path and its figures in the folder "figures" beside
// it, creating folders as needed.
func (p Page) Write(path string) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if err := p.drawFigures(filepath.Join(dir, figureFolder)); err != nil {
		return err
	}
	var html bytes.Buffer
	doc := view{Text: p.Title, Subtitle: p.Subtitle, Children: p.sections}
	if err := template.Must(template.New("page").Parse(source)).Execute(&html, doc); err != nil {
		return err
	}
	return os.WriteFile(path, html.Bytes(), 0o666)
}

// view is the page, or one of its blocks, as the template sees it.
type view struct {
	Kind           string
	Text, Subtitle string
	Number         int
	Children       []*view

	figure Figure
	File   string
	Inline template.HTML

	Header []cellView
	Rows   []rowView
}

func (t Text) view(*Page) *view { return &view{Kind: "text", Text: string(t)} }
func (n Note) view(*Page) *view { return &view{Kind: "note", Text: string(n)} }
func (c Code) view(*Page) *view { return &view{Kind: "code", Text: string(c)} }

func (f Fold) view(p *Page) *view {
	fold := &view{Kind: "fold", Text: f.Title}
	for _, block := range f.Blocks {
		fold.Children = append(fold.Children, block.view(p))
	}
	return fold
}

func (f Figure) view(p *Page) *view {
	v := &view{Kind: "figure", Text: f.Caption, Number: len(p.figures) + 1, figure: f, File: p.fileName(f.Name)}
	p.figures = append(p.figures, v)
	return v
}

var unsafeInFileName = regexp.MustCompile(`[^a-z0-9]+`)

// fileName returns an unused name that is valid on every system.
func (p *Page) fileName(name string) string {
	const longest = 80
	stem := strings.Trim(unsafeInFileName.ReplaceAllString(strings.ToLower(name), "-"), "-")
	stem = cmp.Or(stem[:min(len(stem), longest)], "figure")
	file := stem + ".svg"
	for n := 2; slices.ContainsFunc(p.figures, func(v *view) bool { return v.File == file }); n++ {
		file = fmt.Sprintf("%s-%d.svg", stem, n)
	}
	return file
}

func (p *Page) drawFigures(dir string) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, v := range p.figures {
		group.Go(func() error {
			svg := v.figure.SVG()
			v.Inline = template.HTML(svg) // The SVG canvas escapes all text.
			if err := os.MkdirAll(dir, 0o777); err != nil {
				return err
			}
			return os.WriteFile(filepath.Join(dir, v.File), []byte(svg), 0o666)
		})
	}
	return group.Wait()
}

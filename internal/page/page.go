// Package page draws figures and writes reports. A report is one HTML file
// that works offline, and each of its figures is also saved as SVG. For a paper
// there are also PDF figures, and tables as CSV and LaTeX.
//
// Callers describe what to show with plain values: a [Page] holds sections of
// blocks, a [Figure] holds panels of series. Every string is shown as text,
// never read as markup, and no data is too empty, large or non-finite to draw.
//
// gonum/plot draws the axes and grids, aligns the panels, clips, and writes SVG
// and PDF. This package chooses the ticks, places the headings and the legend,
// and turns series with gaps into shapes; each says why gonum's way does not serve.
package page

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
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
	// Paper also saves each figure as PDF, and each table that has a caption as
	// CSV and LaTeX. Set it before adding any.
	Paper bool
	// Live makes an open copy reload itself, until it finds one that is not live.
	Live bool

	sections, figures, tables []*view
}

// Add appends a titled section, unless it has no blocks.
func (p *Page) Add(title string, blocks ...Block) {
	if len(blocks) > 0 {
		section := Fold{title, blocks}.view(p)
		section.Kind = "section"
		p.sections = append(p.sections, section)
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

// These folders lie beside the page.
const figureFolder, tableFolder = "figures", "tables"

//go:embed page.html
var source string

// Write saves the page at path and its other files in the folders "figures" and
// "tables" beside it, creating folders as needed.
func (p Page) Write(path string) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if err := errors.Join(p.drawFigures(filepath.Join(dir, figureFolder)), p.saveTables(filepath.Join(dir, tableFolder))); err != nil {
		return err
	}
	var html bytes.Buffer
	doc := view{Text: p.Title, Subtitle: p.Subtitle, Children: p.sections, Script: p.script()}
	if err := template.Must(template.New("page").Parse(source)).Execute(&html, doc); err != nil {
		return err
	}
	return replace(path, html.Bytes())
}

// view is the page, or one of its blocks, as the template sees it.
type view struct {
	Kind           string
	Text, Subtitle string
	Number         int
	Children       []*view
	Script         *script

	// Stem names the files of a figure or table, of which Paper gives more.
	Stem  string
	Paper bool

	figure Figure
	Inline template.HTML

	table  Table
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
	v := &view{Kind: "figure", Text: f.Caption, Number: len(p.figures) + 1, figure: f, Stem: unusedStem(p.figures, f.Name, "figure"), Paper: p.Paper}
	p.figures = append(p.figures, v)
	return v
}

var unsafeInFileName = regexp.MustCompile(`[^a-z0-9]+`)

// unusedStem returns a name for files that is valid on every system, and that none of the others has.
func unusedStem(others []*view, name, fallback string) string {
	const longest = 80
	base := strings.Trim(unsafeInFileName.ReplaceAllString(strings.ToLower(name), "-"), "-")
	base = cmp.Or(base[:min(len(base), longest)], fallback)
	stem := base
	for n := 2; slices.ContainsFunc(others, func(v *view) bool { return v.Stem == stem }); n++ {
		stem = fmt.Sprint(base, "-", n)
	}
	return stem
}

func (p *Page) drawFigures(dir string) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, v := range p.figures {
		group.Go(func() error {
			svg := v.figure.SVG()
			v.Inline = template.HTML(svg) // The SVG canvas escapes all text.
			if err := save(dir, v.Stem+".svg", []byte(svg)); err != nil || !p.Paper {
				return err
			}
			pdf, err := v.figure.PDF()
			if err != nil {
				return err
			}
			return save(dir, v.Stem+".pdf", pdf)
		})
	}
	return group.Wait()
}

func (p *Page) saveTables(dir string) (err error) {
	for _, v := range p.tables {
		if p.Paper && err == nil {
			err = errors.Join(save(dir, v.Stem+".csv", v.table.CSV()), save(dir, v.Stem+".tex", v.table.LaTeX()))
		}
	}
	return err
}

func save(dir, name string, content []byte) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, name), content, 0o666)
}

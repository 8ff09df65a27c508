// Package page draws figures and writes reports. A report is one HTML file
// that works offline, and each of its figures is also saved as SVG.
//
// Callers describe what to show with plain values: a [Page] holds sections of
// blocks, a [Figure] holds panels of series. Every string is shown as text,
// never read as markup, and no data is too empty, large or non-finite to draw.
package page

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Page is a report.
type Page struct {
	Title    string
	Subtitle string
	Sections []Section
}

// Section is a titled part of a page. Sections without blocks are left out.
type Section struct {
	Title  string
	Blocks []Block
}

// Add appends a section.
func (p *Page) Add(title string, blocks ...Block) {
	p.Sections = append(p.Sections, Section{title, blocks})
}

// Block is a [Text], [Note], [Code], [Table], [Figure] or [Fold].
type Block interface {
	view(*layout) view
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
	doc := layout{Title: p.Title, Subtitle: p.Subtitle, taken: map[string]bool{}}
	for _, section := range p.Sections {
		if len(section.Blocks) > 0 {
			doc.Sections = append(doc.Sections, view{Text: section.Title, Children: doc.views(section.Blocks)})
		}
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if err := doc.drawFigures(filepath.Join(dir, figureFolder)); err != nil {
		return err
	}
	var html bytes.Buffer
	if err := template.Must(template.New("page").Parse(source)).Execute(&html, doc); err != nil {
		return err
	}
	return os.WriteFile(path, html.Bytes(), 0o666)
}

// layout is a page as the template sees it, with figures and tables numbered.
type layout struct {
	Title, Subtitle string
	Sections        []view

	figures []*figureView
	tables  int
	taken   map[string]bool // file names
}

// view is one block as the template sees it.
type view struct {
	Kind     string
	Text     string
	Number   int
	Children []view
	Figure   *figureView
	Table    tableView
}

type figureView struct {
	Figure
	File   string
	Inline template.HTML
}

func (l *layout) views(blocks []Block) []view {
	views := make([]view, len(blocks))
	for i, block := range blocks {
		views[i] = block.view(l)
	}
	return views
}

func (t Text) view(*layout) view { return view{Kind: "text", Text: string(t)} }
func (n Note) view(*layout) view { return view{Kind: "note", Text: string(n)} }
func (c Code) view(*layout) view { return view{Kind: "code", Text: string(c)} }

func (f Fold) view(l *layout) view {
	return view{Kind: "fold", Text: f.Title, Children: l.views(f.Blocks)}
}

func (f Figure) view(l *layout) view {
	figure := &figureView{Figure: f, File: l.fileName(f.Name)}
	l.figures = append(l.figures, figure)
	return view{Kind: "figure", Text: f.Caption, Number: len(l.figures), Figure: figure}
}

var unsafeInFileName = regexp.MustCompile(`[^a-z0-9]+`)

// fileName returns an unused name that is valid on every system.
func (l *layout) fileName(name string) string {
	const longest = 80
	stem := strings.Trim(unsafeInFileName.ReplaceAllString(strings.ToLower(name), "-"), "-")
	if stem = stem[:min(len(stem), longest)]; stem == "" {
		stem = "figure"
	}
	file := stem + ".svg"
	for n := 2; l.taken[file]; n++ {
		file = fmt.Sprintf("%s-%d.svg", stem, n)
	}
	l.taken[file] = true
	return file
}

func (l *layout) drawFigures(dir string) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, figure := range l.figures {
		group.Go(func() error {
			svg := figure.SVG()
			figure.Inline = template.HTML(svg) // The SVG canvas escapes all text.
			if err := os.MkdirAll(dir, 0o777); err != nil {
				return err
			}
			return os.WriteFile(filepath.Join(dir, figure.File), []byte(svg), 0o666)
		})
	}
	return group.Wait()
}

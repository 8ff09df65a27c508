// Package xlsx reads a table from a workbook.
package xlsx

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/sapeo-go/sapeo/problems/table"
)

// maxUnzipped bounds what a small file can expand to.
const maxUnzipped = 2 * table.MaxBytes

// workbook is an open file. Excelize gives its settings and styles, and parts the cells.
type workbook struct {
	*excelize.File
	parts      *zip.Reader
	texts      []string // that cells share
	from1904   bool     // dates count from that year
	stale      bool     // its writer asks for all formulas to be computed
	styleKinds map[int]table.Kind
}

// Read returns the sheet of the given name, or for "" the first visible one that
// is not empty, and its name. Cells give their type and stored value, not the rounded
// text that a number format shows; a formula gives its last result. A cell that is
// merged over several rows counts in each.
func Read(r io.Reader, name string, format table.Format) (*table.Sheet, string, error) {
	if err := table.CheckSize(r); err != nil {
		return nil, "", err
	}
	book, err := open(r)
	if err != nil {
		return nil, "", fmt.Errorf("not a readable xlsx workbook of up to %d MB: %w", table.MaxBytes>>20, err)
	}
	defer book.Close()
	names := book.GetSheetList()
	candidates := slices.DeleteFunc(slices.Clone(names), func(other string) bool {
		if name != "" {
			return !strings.EqualFold(strings.TrimSpace(other), strings.TrimSpace(name))
		}
		visible, err := book.GetSheetVisible(other)
		return err != nil || !visible || book.isEmpty(other)
	})
	switch {
	case len(candidates) == 0 && name != "":
		return nil, "", fmt.Errorf("no sheet %q; the workbook has %q", name, names)
	case len(candidates) == 0:
		return nil, "", table.ErrEmpty
	}
	name = candidates[0]
	sheet, err := book.readSheet(name, format)
	if err != nil {
		return nil, "", &table.OptionError{Err: fmt.Errorf("sheet %q: %w", name, err), Options: []table.Option{table.SheetOption}}
	}
	if others := candidates[1:]; len(others) > 0 {
		note := table.Note{Text: fmt.Sprintf("only the sheet %q is read, not %q", name, others), Options: []table.Option{table.SheetOption}}
		sheet.Notes = slices.Insert(sheet.Notes, 0, note)
	}
	return sheet, name, nil
}

func open(r io.Reader) (*workbook, error) {
	data, err := io.ReadAll(io.LimitReader(r, table.MaxBytes))
	if err != nil {
		return nil, err
	}
	book := &workbook{styleKinds: map[int]table.Kind{}}
	if book.parts, err = zip.NewReader(bytes.NewReader(data), int64(len(data))); err != nil {
		return nil, err
	}
	if book.File, err = excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: maxUnzipped}); err != nil {
		return nil, err
	}
	properties, err := book.GetWorkbookProps()
	calculation, calculationErr := book.GetCalcProps()
	if err := errors.Join(err, calculationErr, book.readTexts()); err != nil {
		return nil, errors.Join(err, book.Close())
	}
	book.from1904 = properties.Date1904 != nil && *properties.Date1904
	book.stale = calculation.FullCalcOnLoad != nil && *calculation.FullCalcOnLoad
	return book, nil
}

// link leads from the workbook to one of its parts.
type link struct {
	ID           string `xml:"Id,attr"`
	Type, Target string `xml:",attr"`
}

// openPart opens the first part whose link is wanted.
func (b *workbook) openPart(wanted func(link) bool) (fs.File, error) {
	text, err := fs.ReadFile(b.parts, "xl/_rels/workbook.xml.rels")
	var links struct{ Relationship []link }
	if err := cmp.Or(err, xml.Unmarshal(text, &links)); err != nil {
		return nil, err
	}
	i := slices.IndexFunc(links.Relationship, wanted)
	if i < 0 {
		return nil, fs.ErrNotExist
	}
	target, fromRoot := strings.CutPrefix(links.Relationship[i].Target, "/")
	if !fromRoot {
		target = path.Join("xl", target)
	}
	return b.parts.Open(target)
}

// readTexts reads the texts that cells share. Each is plain, or has runs in different fonts.
func (b *workbook) readTexts() error {
	part, err := b.openPart(func(to link) bool { return path.Base(to.Type) == "sharedStrings" })
	if err != nil {
		return nil // a cell that needs them will say so
	}
	defer part.Close()
	var shared struct {
		Texts []struct {
			Plain string   `xml:"t"`
			Runs  []string `xml:"r>t"`
		} `xml:"si"`
	}
	err = xml.NewDecoder(part).Decode(&shared)
	for _, text := range shared.Texts {
		b.texts = append(b.texts, text.Plain+strings.Join(text.Runs, ""))
	}
	return err
}

func (b *workbook) isEmpty(sheet string) bool {
	g, err := b.readGrid(sheet, 1)
	return err == nil && len(g.rows) == 0
}

func (b *workbook) readSheet(name string, format table.Format) (*table.Sheet, error) {
	g, err := b.readGrid(name, 2*table.MaxRows) // enough for the table to be refused
	if err != nil {
		return nil, err
	}
	return table.NewSheet(g.drain, format)
}

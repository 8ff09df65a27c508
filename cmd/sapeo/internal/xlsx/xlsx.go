// Package xlsx reads a table from a workbook.
package xlsx

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/problems/table"
)

// maxUnzipped bounds what a small file can expand to.
const maxUnzipped = 2 * table.MaxBytes

// workbook is an open file. Excelize gives the cells' text, and parts the rest.
type workbook struct {
	*excelize.File
	parts      *zip.Reader
	from1904   bool // dates count from that year
	stale      bool // its writer asks for all formulas to be computed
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
	sheet, err := table.NewSheet(book.records(name), format)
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
	if err := errors.Join(err, calculationErr); err != nil {
		return nil, errors.Join(err, book.Close())
	}
	book.from1904 = properties.Date1904 != nil && *properties.Date1904
	book.stale = calculation.FullCalcOnLoad != nil && *calculation.FullCalcOnLoad
	return book, nil
}

func (b *workbook) isEmpty(sheet string) bool {
	for record, err := range b.texts(sheet) {
		if err != nil || isFilled(record.Cells) {
			return false
		}
	}
	return true
}

func isFilled(cells []string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

// texts gives each row's cells as they are stored.
func (b *workbook) texts(sheet string) iter.Seq2[table.Record, error] {
	return func(yield func(table.Record, error) bool) {
		rows, err := b.Rows(sheet)
		if err != nil {
			yield(table.Record{}, err)
			return
		}
		defer rows.Close()
		for line := 1; rows.Next(); line++ {
			cells, err := rows.Columns(excelize.Options{RawCellValue: true})
			if !yield(table.Record{Line: line, Cells: cells}, err) {
				return
			}
		}
		if err := rows.Error(); err != nil {
			yield(table.Record{}, err)
		}
	}
}

// mergedCell is a cell that holds down to a line.
type mergedCell struct {
	text     string
	value    table.Value
	lastLine int
}

func (b *workbook) records(sheet string) iter.Seq2[table.Record, error] {
	return func(yield func(table.Record, error) bool) {
		layout, err := b.readLayout(sheet)
		if err != nil {
			yield(table.Record{}, err)
			return
		}
		merged := map[int]mergedCell{} // by column
		for record, err := range b.texts(sheet) {
			record.Values = make([]table.Value, len(record.Cells))
			for column, text := range record.Cells {
				at := position{record.Line, column}
				text, value := b.typed(text, layout.kind(at), at)
				record.Cells[column], record.Values[column] = text, value
				if lastLine, ok := layout.merges[at]; ok {
					merged[column] = mergedCell{text, value, lastLine}
				}
			}
			if isFilled(record.Cells) {
				fillMerged(&record, merged)
			}
			if !yield(record, err) {
				return
			}
		}
	}
}

func fillMerged(record *table.Record, merged map[int]mergedCell) {
	for column, cell := range merged {
		if record.Line > cell.lastLine {
			delete(merged, column)
			continue
		}
		for len(record.Cells) <= column {
			record.Cells, record.Values = append(record.Cells, ""), append(record.Values, table.Value{})
		}
		record.Cells[column], record.Values[column] = cell.text, cell.value
	}
}

// typed returns what a cell means, given its stored text.
func (b *workbook) typed(text string, kind table.Kind, at position) (string, table.Value) {
	if kind == table.Uncomputed {
		name, _ := excelize.CoordinatesToCellName(at.column+1, at.line) // it was read from one
		return "the formula in " + name, table.Value{Kind: kind}
	}
	stored, err := strconv.ParseFloat(text, 64)
	if kind == table.Text || err != nil || !number.Finite(stored) {
		return text, table.Value{}
	}
	switch kind {
	case table.Boolean:
		text = strconv.FormatBool(stored != 0)
	case table.Date:
		date, err := excelize.ExcelDateToTime(stored, b.from1904)
		if err != nil {
			return text, table.Value{Kind: table.Number, Stored: stored}
		}
		text = strings.TrimSuffix(date.Round(time.Second).Format(time.DateTime), " 00:00:00")
	}
	return text, table.Value{Kind: kind, Stored: stored}
}

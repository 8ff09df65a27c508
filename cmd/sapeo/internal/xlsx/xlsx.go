// Package xlsx reads a table from a workbook.
package xlsx

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/sapeo-go/sapeo/problems/table"
)

// maxUnzipped bounds what a small file can expand to.
const maxUnzipped = 2 * table.MaxBytes

// Read returns the sheet of the given name, or for "" the first visible one
// that is not empty, and its name. Cells give their stored values, not the
// rounded text that a number format shows; a formula gives its last result.
func Read(r io.Reader, name string, format table.Format) (*table.Sheet, string, error) {
	book, err := excelize.OpenReader(io.LimitReader(r, table.MaxBytes), excelize.Options{UnzipSizeLimit: maxUnzipped})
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
		return err != nil || !visible
	})
	if len(candidates) == 0 {
		return nil, "", fmt.Errorf("no sheet %q; the workbook has %q", name, names)
	}
	for _, candidate := range candidates {
		sheet, err := table.NewSheet(records(book, candidate), format)
		switch {
		case err == nil:
			return sheet, candidate, nil
		case !errors.Is(err, table.ErrEmpty):
			return nil, "", fmt.Errorf("sheet %q: %w", candidate, err)
		}
	}
	return nil, "", table.ErrEmpty
}

func records(book *excelize.File, sheet string) iter.Seq2[table.Record, error] {
	return func(yield func(table.Record, error) bool) {
		rows, err := book.Rows(sheet)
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

package xlsx

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/sapeo-go/sapeo/problems/table"
)

// maxCells bounds the memory for a sheet whose few cells lie far to the right.
const maxCells = 50_000_000

// A grid holds the rows of a sheet that are not empty. It is read from the sheet's
// XML, since excelize leaves out types and merges when it streams rows, and
// otherwise takes many times the memory.
type grid struct {
	rows  []table.Record
	cells int
}

// readGrid reads a sheet until it has so many rows.
func (b *workbook) readGrid(sheet string, mostRows int) (*grid, error) {
	id := b.WorkBook.Sheets.Sheet[slices.Index(b.GetSheetList(), sheet)].ID
	part, err := b.openPart(func(to link) bool { return to.ID == id })
	if err != nil {
		return nil, err
	}
	defer part.Close()
	g := new(grid)
	var line, column int // from 1; rows and cells need not be numbered
	var stored storedCell
	var inside string
	for decoder := xml.NewDecoder(part); err == nil && len(g.rows) < mostRows; {
		var token xml.Token
		token, err = decoder.RawToken()
		switch token := token.(type) {
		case xml.StartElement:
			inside = token.Name.Local
			switch inside {
			case "row":
				number, _ := strconv.Atoi(attribute(token, "r"))
				line, column = cmp.Or(number, line+1), 0
			case "c":
				stored = storedCell{name: attribute(token, "r"), kind: attribute(token, "t"), style: attribute(token, "s")}
				column++
				if stored.name != "" {
					column, _, err = excelize.CellNameToCoordinates(stored.name)
				}
			case "f":
				stored.formula = true
			case "v":
				stored.hasValue = true
			case "mergeCell":
				err = g.merge(attribute(token, "ref"))
			}
		case xml.CharData:
			if inside == "v" || inside == "t" {
				stored.text += string(token)
			}
		case xml.EndElement:
			inside = ""
			if token.Name.Local == "c" {
				c, fault := b.meaning(stored)
				err = cmp.Or(fault, g.add(line, column-1, c))
			}
		}
	}
	if errors.Is(err, io.EOF) {
		return g, nil
	}
	return g, err
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (g *grid) add(line, column int, c cell) error {
	if column < 0 {
		return fmt.Errorf("row %d is damaged: a cell ends that has not begun", line)
	}
	if strings.TrimSpace(c.text) == "" {
		return nil
	}
	if len(g.rows) == 0 || g.rows[len(g.rows)-1].Line != line {
		g.rows = append(g.rows, table.Record{Line: line})
	}
	return g.set(&g.rows[len(g.rows)-1], column, c)
}

func (g *grid) set(row *table.Record, column int, c cell) error {
	for ; len(row.Cells) <= column; g.cells++ {
		row.Cells, row.Values = append(row.Cells, ""), append(row.Values, table.Value{})
	}
	row.Cells[column], row.Values[column] = c.text, c.value
	if g.cells > maxCells {
		return fmt.Errorf("the sheet spans more than %d cells, which is the limit", maxCells)
	}
	return nil
}

// merge repeats the first cell of an area, such as A2:B5, in the rows below it.
func (g *grid) merge(area string) error {
	first, last, _ := strings.Cut(area, ":")
	column, line, firstErr := excelize.CellNameToCoordinates(first)
	_, lastLine, lastErr := excelize.CellNameToCoordinates(cmp.Or(last, first))
	err := errors.Join(firstErr, lastErr)
	top, found := slices.BinarySearchFunc(g.rows, line, func(row table.Record, line int) int { return row.Line - line })
	if !found || column > len(g.rows[top].Cells) {
		return err
	}
	for i := top + 1; err == nil && i < len(g.rows) && g.rows[i].Line <= lastLine; i++ {
		err = g.set(&g.rows[i], column-1, cell{g.rows[top].Cells[column-1], g.rows[top].Values[column-1]})
	}
	return err
}

// drain gives the rows, and lets go of each.
func (g *grid) drain(yield func(table.Record, error) bool) {
	for i := 0; i < len(g.rows) && yield(g.rows[i], nil); i++ {
		g.rows[i] = table.Record{}
	}
}

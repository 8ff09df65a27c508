package xlsx

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/sapeo-go/sapeo/problems/table"
)

// maxCells bounds the memory for a sheet whose few cells lie far to the right.
const maxCells = 50_000_000

// position is a cell's line from 1 and column from 0.
type position struct{ line, column int }

// layout holds the types and merges of a sheet's cells. Excelize leaves them out
// when it streams rows, and otherwise keeps the whole sheet in memory.
type layout struct {
	kinds  [][]table.Kind   // by line and column
	cells  int              // in kinds
	merges map[position]int // the last line of each merged cell
}

func (l *layout) kind(at position) table.Kind {
	if at.line < len(l.kinds) && at.column < len(l.kinds[at.line]) {
		return l.kinds[at.line][at.column]
	}
	return table.Text
}

func (l *layout) setKind(at position, kind table.Kind) error {
	l.kinds = grown(l.kinds, at.line+1)
	l.cells += max(0, at.column+1-len(l.kinds[at.line]))
	if l.cells > maxCells {
		return fmt.Errorf("the sheet spans more than %d cells, which is the limit", maxCells)
	}
	l.kinds[at.line] = grown(l.kinds[at.line], at.column+1)
	l.kinds[at.line][at.column] = kind
	return nil
}

func grown[T any](list []T, length int) []T {
	return append(list, make([]T, max(0, length-len(list)))...)
}

// storedCell is what a sheet's XML says of a cell.
type storedCell struct {
	kind, style       string
	value             string
	formula, hasValue bool
}

func (b *workbook) readLayout(sheet string) (*layout, error) {
	part, err := b.openSheet(sheet)
	if err != nil {
		return nil, err
	}
	defer part.Close()
	l := &layout{merges: map[position]int{}}
	var at position
	var cell storedCell
	var inside string
	for decoder := xml.NewDecoder(part); err == nil; {
		var token xml.Token
		token, err = decoder.RawToken()
		switch token := token.(type) {
		case xml.StartElement:
			switch inside = token.Name.Local; inside {
			case "row":
				line, _ := strconv.Atoi(attribute(token, "r")) // rows and cells need not be numbered
				at = position{cmp.Or(line, at.line+1), -1}
			case "c":
				cell = storedCell{kind: attribute(token, "t"), style: attribute(token, "s")}
				at, err = next(at, attribute(token, "r"))
			case "f":
				cell.formula = true
			case "v":
				cell.hasValue = true
			case "mergeCell":
				err = l.addMerge(attribute(token, "ref"))
			}
		case xml.CharData:
			if inside == "v" && cell.formula {
				cell.value = string(token)
			}
		case xml.EndElement:
			inside = ""
			if token.Name.Local == "c" && (cell.hasValue || cell.formula) {
				err = l.setKind(at, b.kindOf(cell))
			}
		}
	}
	if errors.Is(err, io.EOF) {
		return l, nil
	}
	return nil, err
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// next returns the place of the cell after at, which has the given name or none.
func next(at position, name string) (position, error) {
	column := at.column + 2
	var err error
	if name != "" {
		column, _, err = excelize.CellNameToCoordinates(name)
	}
	if err == nil && (at.line < 1 || at.line > excelize.TotalRows || column > excelize.MaxColumns) {
		err = fmt.Errorf("a cell in line %d lies outside the sheet", at.line)
	}
	return position{at.line, column - 1}, err
}

func (l *layout) addMerge(area string) error {
	first, last, _ := strings.Cut(area, ":")
	column, line, firstErr := excelize.CellNameToCoordinates(first)
	_, lastLine, lastErr := excelize.CellNameToCoordinates(cmp.Or(last, first))
	l.merges[position{line, column - 1}] = lastLine
	return errors.Join(firstErr, lastErr)
}

// openSheet follows the workbook's link to the part that holds a sheet.
func (b *workbook) openSheet(name string) (fs.File, error) {
	text, err := fs.ReadFile(b.parts, "xl/_rels/workbook.xml.rels")
	if err != nil {
		return nil, err
	}
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:",attr"`
		}
	}
	if err := xml.Unmarshal(text, &links); err != nil {
		return nil, err
	}
	for _, sheet := range b.WorkBook.Sheets.Sheet {
		for _, link := range links.Relationship {
			if sheet.Name != name || link.ID != sheet.ID {
				continue
			}
			if fromRoot, ok := strings.CutPrefix(link.Target, "/"); ok {
				return b.parts.Open(fromRoot)
			}
			return b.parts.Open(path.Join("xl", link.Target))
		}
	}
	return nil, fs.ErrNotExist
}

func (b *workbook) kindOf(cell storedCell) table.Kind {
	// A formula may give "". XlsxWriter stores 0 for every result.
	emptyText := cell.kind == "str" && cell.hasValue
	switch {
	case cell.formula && (cell.value == "" && !emptyText || cell.value == "0" && b.stale):
		return table.Uncomputed
	case cell.kind == "b":
		return table.Boolean
	case cell.kind != "" && cell.kind != "n":
		return table.Text
	}
	id, _ := strconv.Atoi(cell.style) // the default style is 0
	kind, known := b.styleKinds[id]
	if !known {
		kind = table.Number
		if style, err := b.GetStyle(id); err == nil {
			kind = formatKind(style)
		}
		b.styleKinds[id] = kind
	}
	return kind
}

// literal matches the parts of a number format that say nothing of the type: text,
// padding, colours and locales, but not elapsed time such as [h].
var literal = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*[^\]hms][^\]]*\]|general|standard|boolean`)

// formatKind tells the type of a number from its format. ECMA-376, 18.8.30, lists
// the built-in ones.
func formatKind(style *excelize.Style) table.Kind {
	code, id := "", style.NumFmt
	if style.CustomNumFmt != nil {
		code, id = literal.ReplaceAllString(strings.ToLower(*style.CustomNumFmt), ""), 0
	}
	switch {
	case id == 9, id == 10, strings.Contains(code, "%"):
		return table.Percentage
	case 14 <= id && id <= 17, id == 22, 27 <= id && id <= 31, id == 36, 50 <= id && id <= 58, strings.ContainsAny(code, "dy"):
		return table.Date
	case 18 <= id && id <= 21, 32 <= id && id <= 35, 45 <= id && id <= 47, strings.ContainsAny(code, "hms"):
		return table.Duration
	}
	return table.Number
}

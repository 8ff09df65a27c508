package xlsx

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/problems/table"
)

// storedCell is what a sheet's XML says of a cell.
type storedCell struct {
	name, kind, style, text string
	formula, hasValue       bool
}

// cell is what a storedCell means.
type cell struct {
	text  string
	value table.Value
}

func (b *workbook) meaning(c storedCell) (cell, error) {
	// A formula may give "". XlsxWriter stores 0 for every result.
	emptyText := c.kind == "str" && c.hasValue
	switch {
	case c.formula && (c.text == "" && !emptyText || c.text == "0" && b.stale):
		return cell{"the formula in " + cmp.Or(c.name, "this cell"), table.Value{Kind: table.Uncomputed}}, nil
	case c.kind == "b":
		return b.typed(c.text, table.Boolean), nil
	case c.kind == "" || c.kind == "n":
		return b.typed(c.text, b.styleKind(c.style)), nil
	case c.kind == "s" && c.text != "":
		index, err := strconv.Atoi(strings.TrimSpace(c.text))
		if err != nil || index < 0 || index >= len(b.texts) {
			return cell{}, fmt.Errorf("the cell %s refers to a text that the workbook lacks", c.name)
		}
		c.text = b.texts[index]
	}
	return cell{text: unescape(c.text)}, nil
}

// escape matches a character that XML cannot hold, such as _x000D_.
var escape = regexp.MustCompile(`_x[[:xdigit:]]{4}_`)

func unescape(text string) string {
	return escape.ReplaceAllStringFunc(text, func(code string) string {
		character, _ := strconv.ParseUint(strings.Trim(code, "_x"), 16, 16)
		return string(rune(character))
	})
}

func (b *workbook) typed(text string, kind table.Kind) cell {
	stored, err := strconv.ParseFloat(text, 64)
	if err != nil || !number.Finite(stored) {
		return cell{text: text}
	}
	switch kind {
	case table.Boolean:
		text = strconv.FormatBool(stored != 0)
	case table.Date:
		date, err := excelize.ExcelDateToTime(stored, b.from1904)
		if err != nil {
			return b.typed(text, table.Number)
		}
		text = strings.TrimSuffix(date.Round(time.Second).Format(time.DateTime), " 00:00:00")
	}
	return cell{text, table.Value{Kind: kind, Stored: stored}}
}

func (b *workbook) styleKind(style string) table.Kind {
	id, _ := strconv.Atoi(style) // the default style is 0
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

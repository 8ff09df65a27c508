package page

import (
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
)

// Table is a table for a page or a terminal. Columns of numbers are aligned to
// the right. A row whose first cell is empty belongs with the row above, and a
// page draws a rule between such groups.
type Table struct {
	Name    string // stem of its files
	Caption string
	Header  []string
	Rows    [][]string
	Strong  map[Cell]bool // shown in bold on a page
}

// Cell is a position in [Table.Rows].
type Cell struct{ Row, Column int }

// Add appends a row.
func (t *Table) Add(cells ...string) {
	t.Rows = append(t.Rows, cells)
}

// Embolden marks a cell of the row added last.
func (t *Table) Embolden(column int) {
	if t.Strong == nil {
		t.Strong = map[Cell]bool{}
	}
	t.Strong[Cell{len(t.Rows) - 1, column}] = true
}

// Print writes the header and rows, without the caption, as aligned text.
func (t Table) Print(w io.Writer) error {
	rows, numeric := t.withHeader(), t.numericColumns()
	widths := map[int]int{}
	for _, row := range rows {
		for j, cell := range row {
			widths[j] = max(widths[j], runewidth.StringWidth(printable(cell)))
		}
	}
	var out strings.Builder
	for _, row := range rows {
		cells := make([]string, len(row))
		for j, cell := range row {
			pad := runewidth.FillRight
			if numeric(j) {
				pad = runewidth.FillLeft
			}
			cells[j] = pad(printable(cell), widths[j])
		}
		out.WriteString(strings.TrimRight(strings.Join(cells, "  "), " ") + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (t Table) withHeader() [][]string {
	if len(t.Header) == 0 {
		return t.Rows
	}
	return slices.Concat([][]string{t.Header}, t.Rows)
}

// continues reports whether a row belongs with the one above.
func continues(row []string) bool { return len(row) == 0 || row[0] == "" }

var startsAsNumber = regexp.MustCompile(`^[<>≤≥≈±+−-]? ?(\.?\d|∞)`)

// numericColumns returns whether at least half of a column's filled cells start with a number.
func (t Table) numericColumns() func(column int) bool {
	lead := map[int]int{} // of numbers over words
	for _, row := range t.Rows {
		for j, cell := range row {
			if startsAsNumber.MatchString(cell) {
				lead[j]++
			} else if cell != "" && cell != Missing {
				lead[j]--
			}
		}
	}
	return func(column int) bool { return lead[column] >= 0 }
}

type rowView struct {
	StartsGroup bool
	Cells       []cellView
}

type cellView struct {
	Text   string
	Class  string // "n" for a number, "w" for words too few to wrap
	Strong bool
}

func (t Table) view(p *Page) *view {
	numeric := t.numericColumns()
	cells := func(i int, row []string) []cellView {
		views := make([]cellView, len(row))
		for j, text := range row {
			views[j] = cellView{Text: text, Strong: t.Strong[Cell{i, j}]}
			if numeric(j) {
				views[j].Class = "n"
			} else if len(text) <= 30 && j > 0 {
				views[j].Class = "w"
			}
		}
		return views
	}
	grouped := slices.ContainsFunc(t.Rows, continues)
	table := &view{Kind: "table", Text: t.Caption, Header: cells(-1, t.Header), table: t}
	for i, row := range t.Rows {
		table.Rows = append(table.Rows, rowView{grouped && i > 0 && !continues(row), cells(i, row)})
	}
	if t.Caption != "" {
		table.Number, table.Stem, table.Paper = len(p.tables)+1, unusedStem(p.tables, t.Name, "table"), p.Paper
		p.tables = append(p.tables, table)
	}
	return table
}

// Missing fills a cell that has no value.
const Missing = "–"

// Number formats x for reading: four significant digits, but whole numbers
// below ten million in full. NaN gives [Missing].
func Number(x float64) string {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return Missing
	case math.IsInf(x, 1):
		return "∞"
	case math.IsInf(x, -1):
		return "-∞"
	case size >= 1000 && size < 1e7:
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return shortExponent.Replace(strconv.FormatFloat(x, 'g', 4, 64))
}

// Percent formats a share with one decimal. NaN gives [Missing].
func Percent(share float64) string {
	if math.IsNaN(share) {
		return Missing
	}
	return strconv.FormatFloat(100*share, 'f', 1, 64) + "%"
}

var shortExponent = strings.NewReplacer("e+0", "e", "e-0", "e-", "e+", "e")

// printable replaces the characters that would steer a terminal or spoil XML.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF {
			return ' '
		}
		return r
	}, text)
}

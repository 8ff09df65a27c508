// Package table reads tables of designs as people save them, and writes CSV
// that a spreadsheet opens safely.
//
// A [Sheet] is the text of a table: column names and data rows, without the
// titles, units, empty rows and stray spaces around them. A [Table] gives the
// columns their meaning: features that describe a design, and objectives that
// are measured. Nothing ambiguous is guessed; the error names the row and column.
//
// Rows and columns are indexed from 0 in code and counted from 1 in messages.
package table

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// The largest table that is read.
const (
	MaxRows  = 2_000_000
	MaxBytes = 512 << 20
)

// headRows is how many rows are examined to find the header and the separator.
const headRows = 100

// ErrEmpty is the error for a file without a single filled cell.
var ErrEmpty = errors.New("the table is empty")

// ErrNoColumn marks a name that no column has.
var ErrNoColumn = errors.New("no column")

var (
	errTooLong  = fmt.Errorf("the table has more than %d rows, which is the limit", MaxRows)
	errTooLarge = fmt.Errorf("the table is larger than %d MB, which is the limit", MaxBytes>>20)
)

// Format says what cannot be seen in a file. The zero value expects a header.
type Format struct {
	// NoHeader means that no row holds names. Columns are then named "1", "2", …
	NoHeader bool
}

// A Record is one row of a file. Line is its position there, counted from 1.
type Record struct {
	Line  int
	Cells []string
	// Values is nil, or parallel to Cells.
	Values []Value
}

// A Sheet is the text of a table. It is safe for concurrent use.
type Sheet struct {
	// Names holds one name per column; an unnamed column has its number.
	Names []string
	// Notes names what was skipped.
	Notes []Note

	header    []string // as written; nil without a header
	separator rune
	marks     []marks // the decimal marks seen in each column

	// All cells share one string, which keeps a million rows cheap to collect.
	text       string
	ends       []uint32 // cell i is text[ends[i]:ends[i+1]]
	values     []Value  // by cell; nil for CSV
	first      []uint32 // row r has the cells first[r] up to first[r+1]
	lines      []int32
	cellCounts []int32 // of each row as written, blank cells included
}

// NewSheet collects the rows of a file that another package decodes, such as a
// workbook. It keeps no reference to a record's cells.
func NewSheet(records iter.Seq2[Record, error], format Format) (*Sheet, error) {
	return collect(records, format, 0)
}

func collect(records iter.Seq2[Record, error], format Format, textSize int) (*Sheet, error) {
	text := new(strings.Builder)
	text.Grow(textSize)
	s := &Sheet{separator: ',', ends: []uint32{0}, first: []uint32{0}}
	for record, err := range records {
		if err != nil {
			return nil, err
		}
		s.add(record, text)
		if s.Len() > MaxRows+headRows {
			return nil, errTooLong
		}
		if text.Len()+len(s.ends) > MaxBytes {
			return nil, errTooLarge
		}
	}
	s.text = text.String()
	if s.Len() == 0 {
		return nil, ErrEmpty
	}
	if err := s.splitHeader(format); err != nil {
		return nil, err
	}
	if s.Len() > MaxRows {
		return nil, errTooLong
	}
	for column := range s.Names {
		s.marks = append(s.marks, s.columnMarks(column))
	}
	return s, nil
}

// add stores a row without its trailing blank cells, unless nothing is left.
func (s *Sheet) add(record Record, text *strings.Builder) {
	cells := record.Cells
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	if len(cells) == 0 {
		return
	}
	if record.Values != nil {
		s.values = append(s.values, make([]Value, len(s.ends)-1-len(s.values))...)
		s.values = append(s.values, record.Values[:len(cells)]...)
	}
	for _, cell := range cells {
		text.WriteString(strings.TrimSpace(cell))
		s.ends = append(s.ends, uint32(text.Len()))
	}
	s.first = append(s.first, uint32(len(s.ends)-1))
	s.lines, s.cellCounts = append(s.lines, int32(record.Line)), append(s.cellCounts, int32(len(record.Cells)))
}

// Len returns the number of data rows.
func (s *Sheet) Len() int { return len(s.lines) }

func (s *Sheet) width(row int) int { return int(s.first[row+1] - s.first[row]) }

// Cell returns the text of a cell without surrounding spaces.
func (s *Sheet) Cell(row, column int) string {
	if column >= s.width(row) {
		return ""
	}
	i := int(s.first[row]) + column
	return s.text[s.ends[i]:s.ends[i+1]]
}

// Row returns the cells of a row, one per name.
func (s *Sheet) Row(row int) []string { return s.cells(row, len(s.Names)) }

func (s *Sheet) cells(row, width int) []string {
	cells := make([]string, width)
	for column := range cells {
		cells[column] = s.Cell(row, column)
	}
	return cells
}

// Line returns the position of a data row in its file, counted from 1.
func (s *Sheet) Line(row int) int { return int(s.lines[row]) }

// Errorf returns an error that names a cell's row and column.
func (s *Sheet) Errorf(row, column int, format string, args ...any) error {
	return fmt.Errorf("row %d (line %d), column %q: %w", row+1, s.Line(row), s.Names[column], fmt.Errorf(format, args...))
}

// skipped returns the note for a row that is no design.
func (s *Sheet) skipped(row int, why string) Note {
	return notef("line %d, %s, is skipped: it %s", s.Line(row), s.excerpt(row), why)
}

func (s *Sheet) excerpt(row int) string {
	filled := slices.DeleteFunc(s.cells(row, s.width(row)), func(cell string) bool { return cell == "" })
	return fmt.Sprintf("%.40q", strings.Join(filled, " "))
}

// Column finds a column by its name, in any letter case and with spaces for
// underscores, or else by its number from 1.
func (s *Sheet) Column(name string) (int, error) {
	name = strings.TrimSpace(name)
	for _, key := range []func(string) string{norm.NFC.String, nameKey} {
		matches := func(other string) bool { return other != "" && key(other) == key(name) }
		column := slices.IndexFunc(s.header, matches)
		if column < 0 {
			continue
		}
		if next := slices.IndexFunc(s.header[column+1:], matches); next >= 0 {
			return 0, fmt.Errorf("columns %d and %d are both named %q; give the number of one", column+1, column+next+2, name)
		}
		return column, nil
	}
	if number, err := strconv.Atoi(name); err == nil && number >= 1 && number <= len(s.Names) {
		return number - 1, nil
	}
	err := fmt.Errorf("%w %q; the table has %.40q", ErrNoColumn, name, s.Names[:min(len(s.Names), 40)])
	if s.values != nil {
		return 0, withOptions(err, SheetOption)
	}
	if len(s.Names) == 1 {
		return 0, fmt.Errorf("%w %q; the table has only %.80q, as cells are separated by commas, semicolons or tabs", ErrNoColumn, name, s.Names[0])
	}
	return 0, err
}

// nameKey is equal for the spellings that people take for the same name.
func nameKey(name string) string {
	words := strings.FieldsFunc(norm.NFKC.String(name), func(r rune) bool { return r == '_' || unicode.IsSpace(r) })
	return cases.Fold().String(strings.Join(words, " "))
}

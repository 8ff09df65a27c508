package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sapeo-go/sapeo/internal/list"
)

// CheckSize refuses a file of more than MaxBytes before any of it is read. Other
// readers pass, since their size is not known.
func CheckSize(r io.Reader) error {
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Size() > MaxBytes {
			return errTooLarge
		}
	}
	return nil
}

// ReadText returns up to MaxBytes of UTF-8, or of UTF-16 with a byte-order mark,
// as UTF-8.
func ReadText(r io.Reader) ([]byte, error) {
	if err := CheckSize(r); err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxBytes+1))
	if len(data) > MaxBytes {
		return nil, errTooLarge
	}
	return data, err
}

// ReadCSV reads text, as [ReadText] does, whose cells are separated by commas,
// semicolons or tabs.
func ReadCSV(r io.Reader, format Format) (*Sheet, error) {
	data, err := ReadText(r)
	if err != nil {
		return nil, err
	}
	if !bytes.Contains(data, []byte("\n")) {
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	if !utf8.Valid(data) {
		line := slices.IndexFunc(bytes.Split(data, []byte("\n")), func(line []byte) bool { return !utf8.Valid(line) })
		return nil, fmt.Errorf("line %d is not UTF-8 text; save the table as \"CSV UTF-8\"", line+1)
	}
	separator := findSeparator(data)
	sheet, err := collect(records(data, separator), format, len(data))
	if err != nil {
		return nil, err
	}
	sheet.separator = separator
	return sheet, sheet.checkCommas()
}

// checkCommas finds a row with a comma too many. A number typed as 1,25 would
// otherwise spill unnoticed into the blank cell beside it.
func (s *Sheet) checkCommas() error {
	counts := s.cellCounts[len(s.cellCounts)-s.Len():]
	head := slices.Sorted(slices.Values(counts[:min(len(counts), headRows)]))
	usual := max(head[(len(head)-1)/2], int32(len(s.Names)))
	for row, count := range counts {
		if s.separator == ',' && count > usual {
			return fmt.Errorf("row %d (line %d) has %d cells but the others have %d; quote cells that contain a comma", row+1, s.Line(row), count, usual)
		}
	}
	return nil
}

func records(data []byte, separator rune) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		reader := newCSVReader(data, separator)
		for {
			start := reader.InputOffset()
			cells, err := reader.Read()
			if errors.Is(err, io.EOF) {
				return
			}
			record := Record{Cells: cells}
			if fault, ok := errors.AsType[*csv.ParseError](err); ok {
				record = Record{Line: fault.StartLine, Cells: withInchMarks(data[start:reader.InputOffset()], separator)}
				if record.Cells == nil || !errors.Is(err, csv.ErrBareQuote) {
					yield(Record{}, fmt.Errorf("%w; separate cells by commas, semicolons or tabs, put a whole cell in quotes or none of it, and double the quotes inside it", err))
					return
				}
			} else {
				record.Line, _ = reader.FieldPos(0)
			}
			if !yield(record, nil) {
				return
			}
		}
	}
}

func newCSVReader(data []byte, separator rune) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(data))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = separator != '\t' // it would swallow blank cells
	reader.ReuseRecord = true
	return reader
}

// openQuote matches a cell that swallowed its line's end, or a quote that opens a
// cell under another separator.
var openQuote = regexp.MustCompile(`\n$|[,;\t] *"`)

// withInchMarks reads one row whose cells have quotes inside, as 1/4" has. It gives
// nil if a quote is left open. A whole file is not read so, because there an open
// quote would swallow the rows below it.
func withInchMarks(row []byte, separator rune) []string {
	reader := newCSVReader(append(slices.Clip(row), '\n'), separator)
	reader.LazyQuotes = true
	cells, err := reader.Read()
	if err != nil || slices.ContainsFunc(cells, openQuote.MatchString) {
		return nil
	}
	return cells
}

// findSeparator prefers tabs and semicolons to commas, which may be decimal:
// k cells with decimal commas split into at most k+1 pieces at the commas.
func findSeparator(data []byte) rune {
	byComma := typicalWidth(data, ',')
	for _, separator := range "\t;" {
		if width := typicalWidth(data, separator); width > 1 && width+1 >= byComma {
			return separator
		}
	}
	return ','
}

// typicalWidth returns the median number of cells in the first rows.
func typicalWidth(data []byte, separator rune) int {
	var widths []int
	for record, err := range records(data, separator) {
		if err != nil || len(widths) == headRows {
			break
		}
		widths = append(widths, len(record.Cells))
	}
	if len(widths) == 0 {
		return 0
	}
	slices.Sort(widths)
	return widths[len(widths)/2]
}

// WriteCSV writes rows separated by commas. Text that a spreadsheet would run
// as a formula gets a leading apostrophe; numbers stay numbers.
func WriteCSV(w io.Writer, rows [][]string) error { return writeCSV(w, rows, ',') }

// WriteRows writes the header and the given data rows as [WriteCSV] does, but
// with the separator of the sheet's own file.
func (s *Sheet) WriteRows(w io.Writer, rows []int) error {
	all := list.Map(rows, s.Row)
	if s.header != nil {
		all = slices.Insert(all, 0, s.header)
	}
	return writeCSV(w, all, s.separator)
}

func writeCSV(w io.Writer, rows [][]string, separator rune) error {
	writer := csv.NewWriter(w)
	writer.Comma = separator
	return writer.WriteAll(list.Map(rows, func(row []string) []string { return list.Map(row, asText) }))
}

// asText guards a cell that a spreadsheet would run as a formula.
func asText(cell string) string {
	text := strings.TrimSpace(cell)
	if text != "" && strings.ContainsRune("=+-@", rune(text[0])) && !isNumber(strings.TrimSuffix(text, "%")) {
		return "'" + cell
	}
	return cell
}

package xlsx_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sapeo-go/sapeo/cmd/sapeo/internal/xlsx"
	"github.com/sapeo-go/sapeo/problems/table"
)

func TestReadGivesStoredValuesOfTheFirstSheetWithData(t *testing.T) {
	book := excelize.NewFile()
	_, sheetErr := book.NewSheet("Trials")
	wholeNumbers, styleErr := book.NewStyle(&excelize.Style{NumFmt: 1})
	require.NoError(t, errors.Join(sheetErr, styleErr,
		book.SetCellValue("Trials", "B1", "Beam trials"),
		book.SetSheetRow("Trials", "B3", &[]any{"metal", "coated", "mass"}),
		book.SetSheetRow("Trials", "B4", &[]any{"steel", true, 1.234}),
		book.SetSheetRow("Trials", "B6", &[]any{"brass", false}),
		book.SetCellStyle("Trials", "D4", "D6", wholeNumbers)))
	saved, err := book.WriteToBuffer()
	require.NoError(t, err)

	sheet, name, err := xlsx.Read(bytes.NewReader(saved.Bytes()), "", table.Format{})
	require.NoError(t, err)
	assert.Equal(t, "Trials", name)
	assert.Equal(t, []string{"1", "metal", "coated", "mass"}, sheet.Names)
	assert.Equal(t, [][]string{{"", "steel", "true", "1.234"}, {"", "brass", "false", ""}}, [][]string{sheet.Row(0), sheet.Row(1)})
	assert.Equal(t, 6, sheet.Line(1))

	_, _, err = xlsx.Read(saved, "Results", table.Format{})
	assert.ErrorContains(t, err, `["Sheet1" "Trials"]`)
	_, _, err = xlsx.Read(strings.NewReader("a,b\n"), "", table.Format{})
	assert.ErrorContains(t, err, "not a readable xlsx")
}

// column saves values under the header "x" in a number format, beside text with a
// decimal comma.
func column(t *testing.T, format string, values ...any) *table.Sheet {
	t.Helper()
	book := excelize.NewFile()
	style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
	require.NoError(t, errors.Join(err, book.SetSheetRow("Sheet1", "A1", &[]any{"x", "size"}), book.SetSheetCol("Sheet1", "A2", &values),
		book.SetCellValue("Sheet1", "B2", "1,5 mm"), book.SetCellStyle("Sheet1", "A2", "A2", style)))
	saved, err := book.WriteToBuffer()
	require.NoError(t, err)
	sheet, _, err := xlsx.Read(saved, "", table.Format{})
	require.NoError(t, err)
	return sheet
}

func TestCellsKeepTheirTypes(t *testing.T) {
	for format, want := range map[string]table.Kind{
		`0.0`: table.Number, `General`: table.Number, `0.00E+00`: table.Number, `0 "days"`: table.Number, `0\%`: table.Number,
		`[Red]0.0;[$-407]0`: table.Number, `0.0%`: table.Percentage, `[h]:mm`: table.Duration, `mm:ss`: table.Duration,
		`dd/mm/yy`: table.Date, `[$-409]mmm\ yyyy;@`: table.Date,
	} {
		assert.Equal(t, table.Value{Kind: want, Stored: 45413.5}, column(t, format, 45413.5).Value(0, 0), format)
	}
	assert.Equal(t, "2024-05-01 12:00:00", column(t, "d-mmm", 45413.5).Cell(0, 0))

	numbers, err := column(t, "0", 9.125, 2.375).Numbers(0)
	require.NoError(t, err)
	assert.Equal(t, []float64{9.125, 2.375}, numbers)
	numbers, err = column(t, "0%", 0.91, 0.85).Numbers(0)
	require.NoError(t, err)
	assert.Equal(t, []float64{0.91, 0.85}, numbers)

	_, err = column(t, "d-mmm", 45413, 2.5).Numbers(0)
	assert.ErrorContains(t, err, `"2024-05-01" is a date`)
	for _, other := range []any{85, "85%"} {
		_, err = column(t, "0%", 0.91, other).Numbers(0)
		assert.ErrorContains(t, err, "another unit")
	}
}

func TestOtherSheetsAreNoted(t *testing.T) {
	book := excelize.NewFile()
	for _, name := range []string{"May", "June", "Lists"} {
		_, err := book.NewSheet(name)
		require.NoError(t, errors.Join(err, book.SetSheetCol(name, "A1", &[]any{"x", 1})))
	}
	require.NoError(t, book.SetSheetVisible("Lists", false))
	saved, err := book.WriteToBuffer()
	require.NoError(t, err)
	for name, want := range map[string]string{"": `[only the sheet "May" is read, not ["June"]]`, "june": "[]"} {
		sheet, _, err := xlsx.Read(bytes.NewReader(saved.Bytes()), name, table.Format{})
		require.NoError(t, err)
		assert.Equal(t, want, fmt.Sprint(sheet.Notes))
	}
}

func TestTextsAreWholeWhetherSharedOrInline(t *testing.T) {
	runs := []excelize.RichTextRun{{Text: "CO"}, {Text: "2", Font: &excelize.Font{VertAlign: "subscript"}}}
	shared, inline := excelize.NewFile(), excelize.NewFile()
	stream, err := inline.NewStreamWriter("Sheet1")
	require.NoError(t, err)
	require.NoError(t, errors.Join(stream.SetRow("A1", []any{runs, "a & b_x0021_"}), stream.Flush(),
		shared.SetCellRichText("Sheet1", "A1", runs), shared.SetCellStr("Sheet1", "B1", "a & b_x0021_")))
	for _, book := range []*excelize.File{shared, inline} {
		saved, err := book.WriteToBuffer()
		require.NoError(t, err)
		reopened, err := excelize.OpenReader(bytes.NewReader(saved.Bytes()))
		require.NoError(t, err)
		want, err := reopened.GetRows("Sheet1")
		require.NoError(t, err)
		sheet, _, err := xlsx.Read(saved, "", table.Format{NoHeader: true})
		require.NoError(t, err)
		assert.Equal(t, want[0], sheet.Row(0))
		assert.Equal(t, "CO2", sheet.Cell(0, 0))
	}
}

package xlsx_test

import (
	"bytes"
	"errors"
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

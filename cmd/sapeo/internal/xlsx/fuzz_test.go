package xlsx_test

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sapeo-go/sapeo/cmd/sapeo/internal/xlsx"
	"github.com/sapeo-go/sapeo/problems/table"
)

// The sheet's XML is varied, since a changed archive would only fail its checksum.
func FuzzRead(f *testing.F) {
	const sheetFile = "xl/worksheets/sheet1.xml"
	book := excelize.NewFile()
	require.NoError(f, book.SetSheetRow("Sheet1", "A1", &[]string{"dose", "when", "yield"}))
	_, err := book.NewStyle(&excelize.Style{NumFmt: 14})
	require.NoError(f, err)
	saved, err := book.WriteToBuffer()
	require.NoError(f, err)
	parts, err := zip.NewReader(bytes.NewReader(saved.Bytes()), int64(saved.Len()))
	require.NoError(f, err)
	written, err := fs.ReadFile(parts, sheetFile)
	require.NoError(f, err)
	f.Add(written)
	f.Add([]byte(`<worksheet><sheetData><row r="1"><c r="A1" t="s"><v>0</v></c><c t="inlineStr"><is><t>b</t></is></c></row>` +
		`<row><c s="1"><v>45000.5</v></c><c t="b"><v>1</v></c></row><row r="4"><c t="e"><v>#N/A</v></c><c r="B4"><f>A2</f><v>3</v></c></row>` +
		`</sheetData><mergeCells><mergeCell ref="A2:A3"/></mergeCells></worksheet>`))
	f.Add([]byte(`<worksheet><sheetData><row><v>1</v></c></row></sheetData></worksheet>`))
	f.Fuzz(func(t *testing.T, xml []byte) {
		var file bytes.Buffer
		archive := zip.NewWriter(&file)
		for _, part := range parts.File {
			if part.Name != sheetFile {
				require.NoError(t, archive.Copy(part))
			}
		}
		w, err := archive.CreateHeader(&zip.FileHeader{Name: sheetFile})
		require.NoError(t, err)
		_, err = io.Copy(w, bytes.NewReader(xml))
		require.NoError(t, err)
		require.NoError(t, archive.Close())
		sheet, _, err := xlsx.Read(&file, "", table.Format{})
		if err != nil {
			return
		}
		require.NotEmpty(t, sheet.Names)
		_, _ = table.New(sheet, table.Roles{Minimize: sheet.Names[:1]})
	})
}

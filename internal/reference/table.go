package reference

import (
	"compress/gzip"
	"encoding/csv"
	"io"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Row is one line of a reference table.
type Row struct {
	tb    testing.TB
	cells map[string]string
}

// Table reads a CSV file with a header, gzipped if its name says so, or skips
// the test if it is absent.
func Table(tb testing.TB, elem ...string) []Row {
	tb.Helper()
	file, err := os.Open(Path(tb, elem...))
	require.NoError(tb, err)
	defer file.Close()
	var text io.Reader = file
	if strings.HasSuffix(file.Name(), ".gz") {
		text, err = gzip.NewReader(file)
		require.NoError(tb, err)
	}
	records, err := csv.NewReader(text).ReadAll()
	require.NoError(tb, err)
	rows := make([]Row, len(records)-1)
	for i := range rows {
		rows[i] = Row{tb, map[string]string{}}
		for j, column := range records[0] {
			rows[i].cells[column] = records[i+1][j]
		}
	}
	return rows
}

// Text returns a cell as written.
func (r Row) Text(column string) string { return r.cells[column] }

// Floats returns the numbers in the cells of these columns, where spaces
// separate those within a cell.
func (r Row) Floats(columns ...string) []float64 {
	var values []float64
	for _, column := range columns {
		for field := range strings.FieldsSeq(r.cells[column]) {
			value, err := strconv.ParseFloat(field, 64)
			require.NoError(r.tb, err)
			values = append(values, value)
		}
	}
	return values
}

// Float returns the number in a cell.
func (r Row) Float(column string) float64 { return r.Floats(column)[0] }

// Int returns the integer in a cell.
func (r Row) Int(column string) int { return int(r.Float(column)) }

package xlsx_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sapeo-go/sapeo/cmd/sapeo/internal/xlsx"
	"github.com/sapeo-go/sapeo/problems/table"
)

func BenchmarkRead(b *testing.B) {
	for _, rows := range []int{1e4, 1e5} {
		book, rng := excelize.NewFile(), rand.New(rand.NewPCG(1, 1))
		sheet, err := book.NewStreamWriter("Sheet1")
		require.NoError(b, err)
		for row := range rows {
			require.NoError(b, sheet.SetRow(fmt.Sprint("A", row+1), []any{rng.IntN(9), rng.IntN(9), rng.IntN(9), rng.Float64(), rng.Float64()}))
		}
		require.NoError(b, sheet.Flush())
		file, err := book.WriteToBuffer()
		require.NoError(b, err)
		require.NoError(b, book.Close())
		b.Run(fmt.Sprint("rows=", rows), func(b *testing.B) {
			for b.Loop() {
				_, _, err := xlsx.Read(bytes.NewReader(file.Bytes()), "", table.Format{NoHeader: true})
				require.NoError(b, err)
			}
		})
	}
}

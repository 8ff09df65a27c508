package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzParseRanges(f *testing.F) {
	f.Add("1-5, 8")
	f.Add("9999999999-3")
	f.Fuzz(func(t *testing.T, text string) {
		numbers, err := parseRanges(strings.Split(text, ","), 1, 24)
		if err == nil {
			again, err := parseRanges(decimals(numbers), 1, 24)
			require.NoError(t, err)
			require.Equal(t, numbers, again)
		}
	})
}

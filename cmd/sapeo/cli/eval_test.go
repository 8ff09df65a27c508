package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzParsePoint(f *testing.F) {
	f.Add("0.5 -1 2e-3")
	f.Add(`{"a": 1, "b": {"c": 1e999}}`)
	f.Fuzz(func(t *testing.T, line string) {
		if x, err := parsePoint(line); err == nil && !strings.Contains(line, "{") {
			require.Len(t, x, len(strings.Fields(line)))
		}
	})
}

func TestLinesEndingInCarriageReturnsAreNotOnePoint(t *testing.T) {
	_, err := parsePoint("1 2\r3 4\r")
	require.ErrorContains(t, err, "carriage return")
}

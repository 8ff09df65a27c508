package study

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/archive/journal"
)

// FuzzHistory edits a journal as a person or a merge might: its text is changed, and
// its lines are dropped, repeated and reordered.
func FuzzHistory(f *testing.F) {
	text, err := os.ReadFile("testdata/format1/beam.journal.jsonl")
	require.NoError(f, err)
	f.Add(string(text), []byte{0, 1, 2, 3, 4, 5, 6, 7, 8})
	f.Add(string(text), []byte{0, 1, 3, 3, 2, 2, 5})
	d, err := Load("testdata/format1/beam.toml")
	require.NoError(f, err)
	d.Path = f.TempDir() + "/beam.toml"
	f.Fuzz(func(t *testing.T, text string, order []byte) {
		lines, edited := strings.SplitAfter(text, "\n"), []byte(nil)
		for _, i := range order[:min(len(order), 40)] {
			edited = append(edited, lines[int(i)%len(lines)]...)
		}
		require.NoError(t, os.WriteFile(d.JournalPath(), edited, 0o600))
		h, err := Read(d)
		if err != nil {
			require.ErrorAs(t, err, new(InputError))
			return
		}
		require.NoError(t, h.WriteCSV(io.Discard))
		for _, e := range h.Best() {
			require.True(t, h.Feasible(e))
		}
		// Whether or not it can be replayed, a history serves as a warm start.
		for range 2 {
			optimizer, _, err := h.domain.optimizer()
			require.NoError(t, err)
			_, err = h.newSearch(optimizer).follow(h)
			require.NoError(t, err)
			h.apply(journal.Record{Kind: journal.Restart})
		}
	})
}

package journal

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func result(id int) Record {
	return Record{
		Kind: Result, ID: id,
		Variables: map[string]json.RawMessage{"x": []byte("0.1"), "material": []byte(`"a\nb"`)},
		Outputs:   map[string]float64{"f": math.Nextafter(float64(id), 0)},
	}
}

func written(t testing.TB, records ...Record) (path string, data []byte) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "journal.jsonl")
	w, _, err := Open(path)
	require.NoError(t, err)
	require.NoError(t, w.Append(records...))
	require.NoError(t, w.Close())
	data, err = os.ReadFile(path)
	require.NoError(t, err)
	return path, data
}

func TestEveryCutKeepsTheWholeRecords(t *testing.T) {
	records := []Record{result(1), result(2)}
	path, data := written(t, records...)
	for cut := range data {
		require.NoError(t, os.WriteFile(path, data[:cut], 0o600))
		// A record that lacks only its newline is whole.
		whole := max(bytes.Count(data[:cut+1], []byte("\n"))-1, 0)

		w, kept, err := Open(path)
		require.NoError(t, err, "cut at %d", cut)
		require.Len(t, kept, whole, "cut at %d", cut)
		require.NoError(t, w.Append(records[whole:]...))
		require.NoError(t, w.Close())

		got, err := Read(path)
		require.NoError(t, err)
		require.Equal(t, records, got, "cut at %d", cut)
	}
}

func TestUnreadableJournalsAreLeftAlone(t *testing.T) {
	path, data := written(t, result(1), result(2))
	for message, content := range map[string][]byte{
		"line 2 is damaged":   bytes.Replace(data, []byte(`"id":1`), []byte(`"id"1`), 1),
		"has format 3":        bytes.Replace(data, []byte(":1}"), []byte(":3}"), 1),
		"not a sapeo journal": []byte("notes"),
	} {
		require.NoError(t, os.WriteFile(path, content, 0o600))
		_, _, err := Open(path)
		require.ErrorContains(t, err, message)
		after, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, content, after)
	}
}

func TestSecondClaimIsRefusedButReadersAreNot(t *testing.T) {
	path, _ := written(t, result(1))
	assert.False(t, Busy(path))
	w, _, err := Open(path)
	require.NoError(t, err)

	_, _, err = Open(path)
	require.ErrorIs(t, err, ErrLocked)
	assert.True(t, Busy(path))
	records, err := Read(path)
	require.NoError(t, err)
	assert.Len(t, records, 1)

	require.NoError(t, w.Close())
	assert.False(t, Busy(path))
}

// fullDisk takes half of each write.
type fullDisk struct{ file }

func (d fullDisk) WriteAt(p []byte, offset int64) (int, error) {
	n, _ := d.file.WriteAt(p[:len(p)/2], offset)
	return n, syscall.ENOSPC
}

func TestFullDiskLeavesWholeRecords(t *testing.T) {
	path, before := written(t, result(1))
	w, _, err := Open(path)
	require.NoError(t, err)
	require.ErrorIs(t, w.Turn(func([]Record) error {
		w.file = fullDisk{w.file}
		return w.Append(result(2), result(3), result(4))
	}), syscall.ENOSPC)
	require.ErrorIs(t, w.Append(result(5)), syscall.ENOSPC, "a gap in the record would go unnoticed")
	require.NoError(t, w.Close())

	after, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, before, after)
}

func FuzzParse(f *testing.F) {
	_, data := written(f, result(1), Record{Kind: Stop, Reason: "budget"})
	f.Add(data)
	f.Add(data[:len(data)-9])
	f.Fuzz(func(t *testing.T, data []byte) {
		found, err := parse(data)
		if err != nil {
			return
		}
		again, err := parse(data[:found.size])
		require.NoError(t, err)
		assert.Equal(t, found, again)
	})
}

package journal

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func TestWritersTakeTurns(t *testing.T) {
	path, _ := written(t)
	const writers, each = 8, 5
	var group errgroup.Group
	for range writers {
		group.Go(func() error {
			w, count := NewWriter(path, Options{}), 0
			for range each {
				if err := w.Turn(func(news []Record) error {
					count += len(news) + 1
					return w.Append(result(count))
				}); err != nil {
					return err
				}
			}
			return w.Close()
		})
	}
	require.NoError(t, group.Wait())
	records, err := Read(path)
	require.NoError(t, err)
	require.Len(t, records, writers*each)
	for i, record := range records {
		assert.Equal(t, result(i+1), record)
	}
}

func TestPatienceEndsButNoLockDoesNotWait(t *testing.T) {
	path, _ := written(t)
	require.NoError(t, NewWriter(path, Options{}).Turn(func([]Record) error {
		assert.ErrorIs(t, NewWriter(path, Options{Patience: time.Millisecond}).Append(result(1)), ErrLocked)
		return NewWriter(path, Options{NoLock: true}).Append(result(1))
	}))
}

func TestMissingLocksAreNamed(t *testing.T) {
	w := NewWriter("journal", Options{})
	for _, errno := range []error{syscall.ENOSYS, syscall.EOPNOTSUPP, syscall.ENOLCK} {
		assert.ErrorIs(t, w.explain(&fs.PathError{Op: "flock", Err: errno}), ErrNoLocks)
	}
	assert.NotErrorIs(t, w.explain(syscall.EACCES), ErrNoLocks)
}

// On SMB, a lock forbids input and output through every other descriptor of its file.
func TestTheJournalItselfIsNeverLocked(t *testing.T) {
	path, _ := written(t)
	w, _, err := Open(path)
	require.NoError(t, err)
	defer w.Close()
	require.NoError(t, w.Turn(func([]Record) error {
		probe := flock.New(path)
		defer probe.Close()
		free, err := probe.TryLock()
		assert.True(t, free)
		return err
	}))
}

func replace(t *testing.T, path string, data []byte) {
	t.Helper()
	require.NoError(t, os.WriteFile(path+".new", data, 0o600))
	require.NoError(t, os.Rename(path+".new", path))
}

func withGrace(t *testing.T, duration time.Duration) {
	before := grace
	grace = duration
	t.Cleanup(func() { grace = before })
}

func TestStashedJournalIsAwaited(t *testing.T) {
	withGrace(t, time.Hour)
	path, earlier := written(t, result(1))
	w := NewWriter(path, Options{})
	require.NoError(t, w.Append(result(2)))
	stashed, _ := os.ReadFile(path)
	replace(t, path, earlier)
	var appending errgroup.Group
	appending.Go(func() error { return w.Append(result(3)) })
	time.Sleep(50 * time.Millisecond)
	untouched, _ := os.ReadFile(path)
	assert.Equal(t, earlier, untouched)

	replace(t, path, stashed)
	require.NoError(t, appending.Wait())
	records, err := Read(path)
	require.NoError(t, err)
	assert.Len(t, records, 3)
}

func TestReplacedJournalLosesNothing(t *testing.T) {
	withGrace(t, 0)
	want := []Record{result(1), {Kind: Retract, ID: 1}, result(2), result(3)}
	for name, disturb := range map[string]func(path string, earlier, now []byte){
		"a copy":          func(path string, _, now []byte) { replace(t, path, now) },
		"an earlier copy": func(path string, earlier, _ []byte) { replace(t, path, earlier) },
		"a torn copy":     func(path string, _, now []byte) { replace(t, path, now[:len(now)-9]) },
		"other line ends": func(path string, earlier, _ []byte) {
			replace(t, path, bytes.ReplaceAll(earlier, []byte("\n"), []byte("\r\n")))
		},
		"overwritten": func(path string, earlier, _ []byte) { require.NoError(t, os.WriteFile(path, earlier, 0o600)) },
		"deleted":     func(path string, _, _ []byte) { require.NoError(t, os.Remove(path)) },
	} {
		for _, when := range []string{"between turns", "in a turn", "before Close"} {
			if when == "in a turn" && runtime.GOOS == "windows" {
				continue // an open file cannot be replaced
			}
			t.Run(name+" "+when, func(t *testing.T) {
				path, earlier := written(t, want[0])
				w := NewWriter(path, Options{})
				require.NoError(t, w.Append(want[1:3]...))
				disturbIf := func(moment string) {
					if now, _ := os.ReadFile(path); moment == when {
						disturb(path, earlier, now)
					}
				}
				disturbIf("between turns")
				require.NoError(t, w.Turn(func([]Record) error {
					disturbIf("in a turn")
					return w.Append(want[3])
				}))
				got, err := Read(path)
				require.NoError(t, err)
				require.Equal(t, want, got, "once Append has returned")

				disturbIf("before Close")
				require.NoError(t, w.Close())
				got, err = Read(path)
				require.NoError(t, err)
				assert.Equal(t, want, got)
				data, _ := os.ReadFile(path)
				assert.True(t, bytes.HasPrefix(data, header(2)))
			})
		}
	}
}

func TestAnotherHistoryIsLeftAloneAndOursIsRescued(t *testing.T) {
	withGrace(t, 0)
	_, other := written(t, result(7))
	for _, intruder := range [][]byte{other, []byte("<<<<<<< Updated upstream\n")} {
		path, _ := written(t, result(1))
		w := NewWriter(path, Options{})
		require.NoError(t, w.Append(result(2)))
		replace(t, path, intruder)
		err := w.Append(result(3))
		require.ErrorIs(t, err, ErrReplaced)
		require.NoError(t, w.Close())

		rescued, _ := filepath.Glob(path + ".rescued*")
		require.Len(t, rescued, 1)
		assert.ErrorContains(t, err, rescued[0])
		records, err := Read(rescued[0])
		require.NoError(t, err)
		assert.Equal(t, []Record{result(1), result(2)}, records)
		data, _ := os.ReadFile(path)
		assert.Equal(t, intruder, data)
	}
}

func TestFormatRisesWithTheFirstRetraction(t *testing.T) {
	path, data := written(t, result(1))
	assert.True(t, bytes.HasPrefix(data, []byte("{\"sapeo_journal\":1}\n")))
	replace(t, path, bytes.Replace(data, []byte(":1}"), []byte(": 1 }"), 1))
	require.NoError(t, NewWriter(path, Options{}).Append(Record{Kind: Retract, ID: 1}))
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	first, _, _ := bytes.Cut(data, []byte("\n"))
	assert.JSONEq(t, `{"sapeo_journal": 2}`, string(first))
	records, err := Read(path)
	require.NoError(t, err)
	assert.Len(t, records, 2)
}

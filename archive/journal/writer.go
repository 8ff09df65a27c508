package journal

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

// ErrLocked means that another writer has the journal open.
var ErrLocked = errors.New("another process is writing this journal")

// Writer appends to a journal. It is not safe for concurrent use.
type Writer struct {
	file file
	lock *flock.Flock
	size int64 // of the whole records
	err  error // set once the file may differ from what the caller believes
}

// file is the part of *os.File that a Writer needs.
type file interface {
	io.WriterAt
	io.Closer
	Truncate(size int64) error
	Sync() error
}

// Open locks the journal at path, creating it if need be, and returns its records.
// It cuts off a torn last line. While another writer has it open, the error is
// ErrLocked. The lock ends with Close or with the process.
func Open(path string) (*Writer, []Record, error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, nil, err
	}
	w := &Writer{file: f, lock: flock.New(lockPath(path))}
	var records []Record
	if err = w.acquire(); err == nil {
		records, err = w.recover(f)
	}
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("%s: %w", path, err), w.Close())
	}
	return w, records, nil
}

// Busy reports whether a writer has the journal at path open.
func Busy(path string) bool {
	lock := flock.New(lockPath(path), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	return errors.Join(err, lock.Close()) == nil && !free
}

// lockPath is the journal itself, except where a lock would keep readers out.
func lockPath(path string) string {
	if runtime.GOOS == "windows" {
		return path + ".lock"
	}
	return path
}

func (w *Writer) acquire() error {
	// Busy holds the lock for an instant, which must not turn a writer away.
	const patience, interval = 200 * time.Millisecond, 10 * time.Millisecond
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_, err := w.lock.TryLockContext(ctx, interval)
	if errors.Is(err, context.DeadlineExceeded) {
		return ErrLocked
	}
	return err
}

// recover reads the records and leaves the file ready for the next one.
func (w *Writer) recover(f *os.File) ([]Record, error) {
	data, err := io.ReadAll(f)
	if err != nil {
		return nil, err
	}
	records, size, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	w.size = int64(size)
	if size < len(data) {
		if err := f.Truncate(w.size); err != nil {
			return nil, err
		}
	}
	switch {
	case size == 0:
		syncFolder(filepath.Dir(f.Name()))
		return nil, w.write(header, true)
	case data[size-1] != '\n':
		return records, w.write([]byte("\n"), true)
	}
	return records, nil
}

// syncFolder makes a new file's name durable on the systems that allow it.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}

// Append adds records and, if any is a result, syncs them to the disk. Other
// records survive a kill at once, and a power cut after the next sync.
//
// If Append fails, it takes back what it wrote and the Writer refuses all further
// records. Opening the journal again continues from the last whole one.
func (w *Writer) Append(records ...Record) error {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	durable := false
	for _, record := range records {
		if err := encoder.Encode(record); err != nil {
			return err
		}
		durable = durable || record.Kind == Result
	}
	return w.write(lines.Bytes(), durable)
}

// Sync makes every record so far survive a power cut.
func (w *Writer) Sync() error { return w.write(nil, true) }

func (w *Writer) write(lines []byte, durable bool) error {
	if w.err != nil {
		return w.err
	}
	_, err := w.file.WriteAt(lines, w.size)
	if err == nil && durable {
		err = w.file.Sync()
	}
	if err != nil {
		w.err = errors.Join(fmt.Errorf("cannot write the journal: %w", err), w.file.Truncate(w.size))
		return w.err
	}
	w.size += int64(len(lines))
	return nil
}

// Close releases the journal to other writers.
func (w *Writer) Close() error {
	return errors.Join(w.file.Close(), w.lock.Close())
}

package journal

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// ErrReplaced means that the journal's file now holds another history than the one
// that a Writer knew. The error names the file in which the known one was saved.
var ErrReplaced = errors.New("the journal was edited or replaced while in use")

// unchanged reports whether the path leads to the file as this writer left it.
func (w *Writer) unchanged() bool {
	now, err := os.Stat(w.path)
	return err == nil && os.SameFile(now, w.seen) && now.Size() == w.size
}

// catchUp opens the file that the path now leads to, and leaves it ready for the
// next record.
func (w *Writer) catchUp() error {
	// The file may be replaced again meanwhile. The attempts are limited because
	// some file systems give a file no lasting identity.
	const attempts = 3
	for range attempts {
		if err := w.closeFile(); err != nil {
			return err
		}
		w.awaitReturn()
		f, err := os.OpenFile(w.path, os.O_RDWR|os.O_CREATE, 0o666)
		if err != nil {
			return err
		}
		w.file = f
		opened, err := f.Stat()
		if err != nil || os.SameFile(opened, w.seen) && opened.Size() == w.size {
			return err
		}
		w.seen = opened
		if err := w.reconcile(f); err != nil || w.unchanged() {
			return err
		}
	}
	return nil
}

// grace is how long a journal that has shrunk or gone is left alone. "git stash pop"
// brings it back within moments, but refuses once we have written to the file.
var grace = 2 * time.Second

func (w *Writer) awaitReturn() {
	const interval = 20 * time.Millisecond
	for began := time.Now(); len(w.lines) > 0 && time.Since(began) < grace; time.Sleep(interval) {
		if now, err := os.Stat(w.path); err == nil && now.Size() >= w.size {
			return
		}
	}
}

// reconcile reads a file that has changed. It takes in the records of others, cuts
// off a torn last line, and appends the records that an earlier copy lacks.
func (w *Writer) reconcile(f *os.File) error {
	data, err := io.ReadAll(f)
	if err != nil {
		return err
	}
	found, err := parse(data)
	if err != nil && len(w.lines) == 0 {
		return fmt.Errorf("%s: %w: %w", w.path, ErrUnreadable, err)
	}
	shared := min(len(found.lines), len(w.lines))
	if err != nil || !slices.Equal(found.lines[:shared], w.lines[:shared]) {
		return w.rescue()
	}
	missing := w.lines[shared:]
	w.unread = append(w.unread, found.records[shared:]...)
	w.lines = append(w.lines, found.lines[shared:]...)
	w.size, w.format = int64(found.size), max(w.format, formatOf(found.records))
	if found.size < len(data) {
		if err := f.Truncate(w.size); err != nil {
			return err
		}
	}
	text := strings.Join(missing, "")
	if found.size == 0 {
		text = fmt.Sprintf("%s\n%s", header(w.format), text)
	} else if data[found.size-1] != '\n' {
		text = "\n" + text
	}
	if text == "" {
		return nil
	}
	syncFolder(filepath.Dir(w.path))
	if err := w.write(text, true); err != nil || len(missing) == 0 {
		return err
	}
	w.notify("%s was deleted or replaced by an earlier copy; the %d records that it lacked are restored", w.path, len(missing))
	return w.writeHeader()
}

// rescue saves the known records under another name, and returns ErrReplaced.
func (w *Writer) rescue() error {
	f, err := w.createBeside("rescued")
	if err == nil {
		_, err = fmt.Fprintf(f, "%s\n%s", header(w.format), strings.Join(w.lines, ""))
		err = errors.Join(err, f.Sync(), f.Close())
	}
	if err != nil {
		return fmt.Errorf("%s: %w, and its records could not be saved elsewhere: %w", w.path, ErrReplaced, err)
	}
	return fmt.Errorf("%s: %w. Its records up to then are saved in %s; to go on from them, give that file the journal's name", w.path, ErrReplaced, f.Name())
}

// SetAside moves the journal to a new name, which it returns, so that the first turn
// begins an empty one. The name is empty if there is no journal.
func (w *Writer) SetAside() (name string, err error) {
	lock, err := w.awaitTurn()
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if _, err := os.Stat(w.path); errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	f, err := w.createBeside("earlier")
	if err != nil {
		return "", err
	}
	return f.Name(), errors.Join(f.Close(), os.Rename(w.path, f.Name()))
}

// createBeside makes a new file with a name such as beam.earlier-2.journal.jsonl.
func (w *Writer) createBeside(word string) (*os.File, error) {
	for number := 1; ; number++ {
		name := fmt.Sprintf("%s.%s-%d%s", strings.TrimSuffix(w.path, Suffix), word, number, Suffix)
		if f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); !errors.Is(err, fs.ErrExist) {
			return f, err
		}
	}
}

// syncFolder makes a new file's name durable on the systems that allow it.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}

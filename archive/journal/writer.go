package journal

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Options say how a Writer shares its journal.
type Options struct {
	// Patience limits the wait for a turn. Zero means no limit.
	Patience time.Duration
	// NoLock is for a file system without locks. The caller then vouches that no
	// two processes write at once.
	NoLock bool
	// Notify, if set, hears what a user should know, such as a long wait. It may be
	// called from another goroutine.
	Notify func(note string)
}

// Writer appends to a journal, in turns with other writers. It is not safe for
// concurrent use.
type Writer struct {
	Options
	path   string
	target string // the path without symbolic links
	claim  *flock.Flock
	// file is open only during a turn. Opening it anew finds a file that was
	// replaced, and makes a network file system show what others wrote.
	file file

	seen   os.FileInfo // which file the last turn left
	size   int64       // and how long
	lines  []string    // every record so far, to restore the file from
	format int         // that they need
	unread []Record    // written by others, and not yet passed on
	err    error       // set once the file may differ from what the caller believes
}

// file is the part of *os.File that a Writer needs.
type file interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Truncate(size int64) error
	Sync() error
}

// NewWriter returns a writer of the journal at path. Its first turn creates the file
// if need be.
func NewWriter(path string, options Options) *Writer {
	return &Writer{Options: options, path: path, target: resolve(path), format: 1}
}

// Open claims the journal at path, and returns its writer and its records.
func Open(path string) (w *Writer, records []Record, err error) {
	w = NewWriter(path, Options{})
	err = w.Claim()
	if err == nil {
		err = w.Turn(func(news []Record) error { records = news; return nil })
	}
	if err != nil {
		return nil, nil, errors.Join(err, w.Close())
	}
	return w, records, nil
}

// Turn waits until no other writer is at work, and keeps them waiting while act
// runs. act gets the records that others have added since the last turn, which at
// first are all, and may call Append and Sync.
func (w *Writer) Turn(act func(news []Record) error) error {
	return w.inTurn(func() error {
		news := w.unread
		w.unread = nil
		return act(news)
	})
}

// inTurn calls act with the file locked, open and up to date.
func (w *Writer) inTurn(act func() error) (err error) {
	if w.err != nil {
		return w.err
	}
	if w.file != nil {
		return act()
	}
	lock, err := w.awaitTurn()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.closeFile(), lock.Close()) }()
	if w.claim != nil {
		_ = w.Claim() // Losing the claim is no reason to lose a result.
	}
	w.err = w.catchUp()
	if w.err != nil {
		return w.err
	}
	return act()
}

func (w *Writer) closeFile() error {
	open := w.file
	if open == nil {
		return nil
	}
	w.file = nil
	return open.Close()
}

// HasNews reports whether a turn may bring records of others. It takes no lock.
func (w *Writer) HasNews() bool {
	now, err := os.Stat(w.path)
	return len(w.unread) > 0 || err == nil && now.Size() > w.size
}

// Append adds records and, if any is a result, a part or a retraction, syncs them to
// the disk. Other records survive a kill at once, and a power cut after the next sync.
// Outside a turn it takes one.
//
// If Append fails, it takes back what it wrote and the Writer refuses all further
// records. Opening the journal again continues from the last whole one.
func (w *Writer) Append(records ...Record) error {
	var lines strings.Builder
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	durable := false
	for _, record := range records {
		if err := encoder.Encode(record); err != nil {
			return err
		}
		durable = durable || record.Kind == Result || record.Kind == Part || record.Kind == Retract
	}
	return w.inTurn(func() error {
		w.err = w.add(lines.String(), records, durable)
		return w.err
	})
}

func (w *Writer) add(lines string, records []Record, durable bool) error {
	if err := w.verify(); err != nil {
		return err
	}
	if format := formatOf(records); format > w.format {
		w.format = format
		if err := w.writeHeader(); err != nil {
			return err
		}
	}
	if err := w.write(lines, durable); err != nil {
		return err
	}
	w.lines = slices.AppendSeq(w.lines, strings.Lines(lines))
	return w.verify()
}

// verify catches up if the file was replaced during this turn.
func (w *Writer) verify() error {
	if w.unchanged() {
		return nil
	}
	return w.catchUp()
}

// Sync makes every record so far survive a power cut.
func (w *Writer) Sync() error { return w.inTurn(func() error { return w.file.Sync() }) }

// write puts text at the end of the file, or nothing if it fails.
func (w *Writer) write(text string, durable bool) error {
	_, err := w.file.WriteAt([]byte(text), w.size)
	if err == nil && durable {
		err = w.file.Sync()
	}
	if err != nil {
		return errors.Join(fmt.Errorf("cannot write the journal: %w", err), w.file.Truncate(w.size))
	}
	w.size += int64(len(text))
	return nil
}

// writeHeader raises the file's format in place. No header is shorter than ours.
func (w *Writer) writeHeader() error {
	first, err := bufio.NewReader(io.NewSectionReader(w.file, 0, w.size)).ReadBytes('\n')
	if err == nil {
		_, err = w.file.WriteAt(fmt.Appendf(nil, "%-*s", len(first)-1, header(w.format)), 0)
	}
	return err
}

func (w *Writer) notify(format string, args ...any) {
	if w.Notify != nil {
		w.Notify(fmt.Sprintf(format, args...))
	}
}

// Close ends the writer and its claim. If the file was replaced since the last turn,
// it first restores what is missing.
func (w *Writer) Close() (err error) {
	if w.err == nil && len(w.lines) > 0 && !w.HasNews() && !w.unchanged() {
		err = w.Sync()
	}
	w.err = os.ErrClosed
	if w.claim != nil {
		err = errors.Join(err, w.claim.Close())
	}
	return err
}

package journal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

var (
	// ErrLocked means that another writer has claimed the journal, or has kept its
	// turn beyond Options.Patience.
	ErrLocked = errors.New("another process is writing this journal")
	// ErrNoLocks means that the journal's file system cannot lock files.
	ErrNoLocks = errors.New("this file system cannot lock files")
)

// The locks are empty files beside the journal. A lock on the journal itself would
// stay with the old file when that is replaced, and on SMB and Windows it would
// forbid all input and output through other descriptors, those of readers included.
const turnSuffix, claimSuffix = ".lock", ".run"

func newLock(path string, flag int) *flock.Flock {
	return flock.New(path, flock.SetFlag(flag), flock.SetPermissions(0o666))
}

// resolve follows symbolic links, so that all names of a journal share its locks.
func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// Busy reports whether a writer has claimed the journal at path.
func Busy(path string) bool {
	lock := newLock(resolve(path)+claimSuffix, os.O_RDONLY)
	free, err := lock.TryRLock()
	return errors.Join(err, lock.Close()) == nil && !free
}

// Claim marks the journal as Busy until Close or the end of the process. Others
// still get their turns, but their Claim fails with ErrLocked.
func (w *Writer) Claim() error {
	if w.NoLock {
		return nil
	}
	if w.claim != nil && w.claim.Locked() {
		held, _ := w.claim.Stat()
		if named, err := os.Stat(w.claim.Path()); err == nil && os.SameFile(named, held) {
			return nil
		}
		_ = w.claim.Close() // its file was deleted, so it keeps nobody out
	}
	// Busy holds the lock for an instant, which must not turn a writer away.
	const patience = 200 * time.Millisecond
	w.claim = newLock(w.target+claimSuffix, os.O_RDWR|os.O_CREATE)
	return w.explain(acquire(w.claim, patience))
}

// awaitTurn returns a lock to close when the turn is over.
func (w *Writer) awaitTurn() (*flock.Flock, error) {
	lock := newLock(w.target+turnSuffix, os.O_RDWR|os.O_CREATE)
	if w.NoLock {
		return lock, nil
	}
	const long = 5 * time.Second
	defer time.AfterFunc(long, func() { w.notify("waiting for another command to finish with %s", w.path) }).Stop()
	return lock, w.explain(acquire(lock, w.Patience))
}

// acquire waits for a lock, without a limit if patience is zero.
func acquire(lock *flock.Flock, patience time.Duration) error {
	if patience == 0 {
		return lock.Lock()
	}
	if free, err := lock.TryLock(); free || err != nil {
		return err
	}
	const interval = 10 * time.Millisecond
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_, err := lock.TryLockContext(ctx, interval)
	return err
}

// explain names the cause of a failure to lock.
func (w *Writer) explain(err error) error {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%s: %w", w.path, ErrLocked)
	case errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.ENOLCK):
		return fmt.Errorf("%s: %w (%w)", w.path, ErrNoLocks, err)
	}
	return err
}

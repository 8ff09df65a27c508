package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"
)

// state is the coordinator's private folder.
type state string

func (s state) path(name string) string { return filepath.Join(string(s), name) }

func (s state) inbox() Inbox { return Inbox(s.path("results")) }

func (s state) lock() (*flock.Flock, error) {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return nil, SetupError{err}
	}
	lock := flock.New(s.path("lock"))
	// Without locks, the journal or the result folder says whether to go on.
	if locked, err := lock.TryLock(); !locked && !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.ENOLCK) {
		return nil, SetupError{cmp.Or(err, fmt.Errorf("another coordinator is using %s", s))}
	}
	return lock, nil
}

// place is the folder's real path, which tells it from a copy.
func (s state) place() string {
	place, _ := filepath.Abs(string(s))
	resolved, _ := filepath.EvalSymlinks(place)
	return cmp.Or(resolved, place)
}

// ownsSecret is false if there is none yet, or if the folder was copied or moved: two
// coordinators that shared one would share their queue.
func (s state) ownsSecret() bool {
	place, _ := os.ReadFile(s.path("place"))
	_, err := os.Stat(s.path("secret"))
	return err == nil && string(place) == s.place()
}

func (s state) newSecret() (*Secret, error) {
	var bytes [secretBytes]byte
	rand.Read(bytes[:])
	if err := errors.Join(
		os.RemoveAll(s.path("secret")),
		os.WriteFile(s.path(".gitignore"), []byte("*\n"), 0o600),
		os.WriteFile(s.path("secret"), fmt.Appendf(nil, "%x\n", bytes), 0o600),
		os.WriteFile(s.path("place"), []byte(s.place()), 0o600),
	); err != nil {
		return nil, err
	}
	return ReadSecret(s.path("secret"))
}

// Collect returns the inbox of a [Config.Dir], after adding the results that
// finished while no coordinator ran. It looks on an existing server too, if the
// endpoint names one.
func Collect(ctx context.Context, dir string, endpoint Endpoint) (Inbox, error) {
	s := state(dir)
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return s.inbox(), nil
	}
	lock, err := s.lock()
	if err != nil {
		return "", err
	}
	defer lock.Close()
	return s.inbox(), s.collect(ctx, endpoint)
}

func (s state) collect(ctx context.Context, endpoint Endpoint) error {
	// Who else can read the secret matters only for new work.
	secret, err := parseSecret(s.path("secret"))
	if err != nil {
		return nil // Without it, no result can be opened.
	}
	if err := secret.moveUnsent(s.inbox().put); err != nil || endpoint.URL == "" {
		return err
	}
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	l, err := endpoint.connect(secret, abort)
	if err != nil {
		return err
	}
	defer l.Close()
	return endpoint.setUp(ctx, func() error {
		// The original of a copied folder needs the results as well.
		if err := l.fetchResults(ctx, s.inbox().put, s.ownsSecret()); !errors.Is(err, errNoWork) {
			return err
		}
		return nil
	})
}

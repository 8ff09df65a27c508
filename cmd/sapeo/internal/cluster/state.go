package cluster

import (
	"cmp"
	"context"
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

// secret returns nil if there is none yet. It is not the folder's own if the folder
// was copied or moved: two coordinators that shared one would share their queue.
func (s state) secret() (secret *Secret, own bool, err error) {
	place, _ := os.ReadFile(s.path("place"))
	own = string(place) == s.place()
	switch secret, err = ReadSecret(s.path("secret")); {
	case err == nil:
		return secret, own, nil
	case errors.Is(err, fs.ErrNotExist) || !own:
		return nil, false, nil
	}
	return nil, false, SetupError{err}
}

func (s state) newSecret() (*Secret, error) {
	if err := errors.Join(
		os.RemoveAll(s.path("secret")),
		os.WriteFile(s.path(".gitignore"), []byte("*\n"), 0o600),
		writeNewSecret(s.path("secret")),
		os.WriteFile(s.path("place"), []byte(s.place()), 0o600),
	); err != nil {
		return nil, SetupError{err}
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
	secret, own, err := s.secret()
	if secret == nil {
		return err
	}
	if err := secret.moveUnsent(s.inbox().put); err != nil || endpoint.URL == "" {
		return err
	}
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	js, err := endpoint.connect(secret, abort)
	if err != nil {
		return err
	}
	defer js.Conn().Close()
	return endpoint.setUp(ctx, func() error {
		remove, err := newLink(js, secret).readResults(ctx, s.inbox().put)
		switch {
		case errors.Is(err, errNoWork):
			return nil
		case err != nil || !own: // The original of a copy needs them as well.
			return err
		}
		return remove()
	})
}

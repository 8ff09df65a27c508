package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// state is the coordinator's private folder.
type state string

func (s state) path(name string) string { return filepath.Join(string(s), name) }

// claim locks the folder and returns its secret. A folder that served another
// owner, or was copied from elsewhere, starts afresh with a new secret: two
// coordinators that shared one would share their queue.
func (s state) claim(owner string) (*flock.Flock, *Secret, error) {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return nil, nil, err
	}
	lock := flock.New(s.path("lock"))
	if locked, err := lock.TryLock(); !locked {
		return nil, nil, cmp.Or(err, fmt.Errorf("another coordinator is using %s", s))
	}
	secret, err := s.secretOf(owner)
	if err == nil {
		err = os.RemoveAll(secret.endedPath())
	}
	if err != nil {
		return nil, nil, errors.Join(err, lock.Close())
	}
	return lock, secret, nil
}

func (s state) secretOf(owner string) (*Secret, error) {
	place, err := filepath.EvalSymlinks(string(s))
	if err != nil {
		return nil, err
	}
	owner += "\n" + place + "\n"
	if previous, _ := os.ReadFile(s.path("owner")); string(previous) == owner {
		if secret, err := ReadSecret(s.path("secret")); !errors.Is(err, fs.ErrNotExist) {
			return secret, err
		}
	}
	if err := errors.Join(
		os.RemoveAll(s.path("jetstream")),
		os.RemoveAll(s.path("secret")),
		os.WriteFile(s.path(".gitignore"), []byte("*\n"), 0o600),
		writeNewSecret(s.path("secret")),
		os.WriteFile(s.path("owner"), []byte(owner), 0o600),
	); err != nil {
		return nil, err
	}
	return ReadSecret(s.path("secret"))
}

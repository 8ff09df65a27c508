package cluster

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Inbox is the folder in which a coordinator keeps each result, as a JSON file,
// until it is recorded elsewhere.
type Inbox string

func (in Inbox) path(r Result) string { return filepath.Join(string(in), r.name()+".json") }

func (in Inbox) put(r Result) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(string(in), 0o700); err != nil {
		return err
	}
	return writeDurably(in.path(r), text)
}

// Results returns those of every owner.
func (in Inbox) Results() (held []Result, err error) {
	entries, err := os.ReadDir(string(in))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		text, err := os.ReadFile(filepath.Join(string(in), entry.Name()))
		if err != nil {
			return nil, err
		}
		var r Result
		if json.Unmarshal(text, &r) == nil {
			held = append(held, r)
		}
	}
	return held, err
}

// Remove forgets a result that is recorded elsewhere.
func (in Inbox) Remove(r Result) {
	_ = os.Remove(in.path(r)) // Finding it again does no harm.
}

// writeDurably leaves the whole file or none, even after a power cut.
func writeDurably(path string, content []byte) error {
	draft, err := os.CreateTemp(filepath.Dir(path), ".draft-")
	if err != nil {
		return err
	}
	_, err = draft.Write(content)
	err = cmp.Or(err, draft.Sync(), draft.Close())
	if err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_ = folder.Sync() // Not every system can.
		_ = folder.Close()
	}
	return nil
}

// unsentPrefix starts the name of a sealed result that a worker could not hand in.
const unsentPrefix = "unsent-"

func (s *Secret) unsentPath(r Result) string {
	return filepath.Join(filepath.Dir(s.path), unsentPrefix+r.name())
}

// moveUnsent passes on the results that workers have left beside the secret.
func (s *Secret) moveUnsent(keep func(Result) error) error {
	folder := filepath.Dir(s.path)
	entries, _ := os.ReadDir(folder) // No worker could write to a folder that is closed.
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), unsentPrefix) {
			continue
		}
		var r Result
		path := filepath.Join(folder, entry.Name())
		sealed, err := os.ReadFile(path)
		if err != nil || s.open(results, sealed, &r) != nil {
			continue // Another has just taken it, or it is another study's.
		}
		if err := keep(r); err != nil {
			return err
		}
		_ = os.Remove(path) // Sending it again does no harm.
	}
	return nil
}

package main

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm/study"
)

// folderOf returns a study in a new folder, whose files all hold the text.
func folderOf(t *testing.T, command []string, text string, files ...string) *study.Definition {
	definition := &study.Definition{Path: filepath.Join(t.TempDir(), "study.toml"), Command: command}
	for _, name := range files {
		writeBeside(t, definition, name, text)
	}
	return definition
}

func writeBeside(t *testing.T, definition *study.Definition, name, text string) {
	require.NoError(t, os.WriteFile(filepath.Join(filepath.Dir(definition.Path), name), []byte(text), 0o600))
}

func TestTheFilesThatACommandNames(t *testing.T) {
	installed, err := os.Executable()
	require.NoError(t, err)
	script := filepath.Join(t.TempDir(), "run.sh")
	require.NoError(t, os.WriteFile(script, []byte("#!/bin/sh\n"), 0o700))
	for _, c := range []struct{ command, files []string }{
		{[]string{"./sim", "{x}"}, []string{"sim"}},
		{[]string{installed, "my model.py", "--mesh=wing.msh", "."}, []string{"my model.py", "wing.msh"}},
		{[]string{"sh", "-c", `python3 'my model.py' <wing.msh >out.txt 2>> "out.txt"; ./sim`}, []string{"my model.py", "sim", "wing.msh"}},
		{[]string{script}, []string{filepath.ToSlash(script)}},
	} {
		files := readCommandFiles(folderOf(t, c.command, "text", "sim", "my model.py", "wing.msh", "out.txt"))
		assert.Equal(t, c.files, slices.Sorted(maps.Keys(files)))
	}
}

func TestFilesAreComparedUnlessEvaluationsWriteThem(t *testing.T) {
	command := []string{"sh", "sim.sh", "--log", "sim.log"}
	head, node := folderOf(t, command, "old", "sim.sh", "sim.log"), folderOf(t, command, "old", "sim.sh", "sim.log")
	admit := admitFiles(head)
	join := func() error {
		offer, err := json.Marshal(offerFiles(node, nil)())
		require.NoError(t, err)
		return admit(offer)
	}
	writeBeside(t, head, "sim.sh", "mended before any worker came")
	assert.ErrorContains(t, join(), "sim.sh differs")
	writeBeside(t, node, "sim.sh", "mended before any worker came")
	require.NoError(t, join())

	writeBeside(t, head, "sim.log", "one evaluation")
	writeBeside(t, node, "sim.log", "two evaluations")
	assert.NoError(t, join())
}

package cli

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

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
	path := filepath.Join(filepath.Dir(definition.Path), name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

func offerOf(t *testing.T, definition *study.Definition) []byte {
	offer, err := json.Marshal(offerFiles(definition, nil)())
	require.NoError(t, err)
	return offer
}

func TestTheFilesThatACommandNames(t *testing.T) {
	installed, err := os.Executable()
	require.NoError(t, err)
	script := filepath.Join(t.TempDir(), "run.sh")
	require.NoError(t, os.WriteFile(script, []byte("#!/bin/sh\n"), 0o700))
	t.Setenv("HOME", filepath.Dir(script))
	for _, c := range []struct{ command, files []string }{
		{[]string{"./sim", "{x}"}, []string{"sim"}},
		{[]string{installed, "my model.py", "--mesh=wing.msh", "."}, []string{"my model.py", "wing.msh"}},
		{[]string{"sh", "-c", `python3 'my model.py' <wing.msh >out.txt 2>> "out.txt"; ./sim`}, []string{"my model.py", "sim", "wing.msh"}},
		{[]string{"sh", "-c", `sh "$PWD/sim" && cd case && sh ./run.sh ../wing.msh`}, []string{"case/run.sh", "sim", "wing.msh"}},
		{[]string{"sh", "-c", `sh ~/run.sh; cd $HOME; sh run.sh`}, []string{"$HOME/run.sh", "~/run.sh"}},
		{[]string{"sh", "-c", `source ~/run.sh; . ./sim`}, []string{"sim"}},
		{[]string{script}, []string{filepath.ToSlash(script)}},
	} {
		files := readCommandFiles(folderOf(t, c.command, "text", "sim", "my model.py", "wing.msh", "out.txt", "case/run.sh"))
		assert.Equal(t, c.files, slices.Sorted(maps.Keys(files)))
	}
}

func TestALinkToAnInstalledProgramIsNotCompared(t *testing.T) {
	installed, err := os.Executable()
	require.NoError(t, err)
	definition := folderOf(t, []string{"./python", "model.py"}, "text", "model.py")
	if err := os.Symlink(installed, commandPaths(definition)["python"]); err != nil {
		t.Skip(err)
	}
	assert.Equal(t, []string{"model.py"}, slices.Sorted(maps.Keys(readCommandFiles(definition))))
}

func TestFilesAreComparedUnlessEvaluationsWriteThem(t *testing.T) {
	command := []string{"sh", "sim.sh", "--log", "sim.log"}
	head, node := folderOf(t, command, "old", "sim.sh", "sim.log"), folderOf(t, command, "old", "sim.sh", "sim.log")
	admit := admitFiles(head)
	join := func() error { return admit(offerOf(t, node)) }
	writeBeside(t, head, "sim.sh", "mended before any worker came")
	assert.ErrorContains(t, join(), "sim.sh differs")
	writeBeside(t, node, "sim.sh", "mended before any worker came")
	require.NoError(t, join())

	writeBeside(t, head, "sim.log", "one evaluation")
	writeBeside(t, node, "sim.log", "two evaluations")
	assert.NoError(t, join())
}

func TestAnEditDuringTheRunAdmitsNoOlderScript(t *testing.T) {
	command := []string{"sh", "sim.sh"}
	head, node := folderOf(t, command, "second", "sim.sh"), folderOf(t, command, "first", "sim.sh")
	yesterday := time.Now().AddDate(0, 0, -1)
	require.NoError(t, os.Chtimes(commandPaths(node)["sim.sh"], yesterday, yesterday))
	admit := admitFiles(head)
	require.NoError(t, admit(offerOf(t, head)))
	writeBeside(t, head, "sim.sh", "the third")
	assert.ErrorContains(t, admit(offerOf(t, node)), "sim.sh differs")
	assert.NoError(t, admit(offerOf(t, head)))
}

func TestOnlyWhatTheLatestEvaluationWroteIsLeftOut(t *testing.T) {
	command := []string{"sh", "-c", "sh sim.sh | tee sim.log"}
	head, node := folderOf(t, command, "old", "sim.sh", "sim.log"), folderOf(t, command, "old", "sim.sh", "sim.log")
	evaluate := func(text string, writes ...string) {
		succeeded := watchOutputs(outputList(node), commandPaths(node))
		for _, name := range writes {
			writeBeside(t, node, name, text)
		}
		succeeded()
	}
	evaluate("first", "sim.log")
	assert.NoError(t, admitFiles(head)(offerOf(t, node)))
	evaluate("edited meanwhile", "sim.log", "sim.sh")
	evaluate("third", "sim.log")
	assert.ErrorContains(t, admitFiles(head)(offerOf(t, node)), "sim.sh differs")
}

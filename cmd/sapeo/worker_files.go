package main

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sapeo-go/sapeo/algorithm/study"
)

// commandFiles are the files that a study's command names, by the names it gives
// them. A worker's copies must equal the coordinator's.
type commandFiles map[string]commandFile

type commandFile struct {
	Digest string `json:"digest"`
	path   string
	info   os.FileInfo
}

var (
	// shellWord finds the words of a shell line, and the value in --option=value.
	shellWord = regexp.MustCompile(`"[^"]*"|'[^']*'|[^\s"'=,;&|<>()]+`)
	// redirection finds the files that a shell line writes.
	redirection = regexp.MustCompile(`>\s*(?:` + shellWord.String() + `)`)
)

func readCommandFiles(definition *study.Definition) commandFiles {
	files := commandFiles{}
	for _, argument := range definition.Command {
		_, value, _ := strings.Cut(argument, "=")
		words := shellWord.FindAllString(redirection.ReplaceAllString(argument, " "), -1)
		for _, word := range append(words, argument, value) {
			name := filepath.Clean(strings.Trim(word, `"'`))
			if _, known := files[filepath.ToSlash(name)]; known {
				continue
			}
			if file, ok := readCommandFile(filepath.Dir(definition.Path), name); ok {
				files[filepath.ToSlash(name)] = file
			}
		}
	}
	return files
}

// readCommandFile passes over words that name no readable file, and over installed
// programs such as /bin/sh, which are built for each machine.
func readCommandFile(folder, name string) (file commandFile, ok bool) {
	file.path = name
	if !filepath.IsAbs(name) {
		file.path = filepath.Join(folder, name)
	}
	info, err := os.Stat(file.path)
	if err != nil || !info.Mode().IsRegular() {
		return file, false
	}
	opened, err := os.Open(file.path)
	if err != nil {
		return file, false
	}
	defer opened.Close()
	content := bufio.NewReader(opened)
	start, _ := content.Peek(content.Size()) // A shorter file gives what it has.
	executable := info.Mode()&0o111 != 0 || strings.EqualFold(filepath.Ext(name), ".exe")
	if compiled := slices.Contains(start, 0); compiled && executable && filepath.IsAbs(name) {
		return file, false
	}
	digest := sha256.New()
	_, err = io.Copy(digest, content)
	file.Digest, file.info = fmt.Sprintf("%x", digest.Sum(nil)), info
	return file, err == nil
}

func (f commandFile) changed() bool {
	now, err := os.Stat(f.path)
	return err != nil || now.Size() != f.info.Size() || !now.ModTime().Equal(f.info.ModTime())
}

// fileOffer is what a worker shows a coordinator.
type fileOffer struct {
	Files commandFiles `json:"files"`
	// Evaluating is true of a worker that an earlier coordinator has admitted.
	Evaluating bool `json:"evaluating"`
}

// offerFiles returns a worker's [cluster.Service.Offer], which leaves out its own files.
func offerFiles(definition *study.Definition, own []string) func() any {
	var offer fileOffer
	return func() any {
		offer.Evaluating = offer.Files != nil
		// A persistent program goes on with the files as it first read them.
		if !offer.Evaluating || !definition.Persistent {
			offer.Files = readCommandFiles(definition)
		}
		for _, name := range own {
			delete(offer.Files, filepath.ToSlash(filepath.Clean(name)))
		}
		return offer
	}
}

// admitFiles returns a coordinator's [cluster.Config.Admit]. A file that changes once
// evaluations have begun is taken for their output, such as a log, and not compared.
func admitFiles(definition *study.Definition) func(json.RawMessage) error {
	files, evaluating := readCommandFiles(definition), false
	return func(text json.RawMessage) error {
		var offer fileOffer
		if err := json.Unmarshal(text, &offer); err != nil {
			return err
		}
		if !evaluating && !offer.Evaluating && slices.ContainsFunc(slices.Collect(maps.Values(files)), commandFile.changed) {
			files = readCommandFiles(definition)
		}
		for _, name := range slices.Sorted(maps.Keys(offer.Files)) {
			if own, ok := files[name]; ok && own.Digest != offer.Files[name].Digest && !own.changed() {
				return fmt.Errorf("its %s differs from the coordinator's; copy that file again, or if the difference is meant, add --own-file %s", name, shellLine(name))
			}
		}
		evaluating = true
		return nil
	}
}

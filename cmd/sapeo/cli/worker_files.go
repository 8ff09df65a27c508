package cli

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
	"time"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/internal/shell"
	"github.com/sapeo-go/sapeo/problems/program"
)

// commandFiles are the files that a study's command names, by the names it gives
// them. A worker's copies must equal the coordinator's.
type commandFiles map[string]commandFile

type commandFile struct {
	Digest string `json:"digest"`
	stamp
}

// stamp changes when a file is written. It is zero if there is no such file.
type stamp struct {
	Size int64 `json:"size"`
	// Modified is in nanoseconds of Unix time.
	Modified int64 `json:"modified"`
}

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}
}

var (
	// shellWord finds the words of a shell line, and the value in --option=value.
	shellWord = regexp.MustCompile(`"[^"]*"|'[^']*'|[^\s"'=,;&|<>()]+`)
	// redirection finds the files that a shell line writes.
	redirection = regexp.MustCompile(`>\s*(?:` + shellWord.String() + `)`)
)

// commandPaths returns by name the path of each word of the command, as a shell would
// find it. Most name no file.
func commandPaths(definition *study.Definition) map[string]string {
	paths := map[string]string{}
	for _, argument := range definition.Command {
		argument = strings.ReplaceAll(argument, "{"+program.StudyName+"}", ".")
		_, value, _ := strings.Cut(argument, "=")
		words := shellWord.FindAllString(redirection.ReplaceAllString(argument, " "), -1)
		folder, previous := ".", ""
		for _, word := range slices.Concat([]string{argument, value}, words) {
			name := filepath.Clean(strings.Trim(word, `"'`))
			if !filepath.IsAbs(expand(name)) {
				name = filepath.Join(folder, expand(name))
			}
			switch path := expand(name); {
			case previous == "cd":
				folder = name
			case !filepath.IsAbs(path):
				paths[filepath.ToSlash(name)] = filepath.Join(filepath.Dir(definition.Path), path)
			case previous != "source" && previous != ".": // Otherwise it sets up the machine.
				paths[filepath.ToSlash(name)] = path
			}
			previous = word
		}
	}
	// Templates are compared apart, and an output's file lies in the evaluation's folder.
	files := definition.Files()
	for name := range files.Templates {
		delete(paths, name)
	}
	for _, source := range files.Sources {
		delete(paths, fileKey(source.File))
	}
	return paths
}

func fileKey(name string) string { return filepath.ToSlash(filepath.Clean(name)) }

func differs(name string) error {
	return fmt.Errorf("its %s differs from the coordinator's; copy that file again, or if the difference is meant, add --own-file %s", name, shell.Line(name))
}

// expand replaces the variables in a word of a shell line.
func expand(word string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(word), "~/"); ok {
		word = "$HOME/" + rest
	}
	return os.ExpandEnv(strings.NewReplacer("$PWD", ".", "${PWD}", ".").Replace(word))
}

func readCommandFiles(definition *study.Definition) commandFiles {
	files := commandFiles{}
	folder, _ := filepath.EvalSymlinks(filepath.Dir(definition.Path))
	for name, path := range commandPaths(definition) {
		target, _ := filepath.EvalSymlinks(path)
		within, _ := filepath.Rel(folder, target)
		linksOut := filepath.IsLocal(name) && !filepath.IsLocal(within) // As a Python environment's interpreter does.
		if file, ok := readCommandFile(path, linksOut || filepath.IsAbs(expand(name))); ok {
			files[name] = file
		}
	}
	return files
}

// readCommandFile passes over words that name no readable file, and over installed
// programs such as /bin/sh, which are built for each machine.
func readCommandFile(path string, elsewhere bool) (file commandFile, ok bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return file, false
	}
	opened, err := os.Open(path)
	if err != nil {
		return file, false
	}
	defer opened.Close()
	content := bufio.NewReader(opened)
	start, _ := content.Peek(content.Size()) // A shorter file gives what it has.
	executable := info.Mode()&0o111 != 0 || strings.EqualFold(filepath.Ext(path), ".exe")
	if compiled := slices.Contains(start, 0); compiled && executable && elsewhere {
		return file, false
	}
	file.stamp = stampOf(path)
	digest := sha256.New()
	_, err = io.Copy(digest, content)
	file.Digest = fmt.Sprintf("%x", digest.Sum(nil))
	return file, err == nil
}

// outputList is the file in which workers list, for their successors too, which files
// of the command the latest evaluation wrote. An edited script thus leaves it again.
func outputList(definition *study.Definition) string {
	return filepath.Join(clusterFolder(definition), "written")
}

// watchOutputs returns the function to call once an evaluation has succeeded.
func watchOutputs(list string, paths map[string]string) (succeeded func()) {
	before := map[string]stamp{}
	for name, path := range paths {
		before[name] = stampOf(path)
	}
	return func() {
		maps.DeleteFunc(before, func(name string, s stamp) bool { return stampOf(paths[name]) == s })
		written := strings.Join(slices.Sorted(maps.Keys(before)), "\n")
		// Without the list a worker is refused, and told of --own-file.
		if listed, _ := os.ReadFile(list); string(listed) != written {
			_ = os.MkdirAll(filepath.Dir(list), 0o700)
			_ = os.WriteFile(list, []byte(written), 0o600)
		}
	}
}

// fileOffer is what a worker shows a coordinator.
type fileOffer struct {
	Files commandFiles `json:"files"`
	// Evaluating is true of a worker that an earlier coordinator has admitted.
	Evaluating bool `json:"evaluating"`
}

// offerFiles returns a worker's [cluster.Service.Offer], which leaves out its own files
// and the evaluations' outputs.
func offerFiles(definition *study.Definition, own []string) func() any {
	var offer fileOffer
	return func() any {
		offer.Evaluating = offer.Files != nil
		if offer.Evaluating && definition.Persistent {
			return offer // The program goes on with the files as it first read them.
		}
		offer.Files = readCommandFiles(definition)
		written, _ := os.ReadFile(outputList(definition))
		for _, name := range slices.Concat(own, strings.Split(string(written), "\n")) {
			delete(offer.Files, fileKey(name))
		}
		return offer
	}
}

// clockSkew is how far the clock that dates a worker's files may lag.
const clockSkew = time.Minute

// admitFiles returns a coordinator's [cluster.Config.Admit]. A file that changes at both
// ends once evaluations have begun is taken for their output, such as a log.
func admitFiles(definition *study.Definition) func(json.RawMessage) error {
	paths, files, evaluating := commandPaths(definition), readCommandFiles(definition), false
	changed := func(name string) bool { return stampOf(paths[name]) != files[name].stamp }
	began := time.Now().Add(-clockSkew).UnixNano()
	return func(text json.RawMessage) error {
		var offer fileOffer
		if err := json.Unmarshal(text, &offer); err != nil {
			return err
		}
		if !evaluating && !offer.Evaluating && slices.ContainsFunc(slices.Collect(maps.Keys(files)), changed) {
			files = readCommandFiles(definition)
		}
		for _, name := range slices.Sorted(maps.Keys(offer.Files)) {
			theirs := offer.Files[name]
			isOutput := changed(name) && theirs.Modified > began
			if own, ok := files[name]; ok && own.Digest != theirs.Digest && !isOutput {
				return differs(name)
			}
		}
		evaluating = true
		return nil
	}
}

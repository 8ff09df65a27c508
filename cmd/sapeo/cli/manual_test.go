package cli

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/internal/reference"
)

// manualPage is a file of the manual, split into its fenced blocks and the prose around them.
type manualPage struct {
	path, text, prose string
	blocks            []block
}

type block struct{ language, text string }

var fence = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")

func readPage(t *testing.T, path string) manualPage {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	p := manualPage{path: path, text: string(text), prose: fence.ReplaceAllString(string(text), "")}
	for _, match := range fence.FindAllStringSubmatch(string(text), -1) {
		p.blocks = append(p.blocks, block{match[1], match[2]})
	}
	return p
}

func forEachPage(t *testing.T, test func(*testing.T, manualPage)) {
	root := reference.Root(t)
	names, err := fs.Glob(os.DirFS(root), "docs/*.md")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	for _, name := range append(names, "README.md", "CHANGELOG.md") {
		t.Run(filepath.Base(name), func(t *testing.T) { test(t, readPage(t, filepath.Join(root, name))) })
	}
}

// isShell also knows commands in a block that names no language.
func (b block) isShell() bool {
	return slices.Contains([]string{"sh", "bash", "console"}, b.language) || b.language == "" && strings.HasPrefix(b.text, "sapeo ")
}

// runs reports whether TestManualCommandsRun runs the block.
func (b block) runs() bool { return b.isShell() && b.language != "bash" && b.language != "console" }

// notRun says why a bash or console block that holds these words is only parsed.
var notRun = []struct{ words, reason string }{
	{"make test", "it would run this test again"},
	{"make figures", "it takes an hour"},
	{"sapeo compare", "a whole suite takes minutes; testdata has small comparisons"},
	{"examples/tuning", "it runs forty benchmarks"},
	{"--listen", "it opens a fixed port and waits for other machines; the cluster's tests start both ends"},
	{"--nats", "it needs a server, which the cluster's tests start"},
	{"go mod init", ".ci/installed runs it, since it needs the network"},
	{"go run . ", "TestProgramsRunInAnotherModule of package examples runs it"},
}

func TestManualCommandsRunOrSayWhyNot(t *testing.T) {
	forEachPage(t, func(t *testing.T, p manualPage) {
		for _, b := range p.blocks {
			accounted := !b.isShell() || b.runs()
			for _, exception := range notRun {
				accounted = accounted || strings.Contains(b.text, exception.words)
			}
			assert.True(t, accounted, "mark this block as sh, or add a reason to notRun:\n%s", b.text)
		}
	})
}

// The sh blocks of a page run in order in an empty folder. A text block after one is part of what it prints.
func TestManualCommandsRun(t *testing.T) {
	if testing.Short() || runtime.GOOS == "windows" {
		t.Skip("runs benchmarks from a shell")
	}
	// A version manager's stand-in for Python would take longer than all else.
	python, err := exec.CommandContext(t.Context(), "python3", "-c", "import sys; print(sys.executable, end='')").Output()
	if err != nil {
		t.Skip("the manual's simulator needs python3")
	}
	links := t.TempDir()
	require.NoError(t, os.Symlink(string(python), filepath.Join(links, "python3")))
	path := "PATH=" + links + ":" + os.Getenv("PATH")

	forEachPage(t, func(t *testing.T, p manualPage) {
		t.Parallel()
		dir := t.TempDir()
		if filepath.Base(p.path) == "explain.md" {
			readPage(t, filepath.Join(filepath.Dir(p.path), "studies.md")).saveFiles(t, dir)
		}
		p.saveFiles(t, dir)
		for i, b := range p.blocks {
			if !b.runs() {
				continue
			}
			shell := exec.CommandContext(t.Context(), "sh", "-ec", b.text)
			shell.Dir, shell.Env = dir, append(os.Environ(), path)
			output, err := shell.CombinedOutput()
			require.NoError(t, err, "%s\n%s", b.text, output)
			if rest := p.blocks[i+1:]; len(rest) > 0 && rest[0].language == "text" {
				assert.Contains(t, withoutNumbers(string(output)), withoutNumbers(rest[0].text))
			}
		}
	})
}

var fileName = regexp.MustCompile(`^# (\w+\.\w+)\n`)

// saveFiles writes the blocks whose first line is a comment with a file's name.
func (p manualPage) saveFiles(t *testing.T, dir string) {
	for _, b := range p.blocks {
		if name := fileName.FindStringSubmatch(b.text); name != nil {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name[1]), []byte(b.text), 0o666))
		}
	}
}

// withoutNumbers hides what differs between kinds of processor.
func withoutNumbers(text string) string {
	return regexp.MustCompile(`-?\d[\d.]*(e[-+]\d+)?`).ReplaceAllString(strings.Join(strings.Fields(text), " "), "0")
}

// Every command in a block or a sentence names a command, flags, packages and targets that exist.
func TestManualCommandsParse(t *testing.T) {
	root := reference.Root(t)
	makefile, err := os.ReadFile(filepath.Join(root, "Makefile"))
	require.NoError(t, err)
	forEachPage(t, func(t *testing.T, p manualPage) {
		for _, b := range p.blocks {
			if !b.isShell() {
				continue
			}
			for line := range strings.Lines(strings.ReplaceAll(b.text, "\\\n", "")) {
				words := shellWords(line)
				if start := slices.IndexFunc(words, isSapeo); start >= 0 {
					assert.NoError(t, parseCommand(words[start+1:]), line)
				}
				for i, word := range words {
					if i > 0 && words[0] == "make" && !strings.Contains(word, "=") {
						assert.Contains(t, string(makefile), "\n"+word+":", line)
					}
					if inRepository.MatchString(word) {
						_, err := os.Stat(filepath.Join(root, strings.TrimSuffix(word, "...")))
						assert.NoError(t, err, line)
					}
				}
			}
		}
		for _, span := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(p.prose, -1) {
			assert.Empty(t, unknownFlags(shellWords(span[1])), span[0])
		}
	})
}

var inRepository = regexp.MustCompile(`^(examples/|\./(algorithm|archive|bbob|cmd|internal|problems|surrogate)\b)`)

func isSapeo(word string) bool { return word == "sapeo" || word == "./cmd/sapeo" }

// shellWords splits a line up to its first operator or comment. What the shell would expand becomes 1.
func shellWords(line string) (words []string) {
	line = regexp.MustCompile(`\$\(\(.*?\)\)|\$\(.*?\)|\$\w+`).ReplaceAllString(line, "1")
	for _, word := range regexp.MustCompile(`(?:'[^']*'|"[^"]*"|\S)+`).FindAllString(line, -1) {
		if strings.ContainsAny(word[:1], "#|&<>;") || word == "2>" {
			break
		}
		words = append(words, strings.Trim(word, `'"`))
	}
	return words
}

// parseCommand does all that the command line does before a command starts.
func parseCommand(args []string) error {
	cmd, args, err := rootCommand().Find(args)
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	if err := cmd.ParseFlags(args); err != nil {
		return err
	}
	if err := cmd.ValidateArgs(cmd.Flags().Args()); err != nil {
		return err
	}
	return checkFlags(cmd)
}

// unknownFlags checks a mention such as "sapeo run --fresh", "run --fresh" or
// "--fresh", which may be a flag of any command.
func unknownFlags(words []string) (unknown []string) {
	if len(words) > 1 && isSapeo(words[0]) {
		words = words[1:]
	}
	if len(words) == 0 {
		return nil
	}
	root := rootCommand()
	candidates := root.Commands()
	if cmd, _, err := root.Find(words[:1]); err != nil {
		return nil
	} else if cmd != root {
		candidates = append(candidates[:0:0], cmd)
	}
	// Examples of other programs' flags, and those that cobra adds late.
	foreign := []string{"api-key", "key", "help", "version"}
	for _, word := range words {
		name, isFlag := strings.CutPrefix(word, "--")
		name, _, _ = strings.Cut(name, "=")
		known := !isFlag || slices.Contains(foreign, name)
		for _, cmd := range candidates {
			known = known || cmd.Flags().Lookup(name) != nil
		}
		if !known {
			unknown = append(unknown, word)
		}
	}
	return unknown
}

// A toml block that names no file is an excerpt. It must load once the rest of a study is added.
func TestManualStudyExcerptsLoad(t *testing.T) {
	const (
		objective = "[[objective]]\nname = 'cost'\n"
		variables = `variable = [
			{name = "resin", min = 0, max = 100}, {name = "hardener", min = 0, max = 100}, {name = "filler", min = 0, max = 100},
			{name = "temperature", min = 0, max = 200}, {name = "solvent", values = ["water", "oil"]},
		]` + "\n"
		kernel = "[[variable]]\nname = 'kernel'\nvalues = ['rbf', 'linear']\n"
	)
	forEachPage(t, func(t *testing.T, p manualPage) {
		for _, b := range p.blocks {
			if b.language != "toml" || fileName.MatchString(b.text) {
				continue
			}
			text := variables + b.text + objective
			if strings.Contains(b.text, "[[variable]]") {
				text = b.text + kernel + objective
			}
			dir := t.TempDir()
			require.NoError(t, os.WriteFile(filepath.Join(dir, "amplifier.cir"), nil, 0o666))
			require.NoError(t, os.WriteFile(filepath.Join(dir, "study.toml"), []byte(text), 0o666))
			_, err := study.Load(filepath.Join(dir, "study.toml"))
			assert.NoError(t, err, b.text)
		}
	})
}

func TestManualLinksResolve(t *testing.T) {
	forEachPage(t, func(t *testing.T, p manualPage) {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(p.prose, -1) {
			target := p.path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(p.path), link[1])
			}
			_, err := os.Stat(target)
			if assert.NoError(t, err) && link[2] != "" {
				assert.Contains(t, readPage(t, target).anchors(), link[2], link[0])
			}
		}
	})
}

// anchors names the headings as GitHub does.
func (p manualPage) anchors() (names []string) {
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(p.prose, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}

func TestManualIsShort(t *testing.T) {
	const mostWords = 26_000
	words := 0
	forEachPage(t, func(_ *testing.T, p manualPage) {
		if filepath.Base(p.path) != "CHANGELOG.md" {
			words += len(strings.Fields(p.text))
		}
	})
	assert.LessOrEqual(t, words, mostWords, "words in README.md and docs/")
}

func TestReadmeLinksEveryPage(t *testing.T) {
	readme := readPage(t, filepath.Join(reference.Root(t), "README.md"))
	forEachPage(t, func(t *testing.T, p manualPage) {
		if p.path != readme.path {
			assert.Contains(t, readme.prose, filepath.Base(p.path)+")")
		}
	})
}

package study

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/spelling"
	"github.com/sapeo-go/sapeo/problems/program"
)

// Files is what decides, beside the command, what a run measures.
type Files struct {
	// Templates holds a digest of each by its name, or "" if it cannot be read.
	Templates map[string]string `json:"templates,omitempty"`
	// Sources holds those of the outputs that have a file or a pattern.
	Sources map[string]program.Source `json:"sources,omitempty"`
}

// Files describes the templates as they are on the disk now, and the outputs' sources.
func (d *Definition) Files() Files {
	f := Files{map[string]string{}, map[string]program.Source{}}
	for _, name := range d.Templates {
		digest := ""
		if t, err := program.ReadTemplate(d.folder(), name); err == nil {
			// git may change the ends of lines.
			digest = fmt.Sprintf("%.16x", sha256.Sum256([]byte(strings.ReplaceAll(t.Text, "\r\n", "\n"))))
		}
		f.Templates[filepath.ToSlash(filepath.Clean(name))] = digest
	}
	names := d.OutputNames()
	for i, source := range d.sources() {
		if source != (program.Source{}) {
			f.Sources[names[i]] = source
		}
	}
	return f
}

// ChangedTemplates names those that differ in other, or that only one of the two has.
func (f Files) ChangedTemplates(other Files) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(f.Templates)), maps.Keys(other.Templates))
	slices.Sort(names)
	return list.Filter(slices.Compact(names), func(name string) bool { return f.Templates[name] != other.Templates[name] })
}

// changedFile names a template or pattern that is not the journal's, or is empty.
func (h *History) changedFile() string {
	if changed := h.current.ChangedTemplates(h.recorded.Files); len(changed) > 0 {
		return "the template " + changed[0]
	}
	for _, name := range h.Definition.OutputNames() {
		if h.current.Sources[name] != h.recorded.Sources[name] {
			return fmt.Sprintf("the pattern or file of %q", name)
		}
	}
	return ""
}

func readSource(f fields) program.Source {
	return program.Source{File: field[string](f, "file", `"result.log"`), Pattern: field[string](f, "pattern", `'gain\s*=\s*(\S+)'`)}
}

func (d *Definition) sources() []program.Source {
	return slices.Concat(
		list.Map(d.Objectives, func(o Objective) program.Source { return o.Source }),
		list.Map(d.Constraints, func(c Constraint) program.Source { return c.Source }),
	)
}

func (d *Definition) validateSources() error {
	const notPersistent = "a persistent program answers each line with a line, so it cannot have %s; remove one of them"
	if d.Persistent && len(d.Templates) > 0 {
		return d.fault("templates", notPersistent, "templates")
	}
	names := d.OutputNames()
	for i, source := range d.sources() {
		path, key := outputPath(i, len(d.Objectives)), "pattern"
		if source.Pattern == "" || (program.Source{File: source.File}).Validate() != nil {
			key = "file"
		}
		if err := source.Validate(); err != nil {
			return d.fault(keyPath(path, key), "output %q: %w", names[i], err)
		}
		if d.Persistent && source != (program.Source{}) {
			return d.fault(keyPath(path, key), notPersistent, "a "+key)
		}
	}
	return nil
}

// readTemplates reads them, and checks their placeholders against the names of the inputs.
func (d *Definition) readTemplates(names []string) (templates []program.Template, err error) {
	for _, name := range d.Templates {
		t, err := program.ReadTemplate(d.folder(), name)
		if err != nil {
			return nil, d.fault("templates", "cannot use the template %q: %w", name, err)
		}
		templates = append(templates, t)
	}
	texts := slices.Concat(d.Command, list.Map(templates, func(t program.Template) string { return t.Text }))
	unused := list.Filter(names, func(name string) bool { return !program.Mentions(texts, name) })
	judged := map[string]bool{program.DirName: true, program.StudyName: true}
	for _, t := range templates {
		for _, at := range bracedWord.FindAllStringSubmatchIndex(t.Text, -1) {
			word := t.Text[at[4]:at[5]]
			if at[3] > at[2] || judged[word] || slices.Contains(names, word) {
				continue
			}
			judged[word] = true
			if meant := meantBy(word, names, unused); meant != nil && !occursBare(word, texts) {
				return nil, inputErrorf("%s, line %d: {%s} is no variable; %s\nIf the braces are meant for your program, also write %[3]s without them, as in a comment",
					filepath.Join(d.folder(), t.Name), 1+strings.Count(t.Text[:at[0]], "\n"), word, spelling.Suggestion(word, meant))
			}
		}
	}
	return templates, nil
}

// bracedWord matches {word}. Its first group is set in a language's own syntax, as in
// ${HOME}, \begin{table} or {{word}}.
var bracedWord = regexp.MustCompile(`(\$|\{|\\\pL+)?\{([\pL_][\pL\d_]*)\}`)

// meantBy returns the variables that an unknown word may be a slip for: one that it
// resembles, or those that have no place yet. Short names all resemble each other.
func meantBy(word string, names, unused []string) []string {
	const short = 3
	if nearest := spelling.Nearest(word, names); nearest != "" && (len(word) > short || strings.EqualFold(word, nearest)) {
		return []string{nearest}
	}
	if len(unused) > 0 {
		return unused
	}
	return nil
}

// occursBare reports whether word also stands without its braces, as where SPICE
// defines a parameter.
func occursBare(word string, texts []string) bool {
	bare := regexp.MustCompile(`(?:^|[^\pL\d_{])` + regexp.QuoteMeta(word) + `(?:$|[^\pL\d_}])`)
	return slices.ContainsFunc(texts, bare.MatchString)
}

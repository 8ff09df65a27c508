package program

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sapeo-go/sapeo/internal/list"
)

// Source says where an output is read. The zero value is the end of standard output.
type Source struct {
	// File, instead of standard output, is a path within the evaluation's folder.
	File string `json:"file,omitzero"`
	// Pattern is a regular expression with one group, which in the last match is the
	// output. The outputs without one are read together, from the end of their text.
	Pattern string `json:"pattern,omitzero"`
}

// Validate reports the first fault in s.
func (s Source) Validate() error {
	_, err := s.compile()
	return err
}

func (s Source) compile() (*regexp.Regexp, error) {
	if s.File != "" && (!filepath.IsLocal(s.File) || strings.Contains(s.File, "{"+DirName+"}")) {
		return nil, fmt.Errorf(`the file %q must be named within the evaluation's folder, as in "result.log"`, s.File)
	}
	if s.Pattern == "" {
		return nil, nil
	}
	pattern, err := compilePattern(s.Pattern)
	if err != nil {
		return nil, fmt.Errorf("the pattern is unusable: %w", err)
	}
	return pattern, nil
}

// compileSources gives each output a source, and returns their patterns.
func (c *Config) compileSources() (patterns []*regexp.Regexp, err error) {
	if c.Sources == nil {
		c.Sources = make([]Source, len(c.Outputs))
	}
	switch {
	case len(c.Sources) != len(c.Outputs):
		return nil, fmt.Errorf("got %d sources for %d outputs", len(c.Sources), len(c.Outputs))
	case c.Persistent && (len(c.Templates) > 0 || slices.ContainsFunc(c.Sources, func(s Source) bool { return s != Source{} })):
		return nil, errors.New("a persistent program answers each line with a line, so it cannot have templates, patterns or files")
	case slices.ContainsFunc(c.Templates, func(t Template) bool { return !filepath.IsLocal(t.Name) }):
		return nil, errors.New("a template must be named within the evaluation's folder")
	}
	patterns = make([]*regexp.Regexp, len(c.Sources))
	for i, source := range c.Sources {
		if patterns[i], err = source.compile(); err != nil {
			return nil, fmt.Errorf("output %q: %w", c.Outputs[i], err)
		}
	}
	return patterns, nil
}

// reading collects the outputs of one evaluation.
type reading struct {
	*Program
	matchers []*matcher         // by output; nil without a pattern
	endings  map[string]*ending // by file
}

func (p *Program) newReading() reading {
	r := reading{p, make([]*matcher, len(p.patterns)), map[string]*ending{}}
	for i, pattern := range p.patterns {
		r.endings[p.config.Sources[i].File] = new(ending)
		if pattern != nil {
			r.matchers[i] = &matcher{pattern: pattern, wanted: p.layout.residualsOf(i)}
		}
	}
	return r
}

// scan reads all of the text of a file, or of standard output for "".
func (r reading) scan(file string, text io.Reader) {
	var writers []io.Writer
	for i, m := range r.matchers {
		if m != nil && r.config.Sources[i].File == file {
			writers = append(writers, m)
			defer m.search(0)
		}
	}
	readLines(io.TeeReader(text, io.MultiWriter(writers...)), cmp.Or(r.endings[file], new(ending)).add)
}

func (r reading) scanFile(dir, file string) error {
	path := filepath.Join(dir, file)
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("unreadable output: the program wrote no file %s in its folder", file)
	}
	text, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("unreadable output: %w", err)
	}
	defer text.Close()
	r.scan(file, text)
	return nil
}

// values returns the numbers of the result, once standard output is scanned. It goes on
// after a fault, so that the trace shows all that can be read.
func (r reading) values(dir string, trace *Trace) (values []float64, err error) {
	outputs := make([]int, len(r.layout.names))
	for i := range outputs {
		outputs[i] = i
	}
	byOutput := make([][]float64, len(outputs))
	for _, together := range list.Groups(outputs, func(i int) string { return r.config.Sources[i].File }) {
		file := r.config.Sources[together[0]].File
		if file != "" {
			if fault := r.scanFile(dir, file); fault != nil {
				err = cmp.Or(err, fault)
				continue
			}
		}
		var plain []int
		for _, i := range together {
			if r.matchers[i] == nil {
				plain = append(plain, i)
				continue
			}
			var fault error
			byOutput[i], fault = r.matched(i, trace)
			err = cmp.Or(err, fault)
		}
		err = cmp.Or(err, r.readEnding(byOutput, file, plain))
	}
	if err != nil {
		return nil, err
	}
	values = slices.Concat(byOutput...)
	return values, r.layout.checkFinite(values)
}

// readEnding stores the outputs that a text gives at its end.
func (r reading) readEnding(byOutput [][]float64, file string, outputs []int) error {
	if outputs == nil {
		return nil
	}
	part := r.layout.only(outputs)
	values, err := r.parse(parseEnding, r.endings[file].text, part)
	if err != nil && file != "" {
		return fmt.Errorf("%w (read from %s, for want of a pattern)", err, file)
	}
	if err != nil {
		return err
	}
	for k, i := range outputs {
		count := max(part.residualsOf(k), 1)
		byOutput[i], values = values[:count], values[count:]
	}
	return nil
}

// matched returns the numbers that an output's pattern has found.
func (r reading) matched(output int, trace *Trace) ([]float64, error) {
	m, name, source := r.matchers[output], r.layout.names[output], r.config.Sources[output]
	place, whole := cmp.Or(source.File, "standard output"), r.masker.Text(strings.TrimSpace(m.whole))
	if trace != nil && m.count > 0 {
		trace.Read = append(trace.Read, Excerpt{name, source.File, m.line, whole})
	}
	fields, err := m.fields(r.layout.residualsOf(output))
	if err != nil {
		_, last := cutLastLine(string(r.endings[source.File].text))
		return nil, fmt.Errorf("unreadable output: %s: %w the pattern '%s' in %s, whose last line is %.100q", name, err, source.Pattern, place, r.masker.Text(last))
	}
	values := make([]float64, len(fields))
	for i, field := range fields {
		if values[i], err = parseNumber(field); err != nil {
			return nil, fmt.Errorf("unreadable output: %s is %.40q in %s, which is not a number; let the pattern's group hold the number alone", name, r.masker.Text(field), place)
		}
	}
	return values, nil
}

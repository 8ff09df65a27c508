package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sapeo-go/sapeo/internal/number"
)

// Option describes one key of a SPEC.
type Option struct {
	Name    string `json:"name"`
	Default string `json:"default"`
	Doc     string `json:"doc"`
}

// Options gives a part its run and the options of its SPEC. As in package
// flag, reading an option declares it, with its default and its description.
// An option that no part reads is an error, and so is a malformed value: the
// reader then gets the default, and Build fails.
type Options struct {
	Run

	catalog  *Catalog
	given    []pair
	declared []Option
	err      error
	// listing keeps a part from declaring the options of the parts it names.
	listing bool
	// chain is that of the selection being made.
	chain chain
	// host is the name of the host that was made, if it has one.
	host string
}

type pair struct{ key, value string }

func (c *Catalog) parse(spec string, run Run) (name string, o *Options, err error) {
	o = &Options{Run: run, catalog: c}
	name, list, _ := strings.Cut(spec, ":")
	for field := range strings.SplitSeq(list, ",") {
		if strings.TrimSpace(field) == "" {
			continue
		}
		key, value, _ := strings.Cut(field, "=")
		key, value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
		if key == "" || value == "" {
			return "", o, fmt.Errorf("%q is not key=value; write name:key=value,key=value", field)
		}
		if o.has(key) {
			return "", o, fmt.Errorf("option %q is given twice", key)
		}
		o.given = append(o.given, pair{key, value})
	}
	return strings.TrimSpace(name), o, nil
}

func (o *Options) lookup(name string) (string, bool) {
	for _, p := range o.given {
		if strings.EqualFold(p.key, name) {
			return p.value, true
		}
	}
	return "", false
}

func (o *Options) has(name string) bool {
	_, given := o.lookup(name)
	return given
}

func (o *Options) isDeclared(name string) bool {
	return slices.ContainsFunc(o.declared, func(d Option) bool { return strings.EqualFold(d.Name, name) })
}

// read declares an option and returns its text, if it is given.
func (o *Options) read(name, shown, doc string) (string, bool) {
	if !o.isDeclared(name) {
		o.declared = append(o.declared, Option{name, shown, doc})
	}
	return o.lookup(name)
}

// Fail makes Build return err, unless an earlier error stands.
func (o *Options) Fail(err error) { o.err = cmp.Or(o.err, err) }

// finish reports the first fault, once every part has read its options.
func (o *Options) finish() error {
	for _, p := range o.given {
		if o.isDeclared(p.key) {
			continue
		}
		valid := []string{"none"}
		for i, d := range o.declared {
			valid = append(valid[:i], d.Name)
		}
		o.Fail(fmt.Errorf("%w%s", unknown("option", p.key, valid), o.catalog.hint(p.key)))
	}
	return o.err
}

// String reads an option as text.
func (o *Options) String(name, value, doc string) string {
	text, _ := o.read(name, value, doc)
	return cmp.Or(text, value)
}

// Choice reads one of the choices. The default and the result are indices.
func (o *Options) Choice(name string, value int, doc string, choices ...string) int {
	text := o.String(name, choices[value], doc+": "+strings.Join(choices, ", "))
	i := slices.IndexFunc(choices, func(c string) bool { return strings.EqualFold(c, text) })
	if i < 0 {
		o.Fail(unknown(name, text, choices))
		return value
	}
	return i
}

// Float reads a finite number.
func (o *Options) Float(name string, value float64, doc string) float64 {
	return parsed(o, name, value, fmt.Sprint(value), doc, "a finite number", parseFinite)
}

// Positive reads a finite number above zero. A default of zero is shown as
// "auto": the part works it out.
func (o *Options) Positive(name string, value float64, doc string) float64 {
	return parsed(o, name, value, auto(value), doc, "a positive number", func(text string) (float64, bool) {
		v, ok := parseFinite(text)
		return v, ok && v > 0
	})
}

// Count reads a whole number from 1. A default of zero is shown as "auto".
func (o *Options) Count(name string, value int, doc string) int {
	return parsed(o, name, value, auto(float64(value)), doc, "a whole number from 1", func(text string) (int, bool) {
		v, err := strconv.ParseInt(text, 10, 32)
		return int(v), err == nil && v > 0
	})
}

// Bool reads true or false, also written on, off, yes, no, 1 or 0.
func (o *Options) Bool(name string, value bool, doc string) bool {
	return parsed(o, name, value, fmt.Sprint(value), doc, "true or false", func(text string) (bool, bool) {
		i := slices.Index([]string{"false", "true", "off", "on", "no", "yes", "0", "1"}, strings.ToLower(text))
		return i%2 == 1, i >= 0
	})
}

func parsed[T any](o *Options, name string, value T, shown, doc, want string, parse func(string) (T, bool)) T {
	text, given := o.read(name, shown, doc)
	if !given {
		return value
	}
	v, ok := parse(text)
	if !ok {
		o.Fail(fmt.Errorf("%s must be %s, not %q", name, want, text))
		return value
	}
	return v
}

func parseFinite(text string) (float64, bool) {
	v, err := strconv.ParseFloat(text, 64)
	return v, err == nil && number.Finite(v)
}

func auto(value float64) string {
	if value == 0 {
		return "auto"
	}
	return fmt.Sprint(value)
}

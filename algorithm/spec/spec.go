// Package spec reads a SPEC: a name, optionally followed by a colon and key=value
// options separated by commas, such as "cmaes:chain=uf,epsilon=quantile".
package spec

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

// Options are those of one SPEC. As in package flag, reading an option declares
// it, with its default and its description. An option that is never read is an
// error, and so is a malformed value: the reader then gets the default, and
// [Options.Err] reports it. The zero value has no options.
type Options struct {
	given, preset []setting
	declared      []Option
	err           error
}

type setting struct{ key, value string }

// Parse splits a SPEC into its name and its options.
func Parse(text string) (name string, o *Options) {
	name, list, _ := strings.Cut(text, ":")
	o = new(Options)
	o.given = o.split(list)
	return strings.TrimSpace(name), o
}

func (o *Options) split(list string) (settings []setting) {
	for field := range strings.SplitSeq(list, ",") {
		key, value, _ := strings.Cut(field, "=")
		key, value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
		switch {
		case strings.TrimSpace(field) == "":
		case key == "" || value == "":
			o.Fail(fmt.Errorf("%q is not key=value; write name:key=value,key=value", field))
		case find(settings, key) != "":
			o.Fail(fmt.Errorf("option %q is given twice", key))
		default:
			settings = append(settings, setting{key, value})
		}
	}
	return settings
}

func find(settings []setting, key string) string {
	for _, s := range settings {
		if strings.EqualFold(s.key, key) {
			return s.value
		}
	}
	return ""
}

// Preset replaces the defaults of some options. The first of the list names a
// part, and the rest are its own: all are void if the SPEC names another.
func (o *Options) Preset(list string) {
	settings := o.split(list)
	if len(settings) > 0 && strings.EqualFold(cmp.Or(o.Given(settings[0].key), settings[0].value), settings[0].value) {
		o.preset = append(o.preset, settings...)
	}
}

// Given returns the SPEC's own text for an option, or "".
func (o *Options) Given(name string) string { return find(o.given, name) }

// Declared lists the options that have been read.
func (o *Options) Declared() []Option { return o.declared }

func (o *Options) isDeclared(name string) bool {
	return slices.ContainsFunc(o.declared, func(d Option) bool { return strings.EqualFold(d.Name, name) })
}

// Fail records err, unless an earlier error stands.
func (o *Options) Fail(err error) { o.err = cmp.Or(o.err, err) }

// Err reports the first fault, once all options are read. One that was not is an [UnknownError].
func (o *Options) Err() error {
	for _, s := range o.given {
		if !o.isDeclared(s.key) {
			unknown := UnknownError{Kind: "option", Name: s.key}
			for _, d := range o.declared {
				unknown.Valid = append(unknown.Valid, d.Name)
			}
			o.Fail(unknown)
		}
	}
	return o.err
}

// UnknownError reports a name that is none of the valid ones of its kind.
type UnknownError struct {
	Kind, Name string
	Valid      []string
}

func (e UnknownError) Error() string {
	return fmt.Sprintf("unknown %s %q; valid: %s", e.Kind, e.Name, cmp.Or(strings.Join(e.Valid, ", "), "none"))
}

// String reads an option as text.
func (o *Options) String(name, value, doc string) string {
	value = cmp.Or(find(o.preset, name), value)
	if !o.isDeclared(name) {
		o.declared = append(o.declared, Option{name, value, doc})
	}
	return cmp.Or(o.Given(name), value)
}

// Choice reads one of the choices, each of which may have synonyms after "|".
// The default and the result are indices.
func (o *Options) Choice(name string, value int, doc string, choices ...string) int {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i], _, _ = strings.Cut(choice, "|")
	}
	text := o.String(name, names[value], doc+": "+strings.Join(names, ", "))
	for i, choice := range choices {
		if slices.Contains(strings.Split(choice, "|"), strings.ToLower(text)) {
			return i
		}
	}
	o.Fail(UnknownError{name, text, names})
	return value
}

// Float reads a finite number.
func (o *Options) Float(name string, value float64, doc string) float64 {
	return parsed(o, name, value, fmt.Sprint(value), doc, "a finite number", parseFinite)
}

// Positive reads a finite number above zero. A default of zero is written "auto":
// the part works it out.
func (o *Options) Positive(name string, value float64, doc string) float64 {
	return parsed(o, name, value, auto(value), doc, "a positive number", func(text string) (float64, bool) {
		v, ok := parseFinite(text)
		return v, ok && v > 0
	})
}

// Count reads a whole number from 1. A default of zero is written "auto".
func (o *Options) Count(name string, value int, doc string) int {
	return parsed(o, name, value, auto(float64(value)), doc, "a whole number from 1", func(text string) (int, bool) {
		v, err := strconv.ParseInt(text, 10, 32)
		return int(v), err == nil && v > 0
	})
}

// Int reads any whole number.
func (o *Options) Int(name string, value int, doc string) int {
	return parsed(o, name, value, fmt.Sprint(value), doc, "a whole number", func(text string) (int, bool) {
		v, err := strconv.ParseInt(text, 10, 32)
		return int(v), err == nil
	})
}

// Bool reads true or false, also written on, off, yes, no, 1 or 0.
func (o *Options) Bool(name string, value bool, doc string) bool {
	return parsed(o, name, value, fmt.Sprint(value), doc, "true or false", func(text string) (bool, bool) {
		i := slices.Index([]string{"false", "true", "off", "on", "no", "yes", "0", "1"}, strings.ToLower(text))
		return i%2 == 1, i >= 0
	})
}

func parsed[T any](o *Options, name string, value T, written, doc, want string, parse func(string) (T, bool)) T {
	text := o.String(name, written, doc)
	if strings.EqualFold(text, written) {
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

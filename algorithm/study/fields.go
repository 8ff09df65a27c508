package study

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/internal/secret"
	"github.com/sapeo-go/sapeo/internal/spelling"
)

// positions gives the offset in a study file of each key by its path, such as
// "variable.0.min".
type positions struct {
	text    []byte
	offsets map[string]uint32
}

func findPositions(text []byte) positions {
	index, counts, table := positions{text, map[string]uint32{}}, map[string]int{}, ""
	var parser unstable.Parser
	parser.Reset(text)
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			index.addPair(table, node)
			continue
		}
		name, offset := keyOf(node)
		index.offsets[name], table = cmp.Or(index.offsets[name], offset), name
		if node.Kind == unstable.ArrayTable {
			table = keyPath(name, counts[name])
			index.offsets[table] = offset
			counts[name]++
		}
	}
	return index
}

func (index positions) addPair(table string, pair *unstable.Node) {
	name, offset := keyOf(pair)
	path := keyPath(table, name)
	index.offsets[path] = offset
	if pair.Value().Kind != unstable.Array {
		return
	}
	for i, items := 0, pair.Value().Children(); items.Next(); i++ {
		if items.Node().Kind == unstable.String {
			index.offsets[keyPath(path, i)] = items.Node().Raw.Offset
		}
		if items.Node().Kind != unstable.InlineTable {
			continue
		}
		index.offsets[keyPath(path, i)] = items.Node().Raw.Offset
		for pairs := items.Node().Children(); pairs.Next(); {
			index.addPair(keyPath(path, i), pairs.Node())
		}
	}
}

// keyOf returns the first part of a key, which is all that a study file uses.
func keyOf(node *unstable.Node) (name string, offset uint32) {
	key := node.Key()
	key.Next()
	return string(key.Node().Data), key.Node().Raw.Offset
}

func keyPath[Key string | int](table string, key Key) string {
	return strings.TrimPrefix(fmt.Sprintf("%s.%v", table, key), ".")
}

// outputPath is the path of an output's table, in a study with so many objectives.
func outputPath(output, objectives int) string {
	if output < objectives {
		return keyPath("objective", output)
	}
	return keyPath("constraint", output-objectives)
}

// fault is an error about the key at path. It names the line of that key, or of
// the table that lacks it.
func (d *Definition) fault(path, format string, args ...any) error {
	place := d.Path
	for ; path != ""; path = path[:max(strings.LastIndexByte(path, '.'), 0)] {
		if offset, ok := d.positions.offsets[path]; ok {
			place = fmt.Sprintf("%s, line %d", d.Path, 1+bytes.Count(d.positions.text[:offset], []byte("\n")))
			break
		}
	}
	return InputError{fmt.Errorf("%s: %w", place, fmt.Errorf(format, args...))}
}

// fields reads the keys of one TOML table. It keeps the first error of the file,
// so that its callers need not check each step.
type fields struct {
	definition *Definition
	err        *error
	path       string
	values     map[string]any
}

func (f fields) fail(key, format string, args ...any) {
	if *f.err == nil {
		*f.err = f.definition.fault(keyPath(f.path, key), format, args...)
	}
}

func (f fields) has(key string) bool { return f.values[key] != nil }

// allow reports any key that is not among known.
func (f fields) allow(known ...string) {
	for _, key := range slices.Sorted(maps.Keys(f.values)) {
		switch {
		case slices.Contains(known, key):
		case f.path != "" && slices.Contains(topKeys, key):
			f.fail(key, "%s belongs to the whole study; move it above the first [[...]] line", key)
		case key == "target" && f.path == "":
			f.fail(key, "target belongs to an objective; move it under its [[objective]] line")
		default:
			f.fail(key, "unknown key %q; %s", key, spelling.Suggestion(key, known))
		}
	}
}

// field returns the value at key, or zero. example shows a right one.
func field[T any](f fields, key, example string) T {
	value, ok := f.values[key].(T)
	if !ok && f.has(key) {
		f.fail(key, "%s cannot be %s; write it as in %s = %s", key, describe(f.values[key]), key, example)
	}
	return value
}

func describe(value any) string {
	switch value := value.(type) {
	case string:
		return fmt.Sprintf("the text %.60q", secret.Masker{}.Text(value))
	case []any:
		return "a list"
	case map[string]any:
		return "a table"
	case nil:
		return "null"
	}
	return fmt.Sprint(value)
}

// number returns the finite number at key, or nil.
func (f fields) number(key string) *float64 {
	if whole, ok := f.values[key].(int64); ok {
		return new(float64(whole))
	}
	value := field[float64](f, key, "2.5")
	if !number.Finite(value) {
		f.fail(key, "%s cannot be %v; give a finite number", key, value)
	}
	if !f.has(key) {
		return nil
	}
	return &value
}

// count returns the whole number at key, or fallback.
func (f fields) count(key string, least, fallback int64) int64 {
	if !f.has(key) {
		return fallback
	}
	if value, ok := f.values[key].(float64); ok && value == math.Trunc(value) && math.Abs(value) < 1e15 {
		f.values[key] = int64(value)
	}
	value := field[int64](f, key, "4")
	if value < least {
		f.fail(key, "%s cannot be %d; give at least %d", key, value, least)
	}
	return value
}

// choice returns the word at key, which is one of words, or "".
func (f fields) choice(key string, words ...string) string {
	word := strings.ToLower(field[string](f, key, fmt.Sprintf("%q", words[0])))
	if f.has(key) && !slices.Contains(words, word) {
		f.fail(key, "%s cannot be %q; %s", key, word, spelling.Suggestion(word, words))
	}
	return word
}

func (f fields) texts(key, example string) []string {
	var texts []string
	for _, item := range field[[]any](f, key, example) {
		text, ok := item.(string)
		if !ok {
			f.fail(key, "%s holds %s; put each item in quotes, as in %s = %s", key, describe(item), key, example)
		}
		texts = append(texts, text)
	}
	return texts
}

func (f fields) duration(key string) time.Duration {
	const example = `"90s", "10m" or "2h"`
	text := field[string](f, key, example)
	value, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if f.has(key) && (err != nil || value <= 0) {
		f.fail(key, "%s cannot be %q; give a positive time such as %s", key, text, example)
	}
	return value
}

// tables returns each [[key]] of the file.
func (f fields) tables(key string) []fields {
	items, ok := f.values[key].([]any)
	var tables []fields
	for i, item := range items {
		values, isTable := item.(map[string]any)
		ok = ok && isTable
		tables = append(tables, fields{f.definition, f.err, keyPath(key, i), values})
	}
	if !ok && f.has(key) {
		f.fail(key, "start each %s with a line [[%s]], in double brackets", key, key)
		return nil
	}
	return tables
}

package program

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// ErrNotFinite is the cause of a result that holds NaN or an infinity.
var ErrNotFinite = errors.New("not finite")

// ParseResult reads the named outputs from a program's answer: numbers in that
// order, each number after its name, or an object by name. It takes them as common
// languages print them, wherever that leaves only one reading.
func ParseResult(line []byte, names []string) ([]float64, error) {
	return parseLine(line, layout{names: names})
}

func parseLine(line []byte, l layout) ([]float64, error) {
	fields, err := splitResult(line, l)
	if err != nil {
		return nil, fmt.Errorf("unreadable output: %w", err)
	}
	values := make([]float64, len(fields))
	for i, field := range fields {
		if values[i], err = parseNumber(field); err != nil {
			return nil, fmt.Errorf("unreadable output: %s is %.40q, which is not a number", l.label(i), field)
		}
	}
	if err := l.checkFinite(values); err != nil {
		return nil, err
	}
	return values, nil
}

// readable reports whether a line has the form of a result.
func readable(line []byte, l layout) bool {
	_, err := parseLine(line, l)
	return err == nil || errors.Is(err, ErrNotFinite)
}

// splitResult returns the text of each number.
func splitResult(line []byte, l layout) ([]string, error) {
	if len(line) > maxLine {
		return nil, fmt.Errorf("the last line is longer than %d MB", maxLine>>20)
	}
	shown := strings.TrimSpace(strings.TrimPrefix(string(line), "\ufeff"))
	if shown == "" {
		return nil, errors.New("nothing was printed on standard output")
	}
	// R starts a line with the index of its first value.
	text := unquote(strings.TrimSpace(strings.TrimPrefix(shown, "[1] ")))
	if strings.HasPrefix(text, "{") {
		return splitObject(text, l)
	}
	fields := listed(text, 0)
	if slices.ContainsFunc(fields, isText) {
		if labelled, ok := splitLabelled(text, l.names); ok {
			return l.spread(labelled)
		}
	}
	if l.width() > len(l.names) && len(fields) != l.width() {
		return nil, fmt.Errorf("want %d numbers (%.200s), but the last line has %d: %.100q; print them all on that line", l.width(), l, len(fields), shown)
	}
	if len(fields) != l.width() || slices.ContainsFunc(fields, isLabel) {
		return nil, fmt.Errorf("want %d number(s) (%.200s), but the last line is %.100q; print the numbers last, alone or as %.100s",
			l.width(), l, shown, strings.Join(l.names, "=... ")+"=...")
	}
	return fields, nil
}

func isText(field string) bool {
	_, err := parseNumber(field)
	return err != nil
}

func isLabel(field string) bool { return strings.ContainsAny(field, "=:") }

// splitLabelled reads "mass = 1.5, stress: 200", in which each output must occur
// once and nothing else may: "change in mass = 0.1" is not the mass.
func splitLabelled(text string, names []string) (fields []string, ok bool) {
	if inner, ok := enclosed(text); ok {
		text = inner
	}
	fields = make([]string, len(names))
	for range names {
		i, rest := cutLabel(strings.TrimLeftFunc(text, separatesValues), names)
		if i < 0 || fields[i] != "" {
			return nil, false
		}
		fields[i], text = cutItem(rest, separatesValues)
	}
	return fields, strings.TrimFunc(text, separatesValues) == ""
}

var afterLabel = regexp.MustCompile(`^(?:\s*[=:]\s*|\s+)`)

// cutLabel returns the index of the longest name that starts text as a label, or
// -1, and what follows the label.
func cutLabel(text string, names []string) (index int, rest string) {
	index = -1
	for i, name := range names {
		after, ok := strings.CutPrefix(text, name)
		if !ok || index >= 0 && len(name) < len(names[index]) {
			continue
		}
		if gap := afterLabel.FindString(after); gap != "" {
			index, rest = i, after[len(gap):]
		}
	}
	return index, rest
}

// splitObject reads a JSON object, or its kin in Python, JavaScript and others.
func splitObject(text string, l layout) ([]string, error) {
	inner, ok := enclosed(text)
	object := map[string]string{}
	for ok && strings.TrimSpace(inner) != "" {
		var member string
		member, inner = cutItem(inner, func(r rune) bool { return r == ',' })
		key, value := cutItem(member, func(r rune) bool { return r == ':' || r == '=' })
		object[unquote(strings.TrimSpace(key))] = strings.TrimPrefix(value, ">")
		ok = value != ""
	}
	if !ok {
		return nil, fmt.Errorf("the last line %.100q is not JSON", text)
	}
	fields := make([]string, len(l.names))
	for i, name := range l.names {
		value, ok := object[name]
		if !ok {
			return nil, fmt.Errorf("%q is missing from %.100s", name, strings.Join(strings.Fields(text), " "))
		}
		fields[i] = value
	}
	return l.spread(fields)
}

// stringOrSpecial matches JSON strings, and the words that Python and others write
// for numbers that JSON lacks.
var stringOrSpecial = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|(?i)-?(?:nan|infinity|inf)\b`)

// QuoteSpecials turns the NaN and Infinity that many languages write into JSON
// strings, which makes their output valid JSON.
func QuoteSpecials(data []byte) []byte {
	if json.Valid(data) {
		return data
	}
	return stringOrSpecial.ReplaceAllFunc(data, func(match []byte) []byte {
		if match[0] == '"' {
			return match
		}
		return strconv.AppendQuote(nil, string(match))
	})
}

package program

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/sapeo-go/sapeo/internal/number"
)

// ErrNotFinite is the cause of a result that holds NaN or an infinity.
var ErrNotFinite = errors.New("not finite")

// ParseResult reads the named outputs from a program's answer: numbers in that
// order, separated by spaces or commas, or a JSON object by name.
func ParseResult(line []byte, names []string) ([]float64, error) {
	fields, err := splitResult(line, names)
	if err != nil {
		return nil, fmt.Errorf("unreadable output: %w", err)
	}
	values := make([]float64, len(names))
	for i, field := range fields {
		if values[i], err = parseNumber(field); err != nil {
			return nil, fmt.Errorf("unreadable output: %s is %.40q, which is not a number", names[i], field)
		}
	}
	for i, value := range values {
		if !number.Finite(value) {
			return nil, fmt.Errorf("%w: %s is %v", ErrNotFinite, names[i], value)
		}
	}
	return values, nil
}

// splitResult returns the text of each named output.
func splitResult(line []byte, names []string) ([]string, error) {
	if len(line) > maxLine {
		return nil, fmt.Errorf("the last line is longer than %d MB", maxLine>>20)
	}
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
	if len(line) == 0 {
		return nil, errors.New("nothing was printed on standard output")
	}
	if line[0] == '{' {
		return splitObject(line, names)
	}
	fields := splitList(line)
	if len(fields) != len(names) {
		return nil, fmt.Errorf("want %d number(s) (%s), but the last line is %.100q", len(names), strings.Join(names, ", "), line)
	}
	return fields, nil
}

// splitList never splits an item of a JSON list: ["1,5"] is not two numbers.
func splitList(line []byte) (fields []string) {
	var items []json.RawMessage
	if !bytes.HasPrefix(line, []byte("[")) || !bytes.Contains(line, []byte(`"`)) || json.Unmarshal(line, &items) != nil {
		return strings.FieldsFunc(strings.Trim(string(line), "[]()"), func(r rune) bool {
			return unicode.IsSpace(r) || strings.ContainsRune(`,;"`, r)
		})
	}
	for _, item := range items {
		fields = append(fields, Input{Value: item}.Text())
	}
	return fields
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

func splitObject(line []byte, names []string) ([]string, error) {
	var object map[string]json.RawMessage
	if err := json.Unmarshal(QuoteSpecials(line), &object); err != nil {
		return nil, fmt.Errorf("the last line %.100q is not JSON: %w", line, err)
	}
	fields := make([]string, len(names))
	for i, name := range names {
		value, ok := object[name]
		if !ok {
			return nil, fmt.Errorf("%q is missing from %.100s", name, line)
		}
		fields[i] = Input{Value: value}.Text()
	}
	return fields, nil
}

var fortranExponent = strings.NewReplacer("D", "e", "d", "e")

// parseNumber also knows how C, JavaScript and R write a NaN.
func parseNumber(text string) (float64, error) {
	switch strings.ToLower(text) {
	case "-nan", "+nan", "null", "na":
		return math.NaN(), nil
	}
	value, err := strconv.ParseFloat(fortranExponent.Replace(text), 64)
	if errors.Is(err, strconv.ErrRange) {
		return value, nil
	}
	return value, err
}

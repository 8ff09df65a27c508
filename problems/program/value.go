package program

import (
	"errors"
	"iter"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxNesting bounds the brackets around a number, and so the time to read a line.
const maxNesting = 8

// numberType matches the name that a language prints before a number or an array.
// Other names may change what the numbers mean, as in Fraction(1, 3) or exit(1).
var numberType = regexp.MustCompile(`^(?i:(?:\w+\.)*(?:tensor|(?:device|nd)?array|matrix|decimal|(?:long)?double|b?float\d*|u?int\d*))[(\[]`)

// listed returns the values of a list as text, without their brackets and types.
// A quoted value is never split: ["1,5"] is not two numbers.
func listed(text string, depth int) (values []string) {
	for text != "" {
		var item string
		item, text = cutItem(text, separatesValues)
		bare := withoutType(item)
		if inner, ok := enclosed(bare); ok && bare[0] != '{' && depth < maxNesting {
			inside := listed(inner, depth+1)
			if bare != item {
				inside = slices.DeleteFunc(inside, isAttribute)
			}
			values = append(values, inside...)
		} else if item != "" {
			values = append(values, unquote(item))
		}
	}
	return values
}

// withoutType returns item from its bracket on, if the name of a type precedes that.
func withoutType(item string) string {
	if bracket := strings.IndexAny(item, "(["); bracket > 0 && numberType.MatchString(item) {
		return item[bracket:]
	}
	return item
}

// isAttribute holds for the likes of dtype=float32.
func isAttribute(item string) bool { return strings.Contains(item, "=") }

// single returns the one value in text, or else all of it.
func single(text string) string {
	if values := listed(text, 0); len(values) == 1 {
		return values[0]
	}
	return strings.TrimSpace(text)
}

func separatesValues(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' }

// nesting yields the offset of each rune outside quotes, and the number of
// brackets that are open after it.
func nesting(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		depth, quote, escaped := 0, rune(0), false
		for i, r := range text {
			switch {
			case escaped:
				escaped = false
			case quote != 0 && r == quote:
				quote = 0
			case quote != 0:
				escaped = r == '\\'
			case r == '"' || r == '\'':
				quote = r
			case r == '(' || r == '[' || r == '{':
				depth++
			case r == ')' || r == ']' || r == '}':
				depth--
			}
			if quote == 0 && !yield(i, depth) {
				return
			}
		}
	}
}

// cutItem cuts text around the first separator outside quotes and brackets.
func cutItem(text string, separates func(rune) bool) (item, rest string) {
	for i, depth := range nesting(text) {
		if r, size := utf8.DecodeRuneInString(text[i:]); depth == 0 && separates(r) {
			return text[:i], text[i+size:]
		}
	}
	return text, ""
}

// enclosed returns what is inside a pair of brackets that spans all of text.
func enclosed(text string) (inner string, ok bool) {
	for i, depth := range nesting(text) {
		if depth <= 0 {
			if i > 0 && i == len(text)-1 && strings.ContainsRune("([{", rune(text[0])) {
				return text[1:i], true
			}
			break
		}
	}
	return "", false
}

// unquote returns text without its quotes, if it is one quoted string.
func unquote(text string) string {
	if len(text) > 1 && text[0] == '\'' && strings.IndexByte(text[1:], '\'') == len(text)-2 {
		return text[1 : len(text)-1]
	}
	return Input{Value: []byte(text)}.Text()
}

var (
	// otherExponent matches the exponents of Fortran (1.5D3), Julia (1.5f3) and
	// Mathematica (1.5*^3).
	otherExponent = regexp.MustCompile(`^([+-]?[\d.]+)(?:[dDqQf]|\*\^)([+-]?\d+)$`)
	// bareExponent matches Fortran's 0.1234567-100: a third digit takes the letter's place.
	bareExponent = regexp.MustCompile(`^([+-]?\d?\.\d{2,})([+-][1-3]\d\d)$`)
	// missing matches how C, JavaScript, Python and R write that there is no number.
	missing = regexp.MustCompile(`^(?i:[+-]?nan(?:\(\w+\))?|null|none|na)$`)
)

func parseNumber(text string) (float64, error) {
	if value, err := strconv.ParseFloat(text, 64); err == nil {
		return value, nil
	}
	if missing.MatchString(text) {
		return math.NaN(), nil
	}
	text = strings.ReplaceAll(text, "−", "-")
	text = bareExponent.ReplaceAllString(otherExponent.ReplaceAllString(text, "${1}e$2"), "${1}e$2")
	value, err := strconv.ParseFloat(text, 64)
	if errors.Is(err, strconv.ErrRange) {
		return value, nil
	}
	return value, err
}

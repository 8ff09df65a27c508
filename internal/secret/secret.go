// Package secret masks passwords, keys and tokens in commands and in what programs
// print, so that these can be stored and shown.
package secret

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Mask stands in for a secret.
const Mask = "***"

// A short secret is also part of other text. It is always masked beside its name.
const (
	minRepeated = 4 // the length from which it is masked wherever it stands alone
	minDistinct = 6 // the length from which it is masked even inside a word
)

// maxFollowed bounds the secrets of a text that are also looked for in the rest of
// it, which keeps the time linear.
const maxFollowed = 256

// Masker knows the secrets of a command and its environment. It is safe for
// concurrent use. The zero value finds only those that a text itself gives away.
type Masker struct {
	known  []string
	public map[string]bool
}

// NewMasker finds the secrets in a command, and in an environment as os.Environ
// gives it. Public lists names and values that are never secret, such as those of a
// study's variables.
func NewMasker(command, environment, public []string) Masker {
	m := Masker{public: map[string]bool{}}
	for _, word := range public {
		m.public[word] = true
	}
	for i, argument := range command {
		for _, at := range m.findInArgument(command, i) {
			m.known = append(m.known, spellings(argument[at.start:at.end])...)
		}
	}
	for _, entry := range environment {
		name, value, _ := strings.Cut(entry, "=")
		if m.isSecret(name, value) {
			m.known = append(m.known, spellings(value)...)
		}
		for _, at := range m.find(value) {
			m.known = append(m.known, spellings(value[at.start:at.end])...)
		}
	}
	return m
}

// spellings lists how a secret may appear: as it is, quoted by a shell or as a
// string, in a URL, and line by line.
func spellings(value string) []string {
	quoted := strconv.Quote(value)
	all := append(strings.Split(value, "\n"),
		strings.ReplaceAll(value, "'", `'\''`), quoted[1:len(quoted)-1], url.QueryEscape(value))
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(s string) bool { return len(s) < minRepeated })
}

// Text returns text with its secrets masked.
func (m Masker) Text(text string) string { return m.mask(text, m.find(text)) }

// Command returns a copy of command with its secrets masked.
func (m Masker) Command(command []string) []string {
	masked := slices.Clone(command)
	for i, argument := range command {
		masked[i] = m.mask(argument, m.findInArgument(command, i))
	}
	return masked
}

// SameCommand reports whether command differs from an earlier one in secrets at
// most. The earlier one may be masked, even in another environment.
func (m Masker) SameCommand(earlier, command []string) bool {
	return slices.EqualFunc(m.Command(earlier), m.Command(command), func(before, now string) bool {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(before), regexp.QuoteMeta(Mask), `\S+`)
		matched, _ := regexp.MatchString("^"+pattern+"$", now)
		return matched || before == now
	})
}

// span is the place of a secret in a text.
type span struct{ start, end int }

// mask hides the secrets found in text, wherever they recur, and the known ones.
func (m Masker) mask(text string, found []span) string {
	values := slices.Clone(m.known)
	for _, at := range found[max(len(found)-maxFollowed, 0):] {
		values = append(values, spellings(text[at.start:at.end])...)
	}
	slices.Sort(values)
	for _, value := range slices.Compact(values) {
		found = append(found, occurrences(text, value)...)
	}
	slices.SortFunc(found, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var masked strings.Builder
	done := 0
	for _, at := range found {
		if at.start >= done {
			masked.WriteString(text[done:at.start] + Mask)
		}
		done = max(done, at.end)
	}
	return masked.String() + text[done:]
}

// occurrences finds value in text. A weak password, such as "test" or "1234", is
// not taken for a part of a longer word or number.
func occurrences(text, value string) (found []span) {
	wordAt := func(i int) bool { return i >= 0 && i < len(text) && inWord(rune(text[i])) }
	for at := (span{}); ; {
		offset := strings.Index(text[at.end:], value)
		if offset < 0 {
			return found
		}
		at = span{at.end + offset, at.end + offset + len(value)}
		if len(value) >= minDistinct || !wordAt(at.start-1) && !wordAt(at.end) {
			found = append(found, at)
		}
	}
}

package secret

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	// shapes matches the secrets that show as such without a name: each is a group.
	shapes = regexp.MustCompile(strings.Join([]string{
		`://[^\s/:@]*:([^\s/]+)@|://([\w-]{20,})@`,
		`(?:^|\s)(?:-u|--user)[ =]['"]?[\w.@-]*[a-zA-Z][\w.@-]*:([^\s'"]+)`,
		`(?i:\bbearer|authorization['"]?: *['"]?(?:basic|token)) +([\w.~+/=-]{6,})`,
		`\b((?:sk-|[sr]k_live_|gh[oprsu]_|github_pat_|glpat-|xox[abprs]-)[\w-]{16,}|(?:hf_|AIza)[\w-]{30,}|A[KS]IA[A-Z\d]{16})`,
		`\b(eyJ[\w-]{8,}\.eyJ[\w-]+\.[\w-]*)`,
		`://(?:hooks\.slack\.com/\w+|[\w.]+/api/webhooks)/([\w/-]+)`,
		`PRIVATE KEY-----\s+([\w+/=\s]+[\w+/=])`,
	}, "|"))
	// afterName and afterOption match what lies between a name and its value, as in
	// NAME=value, "name": value, --name value and '--name', value.
	afterName   = regexp.MustCompile(`^['"]?(?:[ \t]*=[ \t]?|:[ \t]*)`)
	afterOption = regexp.MustCompile(`^(?:['"],?)?[ \t]+`)
	// labelled matches the value after a name: quoted, or one word.
	labelled = regexp.MustCompile(`^(?:'([^'\n]*)'|"([^"\n]*)"|['"]?([^\s'"&;,]*[^\s'"&;,})\]]))`)
	// option matches an argument that is a name, or a name and all of its value.
	option = regexp.MustCompile(`^(?:(--?\w[\w.-]*)$|(-*\w[\w.-]*)=)`)
)

// Each shape, and each name of a secret, holds one of these hints. Looking for them
// first spares most text the far slower expressions.
var (
	shapeHints = []string{
		"://", "-u", "bearer", "authorization", "sk-", "k_live", "gho_", "ghp_", "ghr_", "ghs_", "ghu_", "_pat_", "glpat",
		"xox", "hf_", "aiza", "akia", "asia", "eyj", "key---",
	}
	nameHints = []string{"pass", "pw", "secret", "cred", "key", "token", "pat", "auth", "cookie", "licen", "sig", "bearer", "jwt"}
)

// find returns the secrets that text gives away, by their shape or their name.
func (m Masker) find(text string) (found []span) {
	lower := asciiLower(text)
	if slices.ContainsFunc(shapeHints, func(hint string) bool { return strings.Contains(lower, hint) }) {
		for _, match := range shapes.FindAllStringSubmatchIndex(text, -1) {
			if at := group(match); m.mayBeSecret(text[at.start:at.end]) {
				found = append(found, at)
			}
		}
	}
	for _, hint := range nameHints {
		for next := 0; ; {
			offset := strings.Index(lower[next:], hint)
			if offset < 0 {
				break
			}
			name := nameAround(text, next+offset)
			value, isSecret := m.valueOf(text, name)
			if isSecret {
				found = append(found, value)
			}
			next = max(name.end, value.end)
		}
	}
	return found
}

// asciiLower, unlike strings.ToLower, keeps every byte in its place.
func asciiLower(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}

func inWord(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_')
}

func nameAround(text string, at int) span {
	inName := func(r rune) bool { return inWord(r) || r == '.' || r == '-' }
	return span{len(strings.TrimRightFunc(text[:at], inName)), len(text) - len(strings.TrimLeftFunc(text[at:], inName))}
}

// valueOf returns the value that follows a name in text, if there is one.
func (m Masker) valueOf(text string, at span) (value span, isSecret bool) {
	name, rest := text[at.start:at.end], text[at.end:]
	gap := afterName.FindString(rest)
	if gap == "" && name[0] == '-' {
		gap = afterOption.FindString(rest)
	}
	if gap == "" {
		return span{}, false
	}
	match := labelled.FindStringSubmatchIndex(rest[len(gap):])
	if match == nil {
		return span{}, false
	}
	start, inner := at.end+len(gap), group(match)
	value = span{start + inner.start, start + inner.end}
	word := text[value.start:value.end]
	// A word, a colon and a word may be prose: "unexpected token: while".
	prose := strings.Contains(gap, ":") && inner.start == 0 && !strings.ContainsAny(name, "-_") && !looksRandom(word)
	return value, !prose && m.isSecret(name, word)
}

// group returns the first group that took part in a match.
func group(match []int) span {
	i := 2 + slices.IndexFunc(match[2:], func(offset int) bool { return offset >= 0 })
	return span{match[i], match[i+1]}
}

// findInArgument also knows that an option's value is all of an argument, or all
// of its rest.
func (m Masker) findInArgument(command []string, i int) []span {
	argument := command[i]
	if i > 0 && option.FindString(command[i-1]) == command[i-1] && strings.HasPrefix(command[i-1], "-") {
		if m.isSecret(command[i-1], argument) {
			return []span{{0, len(argument)}}
		}
		if command[i-1] == "-u" || command[i-1] == "--user" {
			const prefix = "-u "
			for _, at := range m.find(prefix + argument) {
				return []span{{max(at.start-len(prefix), 0), at.end - len(prefix)}}
			}
		}
	}
	// A script for a shell may start with an assignment too, but then it goes on.
	if name := option.FindString(argument); strings.HasSuffix(name, "=") && (name[0] == '-' || !strings.ContainsAny(argument, " \n")) {
		if m.isSecret(strings.TrimSuffix(name, "="), argument[len(name):]) {
			return []span{{len(name), len(argument)}}
		}
	}
	return m.find(argument)
}

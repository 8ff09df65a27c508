package secret

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// minPhrase is the length from which a token is a secret, and no word of a parser.
const minPhrase = 6

var (
	// shapes matches the secrets that show as such without a name: each is a group.
	shapes = regexp.MustCompile(strings.Join([]string{
		`://[^\s/:@]*:([^\s/]+)@`,
		`(?:^|\s)(?:-u|--user)[ =]['"]?[\w.@-]*[a-zA-Z][\w.@-]*:([^\s'"]+)`,
		`(?i:\bbearer|authorization['"]?: *['"]?(?:basic|token)) +([\w.~+/=-]{6,})`,
		`\b((?:sk-|[sr]k_live_|gh[oprsu]_|github_pat_|glpat-|xox[abprs]-)[\w-]{16,}|(?:hf_|AIza)[\w-]{30,}|A[KS]IA[A-Z\d]{16})`,
		`\b(eyJ[\w-]{8,}\.eyJ[\w-]+\.[\w-]*)`,
		`PRIVATE KEY-----\s+([\w+/=\s]+[\w+/=])`,
	}, "|"))
	// label matches a name before its value: NAME=, --name, "name": or Name:.
	label = regexp.MustCompile(`\B(--?\w[\w.-]*)(?:['"],?)?[ \t]+|([\w.-]+)['"]?(?:[ \t]*=[ \t]?|(:)[ \t]*)`)
	// labelled matches the value after a label: quoted, or one word.
	labelled = regexp.MustCompile(`^(?:'([^'\n]*)'|"([^"\n]*)"|['"]?([^\s'"&;,]*[^\s'"&;,})\]]))`)
	// option matches an argument that is a name, or a name and all of its value.
	option = regexp.MustCompile(`^(?:(--?\w[\w.-]*)$|(-*\w[\w.-]*)=)`)

	nameWords = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	// secretName matches the words of a name whose value is a secret, whatever it is.
	secretName = regexp.MustCompile(`(?:passw(?:or)?d|passphrase|secret|credentials?|[a-z] pwd|` +
		`(?:api|access|auth|secret|private|licen[cs]e|client|account|subscription|signing|encryption) ?(?:key|token))$`)
	// doubtfulName matches names that may be ordinary, as in --sort-key or --pass 2.
	doubtfulName = regexp.MustCompile(`passw|secret|\b(?:token|key|pass|pwd?|pat|auth|authorization|cookie|sig|signature)\b|token$`)
	// phraseName matches the doubtful names whose secret may be made of words.
	phraseName = regexp.MustCompile(`(?:(?i:token)|_PASS|_PW)$`)
	// aboutName matches names that only speak of a secret, as --token-file does.
	aboutName = regexp.MustCompile(`^(?:no|ask|use|max|min|num|eos|bos|pad|stop|sort|cache|public|primary|partition) |` +
		` (?:file|path|dir|name|id|url|env|type|mode|column|sock|length|size|count|limit|error|exception)$`)
	// reference matches what stands for a value that is elsewhere, or for none: a
	// placeholder, a shell's variable, a mask, a file, or a switch.
	reference = regexp.MustCompile(`^(?:\{[^{}"]*\}?|\$[A-Za-z_]+|\$[{(].*|%\w+%|\*+|<.*>|--.*|-\w|` +
		`/(?:Users|[a-z\d_.-]+)(?:/.*)?|[.~]+/.*|[\w./\\:-]+\.(?:pem|key|json|txt|lic|ya?ml)|(?i:true|false|yes|no|none|null))$`)
)

// hints holds a part of whatever find can match. Most lines have none, and are
// spared the slower expressions.
var hints = []string{
	"pass", "pw", "secret", "cred", "key", "token", "_pat", "-pat", "auth", "cookie", "sig=", "signature", "bearer",
	"://", "-u", "sk-", "k_live", "gho_", "ghp_", "ghr_", "ghs_", "ghu_", "glpat", "xox", "hf_", "aiza", "akia", "asia", "eyj",
}

func hinted(text string) bool {
	lower := strings.ToLower(text)
	return slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(lower, hint) })
}

// find returns the secrets that text gives away, by their shape or their name.
func (m Masker) find(text string) (found []span) {
	if !hinted(text) {
		return nil
	}
	for _, match := range shapes.FindAllStringSubmatchIndex(text, -1) {
		if at := group(match); m.mayBeSecret(text[at.start:at.end]) {
			found = append(found, at)
		}
	}
	for _, match := range label.FindAllStringSubmatchIndex(text, -1) {
		name, end := text[group(match).start:group(match).end], match[1]
		if !hinted(name + "=") {
			continue
		}
		inner := labelled.FindStringSubmatchIndex(text[end:])
		if inner == nil {
			continue
		}
		at := span{end + group(inner).start, end + group(inner).end}
		value := text[at.start:at.end]
		// A word, a colon and a word may be prose: "unexpected token: while".
		prose := match[6] >= 0 && at.start == end && !strings.ContainsAny(name, "-_") && !looksRandom(value)
		if !prose && m.isSecret(name, value) {
			found = append(found, at)
		}
	}
	return found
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

// isSecret judges a named value. The more ordinary the name, the more the value
// must look like a secret.
func (m Masker) isSecret(name, value string) bool {
	words := strings.ToLower(strings.Join(nameWords.FindAllString(name, -1), " "))
	_, notNumber := strconv.ParseFloat(value, 64)
	switch {
	case !m.mayBeSecret(value) || aboutName.MatchString(words):
		return false
	case secretName.MatchString(words):
		return true
	case notNumber == nil || m.public[name]:
		return false
	case phraseName.MatchString(name) && len(value) >= minPhrase:
		return true
	}
	return doubtfulName.MatchString(words) && looksRandom(value)
}

func (m Masker) mayBeSecret(value string) bool {
	return value != "" && !m.public[value] && !reference.MatchString(value)
}

// looksRandom tells sk-123 and 9f86d081 from resnet50 and val_f1_score.
func looksRandom(value string) bool {
	return strings.HasPrefix(value, "sk-") || slices.ContainsFunc(alphanumeric.FindAllString(value, -1), func(run string) bool {
		return !numberedWord.MatchString(run)
	})
}

var (
	alphanumeric = regexp.MustCompile(`[a-zA-Z\d]{5,}`)
	numberedWord = regexp.MustCompile(`^[a-zA-Z]{0,19}\d{0,2}$`)
)

package secret

import (
	"regexp"
	"slices"
	"strings"
)

// minPhrase is the length from which a token is a secret, and no word of a parser.
const minPhrase = 6

var (
	nameWords = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	// secretName matches the words of a name whose value is a secret, whatever it is.
	secretName = regexp.MustCompile(`(?:passw(?:or)?d|passphrase|secret|credentials?|creds|bearer|jwt|(?:ssh|db|pg|sql)pass|[a-z] pwd|` +
		`(?:api|access|auth|secret|private|licen[cs]e|client|account|subscription|signing|encryption) ?(?:key|token))$`)
	// doubtfulName matches names that may be ordinary, as in --sort-key or --pass 2.
	doubtfulName = regexp.MustCompile(`passw|secret|\b(?:token|key|pass|pwd?|pat|auth|authorization|cookie|licen[cs]e|sig|signature)\b|token$`)
	// phraseName matches the doubtful names whose secret may be made of words.
	phraseName = regexp.MustCompile(`(?:(?i:token)|_PASS|_PW)$`)
	// aboutName matches names that only speak of a secret, as --token-file does.
	aboutName = regexp.MustCompile(`^(?:no|ask|use|max|min|num|eos|bos|pad|stop|sort|cache|public|primary|partition) |` +
		` (?:file|path|dir|name|id|url|env|type|mode|column|sock|length|size|count|limit|error|exception)$`)
	// ordinaryNumber matches every number but a long row of digits.
	ordinaryNumber = regexp.MustCompile(`^[+-]?(?:\d{1,7}|\d*\.\d*)(?:[eE][+-]?\d{1,3})?$`)
	// reference matches what stands for a value that is elsewhere, or for none: a
	// placeholder, a shell's variable, a mask, a file, or a switch.
	reference = regexp.MustCompile(`^(?:\{[^{}"]*\}?|\$[A-Z_]+|\$[{(].*|%\w+%|\*+|<.*>|--.*|-\w|` +
		`/(?:Users|[a-z\d_.-]+)(?:/.*)?|[.~]+/.*|[\w./\\:-]+\.(?:pem|key|json|txt|lic|ya?ml)|(?i:true|false|yes|no|none|null))$`)
)

// isSecret judges a named value. The more ordinary the name, the more the value
// must look like a secret.
func (m Masker) isSecret(name, value string) bool {
	words := strings.ToLower(strings.Join(nameWords.FindAllString(name, -1), " "))
	switch {
	case !m.mayBeSecret(value) || aboutName.MatchString(words):
		return false
	case secretName.MatchString(words):
		return true
	case ordinaryNumber.MatchString(value) || m.public[name]:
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

// Package shell writes commands so that they can be pasted.
package shell

import (
	"regexp"
	"strings"

	"github.com/sapeo-go/sapeo/internal/list"
)

var plain = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Line quotes words so that a POSIX shell gives them back.
func Line(words ...string) string { return strings.Join(list.Map(words, quote), " ") }

func quote(word string) string {
	if plain.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

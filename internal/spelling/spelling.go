// Package spelling helps with a misspelt name.
package spelling

import (
	"fmt"
	"strings"
)

// Suggestion is the cure for a word that is not among known: the one that it
// resembles, or else a list of them.
func Suggestion(word string, known []string) string {
	const listed = 20
	switch best := Nearest(word, known); {
	case best != "":
		return fmt.Sprintf("did you mean %q?", best)
	case len(known) > listed:
		return "use one of " + strings.Join(known[:listed], ", ") + ", ..."
	}
	return "use one of " + strings.Join(known, ", ")
}

// Nearest returns the one among known that word resembles most, or "" if it resembles none.
func Nearest(word string, known []string) string {
	letters := []rune(strings.ToLower(word))
	best, least := "", len(letters)/4+2
	for _, candidate := range known {
		if d := distance(letters, []rune(strings.ToLower(candidate))); d < least && d < len(letters) {
			best, least = candidate, d
		}
	}
	return best
}

// distance counts the insertions, deletions, changes and swaps of neighbours that
// turn a into b.
func distance(a, b []rune) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range b {
			row[j+1] = min(old[j], old[j+1], row[j]) + 1
			if a[i] == b[j] {
				row[j+1] = old[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}

package spelling

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSuggestion(t *testing.T) {
	known := []string{"budget", "min", "max", "x"}
	for word, want := range map[string]string{
		"bugdet":  `did you mean "budget"?`,
		"BUDGETS": `did you mean "budget"?`,
		"mni":     `did you mean "min"?`,
		"lower":   "use one of budget, min, max, x",
		"y":       "use one of budget, min, max, x",
	} {
		assert.Equal(t, want, Suggestion(word, known), word)
	}
}

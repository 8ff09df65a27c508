package list_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sapeo-go/sapeo/internal/list"
)

func TestOrderAndArgumentAreKept(t *testing.T) {
	words := strings.Fields("three a seven to b")
	length := func(word string) int { return len(word) }
	assert.Equal(t, []int{5, 1, 5, 2, 1}, list.Map(words, length))
	assert.Equal(t, []string{"a", "to", "b"}, list.Filter(words, func(word string) bool { return len(word) < 3 }))
	assert.Equal(t, [][]string{{"three", "seven"}, {"a", "b"}, {"to"}}, list.Groups(words, length))
	assert.Equal(t, strings.Fields("three a seven to b"), words)
}

package journal

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNumbersAreExactAndLongListsCompact(t *testing.T) {
	for count, bytesEach := range map[int]int{3: 22, 10_000: 11} {
		numbers := make(Numbers, count)
		for i := range numbers {
			numbers[i] = math.Sin(float64(i + 1))
		}
		text, err := json.Marshal(numbers)
		require.NoError(t, err)
		assert.Less(t, len(text), bytesEach*count)
		assert.Equal(t, count == 3, strings.HasPrefix(string(text), "[0.84147"))
		var read Numbers
		require.NoError(t, json.Unmarshal(text, &read))
		assert.Equal(t, numbers, read)
	}
}

// The strings are from Python: base64.b64encode(struct.pack("<2d", 1.5, -2)), and so on.
func TestNumbersReadPackedStrings(t *testing.T) {
	var read Numbers
	require.NoError(t, json.Unmarshal([]byte(`"AAAAAAAA+D8AAAAAAAAAwA=="`), &read))
	assert.Equal(t, Numbers{1.5, -2}, read)
	for _, damaged := range []string{`"AAAAAAAA8H8="`, `"AAAA"`, `"?"`} {
		require.Error(t, json.Unmarshal([]byte(damaged), &read), damaged)
	}
}

package example_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/internal/reference"
	"github.com/sapeo-go/sapeo/problems/table/example"
)

func TestShippedTableIsTheComputedOne(t *testing.T) {
	shipped, err := os.ReadFile(filepath.Join(reference.Root(t), "examples", "springs", "springs.csv"))
	require.NoError(t, err)
	assert.Equal(t, string(example.CSV(true)), string(bytes.ReplaceAll(shipped, []byte("\r"), nil)), "write it again with: sapeo pal --example")
}

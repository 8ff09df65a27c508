package shell

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLine(t *testing.T) {
	assert.Equal(t, `sapeo a:b=1,c=2 '' 'it'\''s $HOME'`, Line("sapeo", "a:b=1,c=2", "", "it's $HOME"))
}

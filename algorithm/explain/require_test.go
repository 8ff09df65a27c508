package explain_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/algorithm/explain"
)

func FuzzParseRequirement(f *testing.F) {
	f.Add("mass<=3")
	f.Add(" t<=90 >= -9.5e1 ")
	f.Fuzz(func(t *testing.T, text string) {
		if r, err := explain.ParseRequirement(text); err == nil {
			again, err := explain.ParseRequirement(r.String())
			require.NoError(t, err)
			require.Equal(t, r, again)
		}
	})
}

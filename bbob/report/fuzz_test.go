package report_test

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/bbob/report"
)

// Any logs that can be read must also give a summary, whatever numbers they hold.
func FuzzSummary(f *testing.F) {
	f.Add("funcId = 3, DIM = 2, algId = 'a'\n%\nx.dat, 1:900|0, 2:50|2\n", "%\n1 50 50\n800 1e-9 1e-9\n%\n1 3 2\n")
	f.Add("funcId = 3, DIM = 2\n%\nx.dat, 1:9223372036854775807|0\n", "%\n1 inf inf\n2 -1e308 -1e308\n")
	f.Add("algorithm = 'b', indicator = 'hyp', folder = '.'\n%\nfunction = 4, dim = 5, x.dat, 3:200|0.1", "%\n% instance = 3, reference value = 0.8\n1 2 2\n7 -1e-5 0\n")
	f.Add("indicator = 'hyp'\n%\nfunction = 4, dim = 5, x.dat, 0:200|0.1", "%\n1 2 2\n")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, info, data string) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "x.info"), []byte(info), 0o600))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "x.dat"), []byte(data), 0o600))
		r, err := report.Read(dir)
		if err != nil {
			return
		}
		summary := r.Summary()
		require.NoError(t, summary.Print(io.Discard))
		require.NoError(t, json.NewEncoder(io.Discard).Encode(summary))
	})
}

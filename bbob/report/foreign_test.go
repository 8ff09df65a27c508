package report_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/bbob/report"
)

func TestInstancesThatWeCannotBuild(t *testing.T) {
	for instance, want := range map[string]string{"0": "have instance 0", "16": "only the hypervolume"} {
		dir := t.TempDir()
		info := "algorithm = 'best', indicator = 'hyp', suite = 'bbob-biobj'\n% composed\nfunction = 2, dim = 3, x.dat, " + instance + ":90|1e-3\n"
		require.NoError(t, os.WriteFile(filepath.Join(dir, "x.info"), []byte(info), 0o600))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "x.dat"), []byte("% algorithm type = best\n1 2 2 a.tgz 5 5\n20 0.1 0.1 b.tgz 5 5\n90 1e-3 1e-3 a.tgz 4 5\n"), 0o600))

		r, err := report.Read(dir)
		require.NoError(t, err)
		var summary strings.Builder
		require.NoError(t, r.Summary().Print(&summary))
		assert.Contains(t, strings.Join(strings.Fields(summary.String()), " "), want)
		if instance == "0" {
			assert.Contains(t, summary.String(), "0.190", "11 of 58 targets lie between 1 and 0.1")
		}
		require.NoError(t, r.Write(t.TempDir()))
	}
}

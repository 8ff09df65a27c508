package study

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFaultsOfSourcesNameTheirLine(t *testing.T) {
	for key, want := range map[string]string{
		`pattern = 'mass'`:             "has no group",
		`pattern = '(a|b) (\S+)'`:      "has 2 groups",
		`pattern = '(?<=mass)(\S+)'`:   "without look-arounds",
		`pattern = "mass\s(\S+)"`:      "write a pattern in single quotes",
		`pattern = 3`:                  "write it as in",
		`file = "../out.log"`:          "within the evaluation's folder",
		`file = "{dir}/out.log"`:       "within the evaluation's folder",
		`templates = ["amplifier.in"]`: "move it above",
	} {
		_, err := parse("beam.toml", []byte(strings.Replace(beam, `goal = "min"`, key, 1)))
		assert.ErrorContains(t, err, "line 23", key)
		assert.ErrorContains(t, err, want)
	}
}

func TestOnlySlipsInTemplatesAreRefused(t *testing.T) {
	const all = "{width} {layers} {material}\n"
	for text, want := range map[string]string{
		all + `{vdd} {2*width} {"a": 1} ${layer} \label{layer} {{layer}} {dir} {study}`: "",
		all + ".param layer=3\n{layer}": "",
		all + "{layer}":                 `line 2: {layer} is no variable; did you mean "layers"?`,
		"{layers}\n\n{alloy}":           "line 3: {alloy} is no variable; use one of material",
		"\xff\xfe{\x00":                 "save it as UTF-8",
	} {
		folder := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(folder, "deck"), []byte(text), 0o666))
		_, err := define(t, folder, beam, "timeout", "templates = ['deck']\ntimeout").Program()
		if want == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, want)
		}
	}
}

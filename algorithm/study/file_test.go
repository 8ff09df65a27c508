package study

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/sapeo-go/sapeo/problems"
)

const beam = `budget = 20
command = ["simulate", "--width", "{width}"]
timeout = "10m"

[[variable]]
name = "width"
min = 0.1
max = 10
scale = "log"

[[variable]]
name = "layers"
type = "int"
min = 1
max = 8

[[variable]]
name = "material"
values = ["steel", "aluminium"]

[[objective]]
name = "mass"
goal = "min"

[[constraint]]
name = "stress"
max = 250
`

// define reads text, after replacing each old string by its new one, as the study
// in folder.
func define(t testing.TB, folder, text string, oldNew ...string) *Definition {
	t.Helper()
	d, err := parse(filepath.Join(folder, "study.toml"), []byte(edited(t, text, oldNew...)))
	require.NoError(t, err)
	return d
}

func edited(t testing.TB, text string, oldNew ...string) string {
	t.Helper()
	for i := 0; i < len(oldNew); i += 2 {
		require.Contains(t, text, oldNew[i])
		text = strings.Replace(text, oldNew[i], oldNew[i+1], 1)
	}
	return text
}

func TestLoadAsEditorsSave(t *testing.T) {
	windows := strings.ReplaceAll(beam, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	require.NoError(t, err)
	for _, text := range []string{beam, "\ufeff" + windows, utf16, strings.Replace(beam, "20", "2e1", 1)} {
		path := filepath.Join(t.TempDir(), "beam.toml")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		d, err := Load(path)
		require.NoError(t, err)
		d.positions = positions{}
		assert.Equal(t, &Definition{
			Path: path, Budget: 20, Seed: 1, Workers: 1, Timeout: 10 * time.Minute,
			Command: []string{"simulate", "--width", "{width}"},
			Variables: []Variable{
				{Variable: problems.Variable{Name: "width", Min: 0.1, Max: 10, Log: true}},
				{Variable: problems.Variable{Name: "layers", Kind: problems.Integer, Min: 1, Max: 8}},
				{Variable: problems.Variable{Name: "material", Kind: problems.Categorical, Values: []string{"steel", "aluminium"}}},
			},
			Objectives:  []Objective{{Name: "mass"}},
			Constraints: []Constraint{{Name: "stress", Max: new(250.0)}},
		}, d)
	}
}

func TestFaultsNameTheLineAndTheCure(t *testing.T) {
	for _, c := range []struct{ old, new, line, cure string }{
		{"budget", "bugdet", "line 1:", `did you mean "budget"?`},
		{"20", `"20"`, "line 1:", "budget = 4"},
		{"20", "2.5", "line 1:", "budget = 4"},
		{"20", "0", "line 1:", "at least 1"},
		{"budget = 20", "workers = 1e6", "line 1:", "1 to 10000"},
		{"budget = 20", `algorithm = "cmeas"`, "line 1:", "cmaes"},
		{"budget = 20", `epsilon = "5%"`, "line 1:", "name a table"},
		{"budget = 20", "table = 'a.csv'\nepsilon = 0.05", "line 2:", "ambiguous"},
		{"budget = 20", "table = 'a.csv'\nepsilon = '500%'", "line 2:", "0% to 100%"},
		{"budget = 20", `table = "a.csv"`, "line 1:", "not both"},
		{"budget = 20", "persistent = true", "line 2:", "standard input"},
		{`["simulate", "--width", "{width}"]`, `"simulate {width}"`, "line 2:", `command = ["python3"`},
		{`"--width"`, "7", "line 2:", "in quotes"},
		{`"simulate"`, `"C:\models\run.exe"`, "line 2:", "single quotes"},
		{"{width}", "{widht}", "line 2:", `did you mean "width"?`},
		{`"10m"`, "600", "line 3:", `"90s"`},
		{`"10m"`, `"10 minutes"`, "line 3:", `"90s"`},
		{`name = "width"`, `name = "dir"`, "line 6:", "rename"},
		{"min = 0.1", "min = 0,1", "line 7:", "as in 0.5"},
		{"min = 0.1", "min = 11", "line 7:", "swap"},
		{"min = 0.1", "min = 0", "line 7:", "above 0"},
		{"min = 0.1", "min = nan", "line 7:", "finite"},
		{"min = 0.1", "", "line 5:", "both min and max"},
		{"max = 10", "max = 10\nmax = 11", "line 9:", "each key once"},
		{`scale = "log"`, `scale = "lgo"`, "line 9:", `did you mean "log"?`},
		{`scale = "log"`, "start = 12", "line 9:", "from 0.1 to 10"},
		{`name = "layers"`, `name = "width"`, "line 12:", "its own"},
		{"min = 1\n", "min = 1.5\n", "line 14:", "round"},
		{`"aluminium"]`, `"steel"]`, "line 19:", "each choice once"},
		{`"aluminium"]`, "\"aluminium\"]\nmax = 3", "line 20:", "remove one"},
		{`"aluminium"]`, "\"aluminium\"]\nstart = \"stel\"", "line 20:", `did you mean "steel"?`},
		{"[[objective]]", "[objective]", "line 21:", "[[objective]]"},
		{"[[objective]]", "[[objectives]]", "line 21:", `did you mean "objective"?`},
		{`goal = "min"`, `goal = "low"`, "line 23:", "min, max"},
		{"max = 250", "", "line 25:", "add min, max or both"},
		{"max = 250", "max = 250\nmin = 300", "line 28:", "swap"},
		{"max = 250", "max = 250\nseed = 3", "line 28:", "move it above"},
		{beam, "variable = [\n{name = 'a', min = 0, max = 1},\n{name = 'b', mni = 0}]", "line 3:", `did you mean "min"?`},
		{beam, "[[objective]]\nname = 'f'", "study.toml:", "add a [[variable]]"},
	} {
		folder := t.TempDir()
		d, err := parse(filepath.Join(folder, "study.toml"), []byte(strings.Replace(beam, c.old, c.new, 1)))
		if err == nil {
			_, err = Open(d)
		}
		require.ErrorAs(t, err, new(InputError), c.new)
		assert.ErrorContains(t, err, c.line, c.new)
		assert.ErrorContains(t, err, c.cure, c.new)
		assert.NoFileExists(t, filepath.Join(folder, "study.journal.jsonl"))
	}
}

func TestListedNumbersAreOrderedAndUnquoted(t *testing.T) {
	d := define(t, "", beam, `["steel", "aluminium"]`, "[64, 0.5, 8]\nstart = 8.0")
	h, err := newHistory(d)
	require.NoError(t, err)
	assert.Equal(t, problems.Integer, h.Task().Space[2].Kind)
	assert.Equal(t, 1.0, h.Task().Start[2])
	line, err := h.domain.inputs([]float64{2, 3, 2}).MarshalJSON()
	require.NoError(t, err)
	assert.Equal(t, `{"width": 2.0, "layers": 3, "material": 64}`, string(line))
}

func FuzzParse(f *testing.F) {
	f.Add(beam)
	f.Add("variable = [{name = 'a', values = [1, true, 'c'], start = true}]\nobjective = [{name = 'f'}]")
	f.Add("table = 'a.csv'\nepsilon = ['5%', 2]\nobjective = [{name = 'f'}, {name = 'g'}]")
	f.Fuzz(func(t *testing.T, text string) {
		d, err := parse("study.toml", []byte(text))
		if err != nil {
			require.ErrorAs(t, err, new(InputError))
		} else if d.Table.Path == "" {
			in := variables{Definition: d}
			require.NoError(t, d.task(in).Validate())
			require.Len(t, inputNames(in), len(d.Variables))
		}
	})
}

// The Python package defines studies in JSON.
func FuzzDefine(f *testing.F) {
	f.Add(`{"rules": ["a + b <= 1"], "stall": 5, "max_time": "1h", "variable": [{"name": "a", "min": 0, "max": 1, "step": 0.1},
		{"name": "b", "min": 1e-3, "max": 1, "scale": "log", "when": "k == 'x'"}, {"name": "k", "values": ["x", 2, true]}],
		"objective": [{"name": "f", "residuals": 3, "target": 0}], "constraint": [{"name": "g", "equals": 2, "tolerance": 0.1, "pattern": "g=(.*)"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "templates") || strings.Contains(text, `\u`) {
			t.Skip("it may name files")
		}
		draft, err := Define("study", []byte(text))
		if err != nil {
			require.ErrorAs(t, err, new(InputError))
		} else if draft.Table.Path == "" {
			require.NoError(t, draft.task(variables{Definition: draft.Definition}).Validate())
		}
	})
}

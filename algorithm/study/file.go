package study

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sapeo-go/sapeo/algorithm/pal"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/internal/secret"
	"github.com/sapeo-go/sapeo/internal/spelling"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/program"
)

const maxFileBytes = 1 << 20

var (
	tableKeys = []string{"ignore", "features", "text", "epsilon", "delta"}
	topKeys   = append([]string{
		"budget", "seed", "workers", "command", "timeout", "persistent", "algorithm", "noisy", "templates", "stall", "max_time", "rules",
		"variable", "objective", "constraint", "table",
	}, tableKeys...)
)

// Load reads and checks the study file at path. An error names the line and the cure.
func Load(path string) (*Definition, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(path + ".toml"); err == nil {
			return nil, inputErrorf("there is no study file %s; did you mean %[1]s.toml?", path)
		}
		return nil, inputErrorf("there is no study file %s; \"sapeo init %[1]s\" writes one", path)
	}
	if err != nil {
		return nil, InputError{err}
	}
	defer file.Close()
	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, maxFileBytes+1))
	if err != nil {
		return nil, InputError{err}
	}
	if len(text) > maxFileBytes {
		return nil, inputErrorf("%s is larger than 1 MB, the limit for a study file", path)
	}
	return parse(path, text)
}

func parse(path string, text []byte) (*Definition, error) {
	var values map[string]any
	if err := toml.Unmarshal(text, &values); err != nil {
		return nil, syntaxError(path, text, err)
	}
	d := &Definition{Path: path, positions: findPositions(text)}
	if err := d.fill(values); err != nil {
		return nil, err
	}
	return d, nil
}

// fill takes in the keys of a study file, and checks them.
func (d *Definition) fill(values map[string]any) (err error) {
	d.read(fields{definition: d, err: &err, values: values})
	if err != nil {
		return err
	}
	return d.validate()
}

func syntaxError(path string, text []byte, err error) error {
	syntax, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return inputErrorf("%s: %w", path, err)
	}
	if extension := strings.ToLower(filepath.Ext(path)); slices.Contains([]string{".csv", ".xlsx", ".json", ".jsonl", ".py"}, extension) {
		return inputErrorf("%s is no study file; name the study's TOML file first", path)
	}
	lineNumber, _ := syntax.Position()
	all := bytes.Split(text, []byte("\n"))
	line := secret.Masker{}.Text(string(bytes.TrimSpace(all[min(max(lineNumber, 1), len(all))-1])))
	cure := `write each key once, text in straight "quotes" and numbers as in 0.5, and save as UTF-8`
	if strings.Contains(line, `\`) {
		cure = `write a path with backslashes in single quotes, as in 'C:\bin\solver.exe'`
		if strings.HasPrefix(line, "pattern") {
			cure = `write a pattern in single quotes, as in 'gain\s*=\s*(\S+)'`
		}
	}
	return inputErrorf("%s, line %d: %w\n    %.200s\n%s", path, lineNumber, err, line, cure)
}

func (d *Definition) read(f fields) {
	f.allow(topKeys...)
	d.Budget = int(f.count("budget", 1, 0))
	d.Stall = int(f.count("stall", 1, 0))
	d.MaxTime = f.duration("max_time")
	d.Seed = uint64(f.count("seed", 0, 1))
	d.Workers = int(f.count("workers", 1, 1))
	d.Algorithm = field[string](f, "algorithm", `"sapeo"`)
	d.Noisy = field[bool](f, "noisy", "true")
	d.Command = f.texts("command", `["python3", "simulate.py", "--steps", "100"]`)
	d.Timeout = f.duration("timeout")
	d.Persistent = field[bool](f, "persistent", "true")
	d.Templates = f.texts("templates", `["amplifier.cir"]`)
	d.Rules = f.texts("rules", `["resin + hardener + filler == 1"]`)
	d.Table = readTable(f)
	for _, v := range f.tables("variable") {
		d.Variables = append(d.Variables, readVariable(v))
	}
	for _, o := range f.tables("objective") {
		o.allow("name", "goal", "residuals", "target", "file", "pattern")
		goal := o.choice("goal", "min", "max", "minimize", "maximize", "minimise", "maximise")
		d.Objectives = append(d.Objectives, Objective{
			Name:      field[string](o, "name", `"mass"`),
			Maximize:  strings.HasPrefix(goal, "max"),
			Residuals: int(o.count("residuals", 1, 0)),
			Target:    o.number("target"),
			Source:    readSource(o),
		})
	}
	for _, c := range f.tables("constraint") {
		d.Constraints = append(d.Constraints, readConstraint(c))
	}
}

func readConstraint(f fields) Constraint {
	f.allow("name", "min", "max", "equals", "tolerance", "file", "pattern")
	c := Constraint{Name: field[string](f, "name", `"stress"`), Min: f.number("min"), Max: f.number("max"), Equals: f.number("equals")}
	c.Source = readSource(f)
	if tolerance := f.number("tolerance"); tolerance != nil {
		if *tolerance <= 0 {
			f.fail("tolerance", "tolerance cannot be %v; give a positive number in the output's units, or remove it", *tolerance)
		}
		c.Tolerance = *tolerance
	}
	return c
}

func readTable(f fields) Table {
	t := Table{
		Path:     field[string](f, "table", `"designs.csv"`),
		Ignore:   f.texts("ignore", `["notes"]`),
		Features: f.texts("features", `["size"]`),
		Text:     f.texts("text", `["batch"]`),
	}
	for _, key := range tableKeys {
		if f.has(key) && t.Path == "" {
			f.fail(key, "%s applies to a study of a table; remove it, or name a table", key)
		}
	}
	if delta := f.number("delta"); delta != nil {
		t.Delta = *delta
		if t.Delta <= 0 || t.Delta >= 1 {
			f.fail("delta", "delta cannot be %v; give a chance between 0 and 1, such as 0.05", t.Delta)
		}
	}
	if f.has("epsilon") {
		t.Epsilon = readTolerances(f)
	}
	return t
}

func readTolerances(f fields) (tolerances []pal.Tolerance) {
	const cure = `write a share of each range as in "5%", or a list with one tolerance for each objective as in [0.5, "2%"]`
	items, isList := f.values["epsilon"].([]any)
	if !isList {
		items = []any{f.values["epsilon"]}
	}
	for _, item := range items {
		tolerance, err := pal.ParseTolerance(fmt.Sprint(item))
		if err != nil {
			f.fail("epsilon", "epsilon: %v; %s", err, cure)
		} else if tolerance.Absolute > 0 && !isList {
			f.fail("epsilon", "epsilon %v is ambiguous; %s", item, cure)
		}
		tolerances = append(tolerances, tolerance)
	}
	return tolerances
}

func readVariable(f fields) Variable {
	f.allow("name", "type", "min", "max", "step", "scale", "values", "start", "when")
	var v Variable
	v.Name = field[string](f, "name", `"width"`)
	v.When = field[string](f, "when", `"kernel == 'rbf'"`)
	kind := f.choice("type", "real", "int", "categorical", "float", "integer")
	if f.has("values") || kind == "categorical" {
		v.readCategories(f, kind)
		return v
	}
	if kind == "int" || kind == "integer" {
		v.Kind = problems.Integer
	}
	v.Log = f.choice("scale", "linear", "log") == "log"
	v.Start = f.number("start")
	if step := f.number("step"); step != nil {
		if *step <= 0 {
			f.fail("step", "step cannot be %v; give a positive number, or remove it", *step)
		}
		v.Step = *step
	}
	lower, upper := f.number("min"), f.number("max")
	if lower == nil || upper == nil {
		f.fail("", "variable %q needs both min and max, or a list of values", v.Name)
		return v
	}
	v.Min, v.Max = *lower, *upper
	return v
}

func (v *Variable) readCategories(f fields, kind string) {
	for _, key := range []string{"min", "max", "step", "scale"} {
		if f.has(key) {
			f.fail(key, "variable %q chooses from values, so it cannot have %s; remove one of them", v.Name, key)
		}
	}
	v.Kind = problems.Categorical
	numbers := 0
	for _, item := range field[[]any](f, "values", `["steel", "aluminium"]`) {
		text := categoryText(f, "values", item)
		v.Values = append(v.Values, text)
		if _, quoted := item.(string); !quoted {
			v.Unquoted = append(v.Unquoted, text)
			if text != "true" && text != "false" {
				numbers++
			}
		}
	}
	if numbers < len(v.Values) && kind != "" && kind != "categorical" {
		f.fail("type", "the values of variable %q are not of type %q; remove the type", v.Name, kind)
	}
	v.Ordered = numbers == len(v.Values) && kind != "categorical"
	if v.Ordered {
		slices.SortStableFunc(v.Values, func(a, b string) int { return cmp.Compare(number.Parse(a), number.Parse(b)) })
	}
	if f.has("start") {
		start := categoryText(f, "start", f.values["start"])
		v.Start = new(float64(v.index(start)))
		if *v.Start < 0 {
			f.fail("start", "variable %q cannot start at %q; %s", v.Name, start, spelling.Suggestion(start, v.Values))
		}
	}
}

func categoryText(f fields, key string, item any) string {
	switch item := item.(type) {
	case string, bool, int64:
		return fmt.Sprint(item)
	case float64:
		if number.Finite(item) {
			return program.NewInput(problems.Variable{}, item).Text()
		}
	}
	f.fail(key, "%s cannot hold %s; give text in quotes, finite numbers, true or false", key, describe(item))
	return ""
}

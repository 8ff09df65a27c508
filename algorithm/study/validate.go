package study

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/internal/spelling"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/program"
)

// The limits of a study.
const (
	maxWorkers   = 10_000
	maxVariables = 1000
)

// InputError is a fault in a study file or in what was told. Nothing was recorded.
type InputError struct{ Err error }

func (e InputError) Error() string { return e.Err.Error() }

func (e InputError) Unwrap() error { return e.Err }

func inputErrorf(format string, args ...any) error { return InputError{fmt.Errorf(format, args...)} }

// validate reports the first setting that is missing or contradicts another.
func (d *Definition) validate() error {
	hasTable := d.Table.Path != ""
	switch {
	case d.Path == "":
		return InputError{errors.New("a study needs a Path, beside which it keeps its journal")}
	case d.Budget < 0:
		return d.fault("budget", "budget cannot be %d; give at least 1", d.Budget)
	case d.Workers < 0 || d.Workers > maxWorkers:
		return d.fault("workers", "workers cannot be %d; give 1 to %d", d.Workers, maxWorkers)
	case len(d.Variables) == 0 && !hasTable:
		return d.fault("", "the study has no variable; add a [[variable]] with name, min and max, or name a table")
	case len(d.Objectives) == 0:
		return d.fault("", "the study has no objective; add an [[objective]] with a name")
	case hasTable && len(d.Variables) > 0:
		return d.fault("table", "a study has a table or variables, not both; remove one of them")
	case len(d.Table.Epsilon) > 1 && len(d.Table.Epsilon) != len(d.Objectives):
		return d.fault("epsilon", "epsilon has %d tolerances for %d objectives; give one for each", len(d.Table.Epsilon), len(d.Objectives))
	case hasTable && len(d.Rules) > 0:
		return d.fault("rules", "a study of a table cannot have rules; remove the rows that break them")
	}
	if err := cmp.Or(d.validateNames(), d.validateVariables()); err != nil {
		return err
	}
	return cmp.Or(d.validateRules(), d.validateResiduals(), d.validateConstraints(), d.validateSources(), d.validateStopping())
}

func (d *Definition) validateNames() error {
	var seen []string
	var err error
	check := func(table string, i int, name string) {
		path := keyPath(keyPath(table, i), "name")
		switch {
		case err != nil:
		case strings.TrimSpace(name) == "":
			err = d.fault(path, "this %s has no name; add name = \"...\"", table)
		case slices.Contains(seen, name):
			err = d.fault(path, "the name %q is used twice; give each variable and output its own", name)
		case table == "variable" && (name == program.DirName || strings.ContainsAny(name, "{}")):
			err = d.fault(path, "a variable cannot be named %q, which would be misread in the command; rename it", name)
		}
		seen = append(seen, name)
	}
	for i, v := range d.Variables {
		check("variable", i, v.Name)
	}
	for i, o := range d.Objectives {
		check("objective", i, o.Name)
	}
	for i, c := range d.Constraints {
		check("constraint", i, c.Name)
	}
	return err
}

func (d *Definition) validateVariables() error {
	if len(d.Variables) > maxVariables {
		return d.fault(keyPath("variable", maxVariables), "a study can have %d variables; use fewer", maxVariables)
	}
	for i, v := range d.Variables {
		path := keyPath("variable", i)
		if err := v.Validate(); err != nil {
			key, cure := v.cure(err)
			return d.fault(keyPath(path, key), "variable %q: %w; %s", v.Name, err, cure)
		}
		if v.Start != nil && !v.Allows(*v.Start) {
			return d.fault(keyPath(path, "start"), "variable %q cannot start at %v; give %s", v.Name, *v.Start, v.allowed())
		}
		if slices.ContainsFunc(v.Unquoted, func(text string) bool { return !json.Valid([]byte(text)) }) {
			return d.fault(path, "variable %q: the unquoted values %q must be numbers or booleans", v.Name, v.Unquoted)
		}
	}
	return nil
}

// cure says which key of an invalid variable to change, and how.
func (v Variable) cure(fault error) (key, cure string) {
	switch {
	case errors.Is(fault, problems.ErrStep):
		return "step", "change the step, or remove it"
	case v.Kind == problems.Categorical:
		return "values", `list each choice once, as in values = ["steel", "aluminium"]`
	case v.Min > v.Max:
		return "min", "swap min and max"
	case v.Log && v.Min <= 0:
		return "min", "raise min above 0, or remove the scale"
	case v.Kind == problems.Integer:
		return "min", "round min and max, or remove the type"
	}
	return "min", "narrow the range"
}

func (d *Definition) validateConstraints() error {
	usable := func(limit *float64) bool { return limit == nil || number.Finite(*limit) }
	for i, c := range d.Constraints {
		path := keyPath("constraint", i)
		switch {
		case cmp.Or(c.Min, c.Max, c.Equals) == nil || !usable(c.Min) || !usable(c.Max) || !usable(c.Equals):
			return d.fault(path, "constraint %q needs a finite limit; add min, max or both, or equals", c.Name)
		case c.Equals != nil && cmp.Or(c.Min, c.Max) != nil:
			return d.fault(keyPath(path, "equals"), "constraint %q has equals beside min or max; remove one of them", c.Name)
		case c.Tolerance != 0 && c.target() == nil:
			return d.fault(keyPath(path, "tolerance"), "constraint %q has a tolerance, which belongs to equals; remove it, or widen the limits", c.Name)
		case c.Tolerance < 0 || !number.Finite(c.Tolerance):
			return d.fault(keyPath(path, "tolerance"), "constraint %q cannot have the tolerance %v; give a positive number", c.Name, c.Tolerance)
		case c.Min != nil && c.Max != nil && *c.Min > *c.Max:
			return d.fault(keyPath(path, "min"), "constraint %q has its min %v above its max %v; swap them", c.Name, *c.Min, *c.Max)
		}
	}
	return nil
}

// lonePlaceholder matches an argument such as {name} or --key={name}. Braces
// elsewhere may be the text of a script.
var lonePlaceholder = regexp.MustCompile(`^(?:[\w.-]+=|-\w)?\{([\pL_][\pL\d_]*)\}$`)

// validateCommand checks the placeholders against the names of the inputs.
func (d *Definition) validateCommand(names []string) error {
	names = append(slices.Clip(names), program.DirName)
	if d.programConfig().StartsInOwnFolder() {
		names = append(names, program.StudyName)
	}
	for _, name := range names {
		if d.Persistent && program.Mentions(d.Command, name) {
			return d.fault("command", "a persistent program starts only once, so its command cannot hold {%s}; "+
				"read the variables from standard input, or remove persistent", name)
		}
	}
	for _, argument := range d.Command {
		match := lonePlaceholder.FindStringSubmatch(argument)
		if match != nil && !slices.Contains(names, match[1]) && argument != "{print}" { // a whole awk program
			return d.fault("command", "the command holds {%s}, which is no variable; %s", match[1], spelling.Suggestion(match[1], names))
		}
	}
	return nil
}

package study

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sapeo-go/sapeo/algorithm"
	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/internal/spelling"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/program"
)

// domain is where a study's points come from: its variables, or a table's rows.
type domain interface {
	space() problems.Space
	// inputs gives a point's values by name, and point undoes it. A point may lie
	// beyond the space's bounds.
	inputs(x []float64) program.Inputs
	point(value lookup) ([]float64, error)
	// features are the coordinates of a point that a person or a model looks at.
	features(x []float64) []float64
	featureSpace() problems.Space
	// optimizer returns a new optimiser, and whether its requests depend on more
	// than the set of results.
	optimizer() (optimizer algorithm.Optimizer, needsReplay bool, err error)
	describe(*shape)
}

// lookup gives the text of a named value, if there is one.
type lookup func(name string) (text string, ok bool)

func lookupIn(values map[string]json.RawMessage) lookup {
	return func(name string) (string, bool) {
		value, ok := values[name]
		return program.Input{Value: value}.Text(), ok
	}
}

// domain checks the definition, and reads its table if it has one.
func (d *Definition) domain() (found domain, notes []string, err error) {
	if err := d.validate(); err != nil {
		return nil, nil, err
	}
	found = variables{d, d.ruledTask().Domain().Whole()}
	if d.Table.Path != "" {
		if found, notes, err = loadRows(d); err != nil {
			return nil, nil, err
		}
	}
	return found, notes, d.validateCommand(inputNames(found))
}

func inputNames(in domain) []string {
	return list.Map(in.inputs(middle(in.space().Domain())), func(input program.Input) string { return input.Name })
}

func middle(cube problems.Domain) []float64 { return cube.Decode(cube.Middle()) }

// task describes what is measured: the outputs as the program prints them.
func (d *Definition) task(in domain) problems.Task {
	task := problems.Task{
		Space: in.space(), Rules: d.Rules, Objectives: len(d.Objectives), Constraints: len(d.Constraints),
		Residuals: d.residualCounts(), Noisy: d.Noisy,
	}
	task.Start = d.start(task)
	return task
}

// start returns the point to begin with, or nil. Variables without a start make way for the rules.
func (d *Definition) start(task problems.Task) []float64 {
	if !slices.ContainsFunc(d.Variables, func(v Variable) bool { return v.Start != nil }) {
		return nil
	}
	given, withStarts := slices.Clone(task.Space), middle(task.Space.Domain())
	for i, v := range d.Variables {
		if v.Start != nil {
			withStarts[i] = v.Tidy(*v.Start)
			given[i].Min, given[i].Max, given[i].Step = withStarts[i], withStarts[i], 0
			if v.Kind == problems.Categorical {
				given[i].Kind = problems.Integer
			}
		}
	}
	rest := problems.Task{Space: given, Rules: task.Rules, Objectives: 1}
	if task.Domain().Check(withStarts) == nil || rest.Validate() != nil {
		return withStarts
	}
	return middle(rest.Domain())
}

// Program returns the study's command as a problem for Study.Run. Its outcomes
// are the outputs as printed: goals and limits are not applied.
func (d *Definition) Program() (*program.Program, error) {
	in, _, err := d.domain()
	if err != nil {
		return nil, err
	}
	if len(d.Command) == 0 || d.Command[0] == "" {
		return nil, d.fault("command", `the study has no command; add one such as command = ["python3", "simulate.py"], or use ask and tell`)
	}
	config := d.programConfig()
	config.Inputs = in.inputs
	if config.Templates, err = d.readTemplates(inputNames(in)); err != nil {
		return nil, err
	}
	simulator, err := program.New(d.task(in), config)
	if err != nil {
		return nil, d.fault("command", "%w", err)
	}
	return simulator, nil
}

// programConfig lacks the inputs, and the text of the templates.
func (d *Definition) programConfig() program.Config {
	return program.Config{
		Command: d.Command, Outputs: d.OutputNames(), Sources: d.sources(),
		Templates: list.Map(d.Templates, func(name string) program.Template { return program.Template{Name: name} }),
		Folder:    d.folder(), Scratch: d.StatePath(".work"), Timeout: d.Timeout, Persistent: d.Persistent,
	}
}

// variables is the domain of a study that declares variables.
type variables struct {
	*Definition
	cube problems.Domain
}

func (d variables) space() problems.Space { return list.Map(d.Variables, Variable.searched) }

func (d variables) inputs(x []float64) program.Inputs {
	inputs := make(program.Inputs, len(x))
	for i, v := range d.Variables {
		inputs[i] = program.NewInput(v.Variable, x[i])
		if v.Kind == problems.Categorical && slices.Contains(v.Unquoted, v.Values[int(x[i])]) {
			inputs[i].Value = []byte(v.Values[int(x[i])])
		}
	}
	for _, i := range d.cube.Absent(x) {
		inputs[i].Absent = true
	}
	return inputs
}

// point needs no value for a variable that is absent, and ignores any.
func (d variables) point(value lookup) ([]float64, error) {
	x, faults := make([]float64, len(d.Variables)), make([]error, len(d.Variables))
	for i, v := range d.Variables {
		if x[i], faults[i] = v.read(value); faults[i] != nil {
			x[i] = math.NaN()
		}
	}
	for _, i := range d.cube.Absent(x) {
		faults[i] = nil
	}
	if err := cmp.Or(faults...); err != nil {
		return nil, err
	}
	return d.cube.Canonical(x), nil
}

func (v Variable) read(value lookup) (float64, error) {
	text, ok := value(v.Name)
	switch {
	case !ok:
		return 0, fmt.Errorf("variable %q has no value", v.Name)
	case v.Kind == problems.Categorical:
		if index := v.index(text); index >= 0 {
			return float64(index), nil
		}
		return 0, fmt.Errorf("variable %q cannot be %.40q; %s", v.Name, text, spelling.Suggestion(text, v.Values))
	}
	if x := v.Tidy(number.Parse(text)); number.Finite(x) {
		return x, nil
	}
	return 0, fmt.Errorf("variable %q cannot be %.40q; give %s", v.Name, text, v.allowed())
}

func (d variables) features(x []float64) []float64 { return x }

func (d variables) featureSpace() problems.Space {
	return list.Map(d.Variables, func(v Variable) problems.Variable { return v.Variable })
}

func (d variables) optimizer() (algorithm.Optimizer, bool, error) {
	task := d.task(d)
	task.Constraints = d.countLimits()
	parts := d.Catalog
	if parts == nil {
		parts = catalog.New()
	}
	optimizer, err := parts.Build(cmp.Or(d.Algorithm, "sapeo"), catalog.Run{Task: task, Seed: d.Seed, Budget: d.Budget})
	if err != nil {
		return nil, false, d.fault("algorithm", "%w", err)
	}
	return optimizer, true, nil
}

// searched is the variable as an optimiser sees it.
func (v Variable) searched() problems.Variable {
	if v.Kind == problems.Categorical && v.Ordered {
		return problems.Variable{Name: v.Name, Kind: problems.Integer, Max: float64(len(v.Values) - 1), Values: v.Values, When: v.When}
	}
	return v.Variable
}

// index finds a category by its text, or a number or boolean however it is written.
// It is −1 if there is none.
func (v Variable) index(text string) int {
	if i := slices.Index(v.Values, text); i >= 0 {
		return i
	}
	return slices.IndexFunc(v.Values, func(value string) bool {
		return slices.Contains(v.Unquoted, value) && (number.Parse(value) == number.Parse(text) || strings.EqualFold(value, text))
	})
}

func (v Variable) allowed() string {
	switch {
	case v.Kind == problems.Categorical:
		return "one of " + strings.Join(v.Values, ", ")
	case v.Step != 0:
		return fmt.Sprintf("a number from %v to %v in steps of %v", v.Min, v.Max, v.Step)
	case v.Kind == problems.Integer:
		return fmt.Sprintf("a whole number from %.0f to %.0f", v.Min, v.Max)
	}
	return fmt.Sprintf("a number from %v to %v", v.Min, v.Max)
}

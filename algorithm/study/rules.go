package study

import (
	"errors"
	"slices"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/program"
)

// ruledTask is enough of the study's task to say which points it allows.
func (d *Definition) ruledTask() problems.Task {
	return problems.Task{Space: list.Map(d.Variables, Variable.searched), Rules: d.Rules, Objectives: 1}
}

// validateRules also covers conditions. It needs valid variables.
func (d *Definition) validateRules() error {
	task := d.ruledTask()
	err := task.Validate()
	if fault, ok := errors.AsType[problems.WhenError](err); ok {
		return d.fault(keyPath(keyPath("variable", fault.Variable), "when"), "%w", fault)
	}
	if fault, ok := errors.AsType[problems.RuleError](err); ok {
		return d.fault(keyPath("rules", fault.Rule), "%w", fault)
	}
	if start := d.start(task); start != nil {
		if err := task.Domain().Check(start); err != nil {
			first := slices.IndexFunc(d.Variables, func(v Variable) bool { return v.Start != nil })
			return d.fault(keyPath(keyPath("variable", first), "start"), "the study cannot start there: %w; change a start, or remove it", err)
		}
	}
	return nil
}

// withAbsent returns the recorded values of the point x, with stand-ins for those that are absent.
func (h *History) withAbsent(recorded program.Inputs, x []float64) program.Inputs {
	if h.cube.Absent(x) == nil {
		return recorded
	}
	return list.Map(h.domain.inputs(x), func(input program.Input) program.Input {
		if input.Absent {
			return input
		}
		return recorded[slices.IndexFunc(recorded, func(other program.Input) bool { return other.Name == input.Name })]
	})
}

// ruleHint completes the note on results outside the study.
func (h *History) ruleHint() string {
	if len(h.Definition.Rules) == 0 {
		return ""
	}
	return ", or break a rule"
}

// noteBrokenRules speaks of the new results that cannot be the best.
func (b *batch) noteBrokenRules(note func(format string, args ...any)) {
	broken := list.Filter(b.entries, func(e *entry) bool {
		return !e.known && e.result.place != nil && b.cube.Check(e.result.place) != nil
	})
	if len(broken) > 0 {
		first := broken[0].result
		note("%d of these results inform the model but cannot be the best, such as evaluation %d: %v", len(broken), first.ID, b.cube.Check(first.place))
	}
}

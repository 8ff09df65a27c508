package study

import (
	"errors"
	"slices"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems"
)

// validateRules needs valid variables.
func (d *Definition) validateRules() error {
	if len(d.Rules) == 0 {
		return nil
	}
	task := problems.Task{Space: variables{d}.space(), Rules: d.Rules, Objectives: 1}
	if fault, ok := errors.AsType[problems.RuleError](task.Validate()); ok {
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

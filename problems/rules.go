package problems

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sapeo-go/sapeo/internal/expression"
	"github.com/sapeo-go/sapeo/internal/list"
)

// ErrRule marks a point that breaks one of a task's Rules.
var ErrRule = errors.New("it breaks the rule")

// RuleError is a fault in a task's Rules.
type RuleError struct {
	// Rule is the index of the first one at fault.
	Rule int
	Err  error
}

func (e RuleError) Error() string { return e.Err.Error() }

func (e RuleError) Unwrap() error { return e.Err }

// askedTolerance is that of equalities at the points that a domain makes. They thus
// still hold when someone adds their terms in another order.
const askedTolerance = expression.Tolerance / 100

// rules are what ties the variables of a domain together.
type rules struct {
	space        Space
	clauses      []clause
	conditionals []conditional
	// derived variables have no axis.
	derived []derived
	// anchors returns the coordinates of some allowed points.
	anchors func() [][]float64
}

// clause is a rule, or a part that "and" joins to the rest of it.
type clause struct {
	*expression.Condition
	rule string
	// solved says that the derived variables meet it.
	solved bool
	// follows says, by variable, whether it may change with that one, if none is conditional.
	follows []bool
}

// Domain returns the image of a valid task's space under its rules and conditions.
// A variable that a linear equality determines has no axis.
func (t Task) Domain() Domain {
	d, _ := t.domain()
	return d
}

func (t Task) ruled() bool { return len(t.Rules) > 0 || t.Space.hasConditions() }

func (t Task) domain() (Domain, error) {
	if !t.ruled() {
		return t.Space.Domain(), nil
	}
	conditionals, err := t.Space.conditionals()
	if err != nil {
		return t.Space.Domain(), err
	}
	r := &rules{space: t.Space, conditionals: conditionals}
	names := t.Space.names()
	for i, text := range t.Rules {
		condition, err := expression.Parse(text, names)
		if err != nil {
			return t.Space.Domain(), RuleError{i, fmt.Errorf("the rule %.200q: %w", text, err)}
		}
		for _, part := range condition.Clauses() {
			r.clauses = append(r.clauses, clause{Condition: part, rule: text})
		}
	}
	r.eliminate()
	r.link()
	boxed := slices.Clone(t.Space)
	for _, v := range r.derived {
		boxed[v.index] = Variable{}
	}
	d := boxed.Domain()
	d.rules = r
	r.anchors = sync.OnceValue(func() [][]float64 { return d.findAllowed(mostAnchors) })
	return d, nil
}

// link finds the variables that each clause follows, itself or through a derived one.
func (r *rules) link() {
	for k := range r.clauses {
		follows := make([]bool, len(r.space))
		for _, i := range r.clauses[k].Variables() {
			follows[i] = true
		}
		for _, v := range r.derived {
			for i := range follows {
				follows[i] = follows[i] || follows[v.index] && v.weights[i] != 0
			}
		}
		r.clauses[k].follows = follows
	}
}

// names are what expressions know of the variables. One without a name is x1, x2 and so on.
func (s Space) names() []expression.Variable {
	names := make([]expression.Variable, len(s))
	for i, v := range s {
		names[i] = expression.Variable{Name: cmp.Or(v.Name, "x"+strconv.Itoa(i+1)), Values: v.Values}
	}
	return names
}

// validateRules refuses faulty expressions, and rules that no point is found to meet.
func (t Task) validateRules() error {
	if !t.ruled() {
		return nil
	}
	d, err := t.domain()
	switch {
	case err != nil:
		return err
	case d.findAllowed(1) == nil:
		return t.conflict()
	case t.Start != nil && d.Check(t.Start) != nil:
		return fmt.Errorf("starting point: %w", d.Check(t.Start))
	}
	return nil
}

// conflict names rules that cannot be met together, none of which is spare.
func (t Task) conflict() error {
	needed := t.Rules
	for i := len(needed) - 1; i >= 0 && len(needed) > 1; i-- {
		fewer := Task{Space: t.Space, Rules: slices.Delete(slices.Clone(needed), i, i+1)}
		if fewer.Domain().findAllowed(1) == nil {
			needed = fewer.Rules
		}
	}
	what := fmt.Sprintf("the rule %q; loosen it", needed[0])
	if len(needed) > 1 {
		what = fmt.Sprintf("the rules %s together; loosen one", strings.Join(list.Map(needed, strconv.Quote), " and "))
	}
	return RuleError{slices.Index(t.Rules, needed[0]), fmt.Errorf("no point was found that meets %s, or widen the variables' ranges", what)}
}

// Ruled reports whether the task has rules or conditions.
func (d Domain) Ruled() bool { return d.rules != nil }

// Check reports, by [ErrRule], a rule that the point x of the space breaks.
func (d Domain) Check(x []float64) error {
	if d.rules == nil {
		return nil
	}
	x = d.rules.hide(x)
	for _, c := range d.rules.clauses {
		if !c.Holds(x, expression.Tolerance) {
			return fmt.Errorf("%w %q", ErrRule, c.rule)
		}
	}
	return nil
}

// Allows reports whether the point that u decodes to meets the rules.
func (d Domain) Allows(u []float64) bool { return d.rules == nil || d.broken(u, 1) == 0 }

// stillAllows is Allows for a point that was allowed until u[axis] changed. It checks only
// what follows that axis. It updates x, which is what u decoded to but for that axis.
func (d Domain) stillAllows(u, x []float64, axis int) bool {
	a := &d.Axes[axis]
	if d.rules.conditionals != nil || a.index < 0 {
		return d.Allows(u)
	}
	a.place(x, u[axis])
	d.rules.derive(x)
	for k := range d.rules.clauses {
		if c := &d.rules.clauses[k]; c.follows[a.index] && !c.Holds(x, askedTolerance) {
			return false
		}
	}
	return true
}

// broken counts the clauses that do not hold at u, up to a limit.
func (d Domain) broken(u []float64, limit int) (count int) {
	if len(d.rules.clauses) == 0 {
		return 0
	}
	x := d.rules.hide(d.Decode(u))
	for i := 0; i < len(d.rules.clauses) && count < limit; i++ {
		if !d.rules.clauses[i].Holds(x, askedTolerance) {
			count++
		}
	}
	return count
}

// Whole returns the domain with an axis for each variable that is not fixed, as
// [Space.Domain] has, in which equalities are rules like any other.
func (d Domain) Whole() Domain {
	if d.rules == nil {
		return d
	}
	whole, r := d.rules.space.Domain(), *d.rules
	r.derived = nil
	r.clauses = list.Map(r.clauses, func(c clause) clause { return clause{Condition: c.Condition, rule: c.rule} })
	r.link()
	r.anchors = sync.OnceValue(func() [][]float64 {
		return list.Map(d.rules.anchors(), func(u []float64) []float64 { return whole.Encode(d.Decode(u)) })
	})
	whole.rules = &r
	return whole
}

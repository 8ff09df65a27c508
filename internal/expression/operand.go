package expression

import (
	"math"
	"slices"
	"strings"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/internal/spelling"
)

// operand is a part of an expression, in each of the types that it can have.
type operand struct {
	source    string
	term      *term
	condition *Condition
	// literal is the value as written, if it is one that a choice could have.
	literal *string
	// values are those of the variable, if it is a choice.
	values   []string
	variable int
}

func newVariable(v Variable, index int) operand {
	o := operand{values: v.Values, variable: index}
	if sizes := list.Map(v.Values, number.Parse); !slices.ContainsFunc(sizes, math.IsNaN) {
		o.term = &term{operation: variable, variable: index, variables: []int{index}}
		if len(sizes) > 0 {
			o.term.sizes = sizes
		}
	} else if !slices.ContainsFunc(v.Values, func(value string) bool { return value != "true" && value != "false" }) {
		o.condition = o.is(slices.Index(v.Values, "true"))
	}
	return o
}

func (o operand) index(x []float64) int {
	return min(max(int(math.Round(x[o.variable])), 0), len(o.values)-1)
}

// is returns the condition that a choice has the value with this index.
func (o operand) is(index int) *Condition {
	return &Condition{relation: chosen, variables: []int{o.variable}, test: func(x []float64) bool { return o.index(x) == index }}
}

func (p *parser) asTerm(o operand) *term {
	switch {
	case o.term != nil:
		return o.term
	case o.values != nil:
		p.fail("%s is a choice, not a number; compare it as in %[1]s == '%s'", o.source, o.values[0])
	case o.condition != nil:
		p.fail("%s is true or false, not a number; join conditions with and, or", o.source)
	default:
		p.fail("%s is text, not a number; compare text only with a choice, by == or !=", o.source)
	}
	return fixed(0)
}

func (p *parser) asCondition(o operand) *Condition {
	switch {
	case o.condition != nil:
		return o.condition
	case o.values != nil:
		p.fail("%s is a choice, not true or false; compare it as in %[1]s == '%s'", o.source, o.values[0])
	default:
		p.fail("%s is not true or false; compare it with ==, <= or >=", o.source)
	}
	return join(all)
}

func (p *parser) compare(operator string, a, b operand) *Condition {
	switch operator {
	case "==":
		return p.equate(a, b)
	case "!=":
		return p.equate(a, b).negated()
	case ">=":
		return p.relate(atMost, b, a)
	case "<=":
		return p.relate(atMost, a, b)
	case "<":
		return p.relate(above, b, a)
	}
	return p.relate(above, a, b)
}

func (p *parser) relate(r relation, a, b operand) *Condition {
	sides := combine(difference, p.asTerm(a), negative(p.asTerm(b)))
	return &Condition{relation: r, difference: sides, variables: sides.variables}
}

func (p *parser) equate(a, b operand) *Condition {
	if a.values == nil && b.values != nil {
		a, b = b, a
	}
	switch {
	case a.values != nil && b.literal != nil:
		index := slices.IndexFunc(a.values, func(value string) bool { return value == *b.literal || number.Parse(value) == number.Parse(*b.literal) })
		if index < 0 {
			p.fail("%s cannot be %s; %s", a.source, b.source, spelling.Suggestion(*b.literal, a.values))
		}
		return a.is(index)
	case a.values != nil && b.values != nil && (a.term == nil || b.term == nil):
		same := func(x []float64) bool { return a.values[a.index(x)] == b.values[b.index(x)] }
		return &Condition{relation: chosen, variables: union([]int{a.variable}, []int{b.variable}), test: same}
	case a.condition != nil && b.condition != nil:
		p.fail("%s and %s are both conditions; join them with and, or", a.source, b.source)
	}
	return p.relate(equal, a, b)
}

// unknown refuses a name that no variable has.
func (p *parser) unknown(name string) {
	for _, v := range p.variables {
		if slices.Contains(v.Values, name) {
			p.fail("there is no variable %q; write a value in quotes, as in %s == '%[1]s'", name, v.Name)
		}
		if strings.HasPrefix(v.Name, name) && token.FindString(v.Name) == name {
			p.fail("there is no variable %q; write a name with other signs than letters in backquotes, as in `%s`", name, v.Name)
		}
	}
	p.fail("there is no variable %q; %s", name, spelling.Suggestion(name, list.Map(p.variables, func(v Variable) string { return v.Name })))
}

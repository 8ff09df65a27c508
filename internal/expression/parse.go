package expression

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/internal/spelling"
)

// maxTokens bounds the time and the stack that an expression takes.
const maxTokens = 5000

// token matches a name, a number, something in quotes, an operator, or any other sign.
var token = regexp.MustCompile(`[\pL_][\pL\d_]*|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|'[^']*'|"[^"]*"|` + "`[^`]*`" + `|[=!<>]=|&&|\|\||\*\*|\S`)

// Parse reads a condition on the variables. An error says how to mend it.
func Parse(text string, variables []Variable) (*Condition, error) {
	p := parser{text: text, tokens: token.FindAllStringIndex(text, maxTokens+1), variables: variables}
	if len(p.tokens) > maxTokens {
		return nil, fmt.Errorf("it has more than %d names, numbers and signs; split it", maxTokens)
	}
	whole := p.disjunction()
	if p.peek() != "" {
		p.unexpected("an operator such as <=, + or and")
	}
	return p.asCondition(whole), p.err
}

// parser descends from the loosest operator to the tightest. It keeps the first
// error, and then sees no more tokens.
type parser struct {
	text      string
	tokens    [][]int
	next      int
	variables []Variable
	err       error
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
}

func (p *parser) unexpected(wanted string) {
	switch found := p.peek(); found {
	case "":
		p.fail("it ends too soon; add %s", wanted)
	case "=":
		p.fail("a single = compares nothing; write ==")
	default:
		p.fail("%.40q is out of place; write %s there", found, wanted)
	}
}

func (p *parser) peek() string {
	if p.err != nil || p.next == len(p.tokens) {
		return ""
	}
	return p.text[p.tokens[p.next][0]:p.tokens[p.next][1]]
}

// take passes the next token if it is one of these.
func (p *parser) take(tokens ...string) bool {
	found := slices.Contains(tokens, p.peek())
	if found {
		p.next++
	}
	return found
}

func (p *parser) expect(token string) {
	if !p.take(token) {
		p.unexpected(token)
	}
}

// since gives o its source: the tokens from first on.
func (p *parser) since(first int, o operand) operand {
	if first < p.next {
		o.source = p.text[p.tokens[first][0]:p.tokens[p.next-1][1]]
	}
	return o
}

func (p *parser) disjunction() operand { return p.logic(some, p.conjunction, "or", "||") }

func (p *parser) conjunction() operand { return p.logic(all, p.negation, "and", "&&") }

func (p *parser) logic(r relation, part func() operand, operators ...string) operand {
	first := p.next
	o := part()
	for p.take(operators...) {
		o = p.since(first, operand{condition: join(r, p.asCondition(o), p.asCondition(part()))})
	}
	return o
}

func (p *parser) negation() operand {
	if first := p.next; p.take("not", "!") {
		return p.since(first, operand{condition: p.asCondition(p.negation()).negated()})
	}
	return p.comparison()
}

// comparison also reads a chain, such as 0 < x < 1, and membership of a list.
func (p *parser) comparison() operand {
	first := p.next
	left := p.sum()
	if negate := p.take("not"); negate || p.peek() == "in" {
		p.expect("in")
		p.expect("[")
		var options []*Condition
		for _, option := range p.list("]") {
			options = append(options, p.equate(left, option))
		}
		member := join(some, options...)
		if negate {
			member = member.negated()
		}
		return p.since(first, operand{condition: member})
	}
	var links []*Condition
	for operator := p.peek(); p.take("==", "!=", "<", "<=", ">", ">="); operator = p.peek() {
		right := p.sum()
		links = append(links, p.compare(operator, left, right))
		left = right
	}
	if links == nil {
		return left
	}
	return p.since(first, operand{condition: join(all, links...)})
}

func (p *parser) list(closing string) []operand {
	items := []operand{p.sum()}
	for p.take(",") {
		items = append(items, p.sum())
	}
	p.expect(closing)
	return items
}

func (p *parser) sum() operand { return p.arithmetic(p.product, "+", "-") }

func (p *parser) product() operand { return p.arithmetic(p.signed, "*", "/", "%") }

func (p *parser) arithmetic(part func() operand, operators ...string) operand {
	first := p.next
	o := part()
	for operator := p.peek(); p.take(operators...); operator = p.peek() {
		o = p.since(first, operand{term: calculate(operator, p.asTerm(o), p.asTerm(part()))})
	}
	return o
}

func calculate(operator string, a, b *term) *term {
	switch operator {
	case "+":
		return add(a, b)
	case "-":
		return add(a, negative(b))
	case "*":
		return combine(product, a, b)
	case "/":
		return combine(quotient, a, b)
	}
	return apply(math.Mod, a, b)
}

// signed also reads powers, which bind tighter than a sign, and to the right.
func (p *parser) signed() operand {
	first := p.next
	if p.take("-") {
		return p.since(first, operand{term: negative(p.asTerm(p.signed()))})
	}
	p.take("+")
	o := p.since(first, p.atom())
	if p.take("^", "**") {
		return p.since(first, operand{term: apply(math.Pow, p.asTerm(o), p.asTerm(p.signed()))})
	}
	return o
}

func (p *parser) atom() operand {
	word := p.peek()
	initial, _ := utf8.DecodeRuneInString(word)
	switch {
	case p.take("("):
		inner := p.disjunction()
		p.expect(")")
		return inner
	case len(word) > 1 && strings.ContainsRune("'\"`", initial):
		p.next++
		if word = word[1 : len(word)-1]; initial == '`' {
			return p.name(word)
		}
		return operand{literal: &word}
	case unicode.IsLetter(initial) || initial == '_':
		p.next++
		if p.take("(") {
			return operand{term: p.call(word)}
		}
		return p.name(word)
	case !math.IsNaN(number.Parse(word)):
		p.next++
		return operand{term: fixed(number.Parse(word)), literal: &word}
	}
	p.unexpected("a variable, a number or a value in quotes")
	return operand{}
}

func (p *parser) name(word string) operand {
	if i := slices.IndexFunc(p.variables, func(v Variable) bool { return v.Name == word }); i >= 0 {
		return newVariable(p.variables[i], i)
	}
	switch word {
	case "true":
		return operand{condition: join(all), literal: &word}
	case "false":
		return operand{condition: join(some), literal: &word}
	case "pi":
		return operand{term: fixed(math.Pi)}
	}
	p.unknown(word)
	return operand{}
}

func (p *parser) call(name string) *term {
	one, several := ofOne[name], ofSeveral[name]
	if one == nil && several == nil {
		known := slices.Concat(slices.Sorted(maps.Keys(ofOne)), slices.Sorted(maps.Keys(ofSeveral)))
		p.fail("there is no function %q; %s", name, spelling.Suggestion(name, known))
	}
	arguments := p.list(")")
	result := p.asTerm(arguments[0])
	if one != nil {
		if len(arguments) > 1 {
			p.fail("%s takes one number, not %d", name, len(arguments))
		}
		return apply(func(a, _ float64) float64 { return one(a) }, result, fixed(0))
	}
	for _, argument := range arguments[1:] {
		result = apply(several, result, p.asTerm(argument))
	}
	return result
}

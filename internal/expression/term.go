package expression

import (
	"math"
	"slices"
)

// term is a number that depends on a point.
type term struct {
	operation operation
	value     float64 // of a constant
	variable  int
	// sizes, unless nil, are the numbers for which the variable holds an index.
	sizes       []float64
	addends     []*term // of a sum
	left, right *term
	function    func(a, b float64) float64
	variables   []int
}

type operation int

const (
	constant operation = iota
	variable
	sum
	difference // the sum of one side of a comparison and minus the other
	product
	quotient
	call
)

func fixed(value float64) *term { return &term{value: value} }

func combine(op operation, left, right *term) *term {
	return &term{operation: op, left: left, right: right, variables: union(left.variables, right.variables)}
}

// add keeps a chain of sums in one term, which is then evaluated without recursion. It uses up left.
func add(left, right *term) *term {
	addends := []*term{left}
	if left.operation == sum {
		addends = left.addends
	}
	return &term{operation: sum, addends: append(addends, right), variables: union(left.variables, right.variables)}
}

func negative(t *term) *term { return combine(product, fixed(-1), t) }

func apply(function func(a, b float64) float64, left, right *term) *term {
	t := combine(call, left, right)
	t.function = function
	return t
}

// absent, as a size, marks a term that lacks a variable. A sum does without such terms.
const absent = -1

// at returns the value at x, and the size of the largest term in it, on which its
// rounding error depends.
func (t *term) at(x []float64) (value, size float64) {
	switch t.operation {
	case constant:
		return t.value, math.Abs(t.value)
	case variable:
		if value = x[t.variable]; math.IsNaN(value) {
			return 0, absent
		}
		if t.sizes != nil {
			value = interpolate(t.sizes, value)
		}
		return value, math.Abs(value)
	case sum:
		return t.sumAt(x)
	}
	a, sizeA := t.left.at(x)
	b, sizeB := t.right.at(x)
	if sizeA == absent || sizeB == absent {
		return 0, absent
	}
	switch t.operation {
	case difference:
		return a + b, max(sizeA, sizeB)
	case product:
		return a * b, max(sizeA*math.Abs(b), math.Abs(a)*sizeB)
	case quotient:
		return a / b, sizeA / math.Abs(b)
	}
	value = t.function(a, b)
	return value, math.Abs(value)
}

func (t *term) sumAt(x []float64) (value, size float64) {
	value, size = t.addends[0].at(x)
	for _, addend := range t.addends[1:] {
		if addend.operation != variable || addend.sizes != nil {
			part, partSize := addend.at(x)
			value, size = value+part, max(size, partSize)
		} else if part := x[addend.variable]; !math.IsNaN(part) { // as in a mixture, and worth the shortcut
			value += part
			if math.Abs(part) > size {
				size = math.Abs(part)
			}
		}
	}
	return value, size
}

// interpolate lets a solver move between sizes.
func interpolate(sizes []float64, index float64) float64 {
	last := len(sizes) - 1
	if last == 0 || index == float64(last) {
		return sizes[last]
	}
	below := min(max(int(index), 0), last-1)
	return sizes[below] + (index-float64(below))*(sizes[below+1]-sizes[below])
}

// addTo adds factor times t to the weights of a linear form, whose last is its
// constant. It reports whether t is linear.
func (t *term) addTo(weights []float64, factor float64) bool {
	valueOf := func(t *term) float64 {
		value, _ := t.at(nil)
		return value
	}
	switch {
	case t.variables == nil:
		weights[len(weights)-1] += factor * valueOf(t)
		return true
	case t.operation == variable:
		weights[t.variable] += factor
		return t.sizes == nil
	case t.operation == sum:
		return !slices.ContainsFunc(t.addends, func(addend *term) bool { return !addend.addTo(weights, factor) })
	case t.operation == difference:
		return t.left.addTo(weights, factor) && t.right.addTo(weights, factor)
	case t.operation == product && t.left.variables == nil:
		return t.right.addTo(weights, factor*valueOf(t.left))
	case t.operation == product && t.right.variables == nil:
		return t.left.addTo(weights, factor*valueOf(t.right))
	case t.operation == quotient && t.right.variables == nil:
		return t.left.addTo(weights, factor/valueOf(t.right))
	}
	return false
}

var (
	ofOne = map[string]func(float64) float64{
		"abs": math.Abs, "sqrt": math.Sqrt, "exp": math.Exp, "log": math.Log, "log10": math.Log10, "log2": math.Log2,
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "floor": math.Floor, "ceil": math.Ceil, "round": math.Round,
	}
	ofSeveral = map[string]func(a, b float64) float64{"min": math.Min, "max": math.Max}
)

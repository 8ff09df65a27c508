package program

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/sapeo-go/sapeo/problems"
)

// Input is one named value that a program receives.
type Input struct {
	Name string
	// Value is a JSON number, string or boolean.
	Value json.RawMessage
	// Absent marks a variable whose condition does not hold. JSON leaves it out, and
	// a placeholder gets Value, which stands in for it.
	Absent bool
}

// NewInput writes the value x of v as a program would expect it: a whole number
// without a point, a category by name, and a real number exactly.
func NewInput(v problems.Variable, x float64) Input {
	if v.Kind == problems.Categorical {
		return Input{Name: v.Name, Value: Quote(v.Values[int(x)])}
	}
	// Some argument parsers take -1e-07 for an option, so exponents are avoided.
	format := byte('f')
	if size := math.Abs(x); size != 0 && (size < 1e-20 || size >= 1e21) {
		format = 'e'
	}
	text := strconv.AppendFloat(nil, x, format, -1, 64)
	if v.Kind == problems.Real && !bytes.ContainsAny(text, ".e") {
		text = append(text, ".0"...)
	}
	return Input{Name: v.Name, Value: text}
}

// Quote returns text as a JSON string, with no more escapes than JSON demands.
func Quote(text string) json.RawMessage {
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return bytes.TrimSpace(quoted.Bytes())
}

// Text is the value as it stands in an argument.
func (in Input) Text() string {
	var text string
	if bytes.HasPrefix(in.Value, []byte(`"`)) && json.Unmarshal(in.Value, &text) == nil {
		return text
	}
	return string(in.Value)
}

// Inputs are named values in their declared order.
type Inputs []Input

// MarshalJSON writes a flat object that keeps the order.
func (inputs Inputs) MarshalJSON() ([]byte, error) { return inputs.object(), nil }

func (inputs Inputs) object() []byte {
	object := []byte("{")
	for _, in := range inputs {
		if in.Absent {
			continue
		}
		if len(object) > 1 {
			object = append(object, ", "...)
		}
		object = append(object, Quote(in.Name)...)
		object = append(append(object, ": "...), in.Value...)
	}
	return append(object, '}')
}

// expand replaces each {name} in the arguments, once: a value is never searched
// for names. {{name}} gives {name}, and other braces stay as they are.
func (inputs Inputs) expand(arguments []string) []string {
	var pairs []string
	for _, in := range inputs {
		placeholder := "{" + in.Name + "}"
		pairs = append(pairs, "{"+placeholder+"}", placeholder, placeholder, in.Text())
	}
	replacer := strings.NewReplacer(pairs...)
	expanded := make([]string, len(arguments))
	for i, argument := range arguments {
		expanded[i] = replacer.Replace(argument)
	}
	return expanded
}

package sampler

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/problems"
)

// State says how a trial has ended, if it has.
type State string

// The states of a trial.
const (
	Running  State = "running"
	Complete State = "complete"
	// Pruned means that the trial was ended early, because its Curve was poor.
	Pruned State = "pruned"
	Failed State = "failed"
)

// Trial is one evaluation of the user's function.
type Trial struct {
	// Number tells the trial from all others, those of other processes included.
	Number int   `json:"number"`
	State  State `json:"state"`
	// Parameters are those that the trial used, in the order in which it asked for them.
	Parameters []Parameter `json:"parameters"`
	// Objectives are minimised, and Constraints are met at or below zero.
	Objectives  []float64 `json:"objectives"`
	Constraints []float64 `json:"constraints"`
	// Curve holds intermediate values of the one objective, by step.
	Curve map[int]float64 `json:"curve"`
}

// Parameter is a variable as one trial declares it, with its value in that trial.
type Parameter struct {
	Name string `json:"name"`
	// Integer, Min, Max, Step and Log are as in problems.Variable.
	Integer bool    `json:"integer"`
	Min     float64 `json:"min"`
	Max     float64 `json:"max"`
	Step    float64 `json:"step"`
	Log     bool    `json:"log"`
	// Choices, instead, makes Value an index. If all are numbers, they are searched as
	// ordered sizes.
	Choices []string `json:"choices"`
	Value   float64  `json:"value"`
	// Imposed says that the trial did not take its value from the sampler. It is needed
	// only by a caller that asks for suggestions in advance.
	Imposed bool `json:"imposed"`
}

// key is equal for parameters whose values can be compared.
func (p Parameter) key() string {
	key := strconv.AppendBool(strconv.AppendQuote(nil, p.Name), p.Integer)
	for _, choice := range p.Choices {
		key = strconv.AppendQuote(key, choice)
	}
	return string(key)
}

// order lists the indices of the choices by size, or is nil if they are no sizes.
func (p Parameter) order() []int {
	var order []int
	sizes := make([]float64, len(p.Choices))
	for i, choice := range p.Choices {
		var err error
		if sizes[i], err = strconv.ParseFloat(choice, 64); err != nil || !number.Finite(sizes[i]) {
			return nil
		}
		order = append(order, i)
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(sizes[i], sizes[j]) })
	return order
}

// span is the range of a parameter, as it is searched.
type span struct {
	kind           problems.Kind
	min, max, step float64
	log            bool
}

func (p Parameter) span() span {
	switch {
	case p.order() != nil:
		return span{kind: problems.Integer, max: float64(len(p.Choices) - 1)}
	case len(p.Choices) > 0:
		return span{kind: problems.Categorical, max: float64(len(p.Choices) - 1)}
	case p.Integer && p.Step == 1:
		return span{problems.Integer, p.Min, p.Max, 0, p.Log}
	case p.Integer:
		return span{problems.Integer, p.Min, p.Max, p.Step, p.Log}
	}
	return span{problems.Real, p.Min, p.Max, p.Step, p.Log}
}

// searched is Value as a coordinate in the span, and valueAt undoes that.
func (p Parameter) searched() float64 {
	if order := p.order(); order != nil {
		return float64(slices.Index(order, int(p.Value)))
	}
	return p.Value
}

func (p Parameter) valueAt(x float64) float64 {
	if order := p.order(); order != nil {
		return float64(order[int(x)])
	}
	return x
}

// variable returns the span for an optimiser. Steps too fine to count are left out.
func (s span) variable(name string) problems.Variable {
	if s.kind == problems.Categorical {
		indices := make([]int, int(s.max)+1)
		for i := range indices {
			indices[i] = i
		}
		return problems.Variable{Name: name, Kind: s.kind, Values: list.Map(indices, strconv.Itoa)}
	}
	v := problems.Variable{Name: name, Kind: s.kind, Min: s.min, Max: s.max, Step: s.step, Log: s.log}
	if v.Validate() != nil {
		v.Kind, v.Step = problems.Real, 0
	}
	return v
}

// nearest returns the value of the span that is nearest to x.
func (s span) nearest(x float64) float64 {
	step := s.step
	if s.kind != problems.Real {
		step = max(step, 1)
	}
	if v := s.variable(""); step > 0 && (v.Kind != s.kind || v.Step != s.step || !v.Allows(x)) {
		x = v.Tidy(s.min + step*math.Round((x-s.min)/step))
	}
	return min(max(x, s.min), s.max)
}

// join returns a span that holds the values of both.
func (s span) join(other span) span {
	if s.step != other.step || s.step > 0 && math.Abs(math.Remainder(s.min-other.min, s.step)) > 1e-9*s.step {
		s.step = 0
	}
	s.min, s.max, s.log = min(s.min, other.min), max(s.max, other.max), s.log && other.log
	return s
}

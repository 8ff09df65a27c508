package explain

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/internal/spelling"
	"github.com/sapeo-go/sapeo/problems"
)

// Requirement is an upper or lower limit on an output or a numeric variable.
type Requirement struct {
	Name    string
	AtLeast bool
	Limit   float64
}

var requirementForm = regexp.MustCompile(`^(.+)([<>])=(.+)$`)

// ParseRequirement reads the likes of "mass<=3" and "purity >= 95".
func ParseRequirement(text string) (Requirement, error) {
	if parts := requirementForm.FindStringSubmatch(text); parts != nil {
		if limit, err := strconv.ParseFloat(strings.TrimSpace(parts[3]), 64); err == nil && number.Finite(limit) {
			return Requirement{Name: strings.TrimSpace(parts[1]), AtLeast: parts[2] == ">", Limit: limit}, nil
		}
	}
	return Requirement{}, fmt.Errorf("%.60q is no limit; write a name, <= or >=, and a number, as in 'mass<=3'", text)
}

func (r Requirement) String() string {
	if r.AtLeast {
		return fmt.Sprint(r.Name, " >= ", r.Limit)
	}
	return fmt.Sprint(r.Name, " <= ", r.Limit)
}

func (r Requirement) allows(value float64) bool {
	return value == r.Limit || value > r.Limit == r.AtLeast
}

// sides returns a study's limit as requirements.
func sides(l study.Limit) (sides []Requirement) {
	if l.Equals != nil {
		return []Requirement{{l.Name, true, *l.Equals - l.Tolerance}, {l.Name, false, *l.Equals + l.Tolerance}}
	}
	if l.Min != nil {
		sides = append(sides, Requirement{l.Name, true, *l.Min})
	}
	if l.Max != nil {
		sides = append(sides, Requirement{l.Name, false, *l.Max})
	}
	return sides
}

// judge returns the test whether a result meets all of the requirements.
func (m *Model) judge(requirements []Requirement) (func(study.Evaluation) bool, error) {
	names := slices.Concat(m.history.Definition.OutputNames(), list.Map(m.space.variables, func(v problems.Variable) string { return v.Name }))
	outputs := len(m.surfaces)
	var columns []int
	for _, r := range requirements {
		i := slices.Index(names, r.Name)
		if i < 0 {
			return nil, fmt.Errorf("the study has no output or variable %.40q; %s", r.Name, spelling.Suggestion(r.Name, names))
		}
		if i >= outputs && !number.AllFinite(list.Map(m.space.variables[i-outputs].Values, number.Parse)) {
			return nil, fmt.Errorf("%q is a choice, and a limit needs a number", r.Name)
		}
		columns = append(columns, i)
	}
	return func(e study.Evaluation) bool {
		for j, i := range columns {
			value := slices.Concat(e.Outputs, m.history.Place(e.X))[i]
			if i >= outputs {
				value = m.numberOf(i-outputs, value)
			}
			if !requirements[j].allows(value) {
				return false
			}
		}
		return true
	}, nil
}

// numberOf returns x, or the number that it stands for in a list of sizes.
func (m *Model) numberOf(variable int, x float64) float64 {
	if v := m.space.variables[variable]; v.Kind == problems.Categorical {
		return number.Parse(v.Values[int(x)])
	}
	return x
}

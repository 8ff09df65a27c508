package explain

import (
	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/program"
)

// Options adapt an explanation. The zero value will do.
type Options struct {
	// Require holds further limits, under which a point is chosen.
	Require []Requirement
	// Margins says, by name, how much worse an objective may get within the leeway,
	// in its own units. The default is 5 % of the way from its best value to the median
	// of well-spread results.
	Margins map[string]float64
}

// Explanation is what a study's results mean. Its maps are by output. Knee, Chosen
// and Binding are measured, and all else is predicted.
type Explanation struct {
	// Results counts those that succeeded, and Fitted the most that a model holds.
	Results int `json:"results"`
	Fitted  int `json:"fitted"`

	// Importance has each variable's total-effect Sobol index: the share of the output's
	// variance over the allowed space that it causes, alone or with others.
	Importance map[string]map[string]float64 `json:"importance"`
	// Effects are those of the variables that matter most, and Interactions those
	// among them, each the strongest first.
	Effects      map[string][]Effect      `json:"effects"`
	Interactions map[string][]Interaction `json:"interactions"`
	// Doubt is the share of the output's variance that is the model's own uncertainty.
	Doubt map[string]float64 `json:"doubt"`
	// Withheld says why an output is missing from the maps above.
	Withheld map[string]string `json:"withheld,omitempty"`

	// Front is the size of the best set: 1 for one objective, or 0 if nothing is feasible.
	Front int `json:"front"`
	// Knee is the point of a front from which a gain in one objective costs most in the
	// others. A front that does not bulge has none.
	Knee *Point `json:"knee,omitempty"`
	// Chosen is the best point that meets the requirements, if any does. Among several
	// it is their knee, or else the most balanced.
	Chosen *Point `json:"chosen,omitempty"`
	// Binding lists the limits that hold the best set back.
	Binding []Binding `json:"binding"`
	// Leeway is that of Chosen.
	Leeway *Leeway `json:"leeway,omitempty"`

	// Definition, Variables and Options are what was explained. The variables of a table are its features.
	Definition *study.Definition `json:"-"`
	Variables  problems.Space    `json:"-"`
	Options    Options           `json:"-"`
}

// Point is a measured point.
type Point struct {
	ID        int                `json:"id"`
	Variables program.Inputs     `json:"variables"`
	Outputs   map[string]float64 `json:"outputs"`
}

func (m *Model) point(e study.Evaluation) *Point {
	p := &Point{ID: e.ID, Variables: e.Variables, Outputs: map[string]float64{}}
	for k, name := range m.history.Definition.OutputNames() {
		p.Outputs[name] = e.Outputs[k]
	}
	return p
}

// Explain fails only for options that do not fit the study.
func (m *Model) Explain(options Options) (*Explanation, error) {
	meets, err := m.judge(options.Require)
	if err != nil {
		return nil, err
	}
	margins, err := m.margins(options.Margins)
	if err != nil {
		return nil, err
	}
	best := m.history.Best()
	e := &Explanation{
		Results: len(m.results), Front: len(best), Binding: m.binding(best),
		Definition: m.history.Definition, Variables: m.space.variables, Options: options,
	}
	for _, check := range m.Checks() {
		e.Fitted = max(e.Fitted, len(check.Measured))
	}
	m.addSensitivities(e)
	if knee, bulges := m.compromise(best, m.freeObjectives(nil)); bulges {
		e.Knee = m.point(knee)
	}
	allowed := list.Filter(m.results, func(r result) bool { return m.history.Feasible(r.Evaluation) && meets(r.Evaluation) })
	if len(allowed) > 0 {
		chosen := m.choose(allowed, options.Require)
		e.Chosen, e.Leeway = m.point(chosen), m.leeway(result{chosen, m.space.encode(chosen.X)}, margins, options.Require)
	}
	return e, nil
}

func (m *Model) addSensitivities(e *Explanation) {
	found := make([]sensitivity, len(m.surfaces))
	forEach(len(found), func(k int) { found[k] = m.sensitivity(k) })
	e.Importance, e.Doubt, e.Withheld = map[string]map[string]float64{}, map[string]float64{}, map[string]string{}
	e.Effects, e.Interactions = map[string][]Effect{}, map[string][]Interaction{}
	for k, name := range m.history.Definition.OutputNames() {
		if s := found[k]; s.withheld != "" {
			e.Withheld[name] = s.withheld
		} else {
			e.Importance[name], e.Doubt[name] = s.importance, s.doubt
			e.Effects[name], e.Interactions[name] = append([]Effect{}, s.effects...), append([]Interaction{}, s.interactions...)
		}
	}
}

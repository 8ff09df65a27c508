package explain

import (
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/problems"
)

// Binding is a constraint or a variable's bound that holds the best set back.
type Binding struct {
	Name string `json:"name"`
	// Side is "min", "max" or "equals", and Limit its value.
	Side  string  `json:"side"`
	Limit float64 `json:"limit"`
	// Points counts those of the best set that lie at the limit.
	Points int `json:"points"`
	// Better, with one objective, is the best result that breaks this constraint alone,
	// if it beats the best feasible one.
	Better *Point `json:"better,omitempty"`
}

func (r Requirement) binding() Binding {
	if r.AtLeast {
		return Binding{Name: r.Name, Side: "min", Limit: r.Limit}
	}
	return Binding{Name: r.Name, Side: "max", Limit: r.Limit}
}

func (m *Model) binding(best []study.Evaluation) []Binding {
	found := []Binding{}
	if len(best) == 0 || len(m.sample) == 0 {
		return found
	}
	objectives := len(m.history.Definition.Objectives)
	for i, l := range m.history.Limits() {
		if l.Equals != nil {
			found = append(found, Binding{Name: l.Name, Side: "equals", Limit: *l.Equals, Points: len(best)})
			continue
		}
		for _, side := range sides(l) {
			found = append(found, m.constraintBinding(best, objectives+i, side))
		}
	}
	found = append(found, m.boundBindings(best)...)
	return slices.DeleteFunc(found, func(b Binding) bool { return b.Points == 0 && b.Better == nil })
}

// A point lies at a limit if it is within this share of the usual distance from it,
// or of a variable's range.
const atConstraint, atBound = 0.02, 0.002

// usualDistance is the median one of the well-spread results from a value of an output.
func (m *Model) usualDistance(output int, value float64) float64 {
	distances := list.Map(column(m.sample, output), func(y float64) float64 { return math.Abs(y - value) })
	slices.Sort(distances)
	return distances[len(distances)/2]
}

func (m *Model) constraintBinding(best []study.Evaluation, output int, side Requirement) Binding {
	near := atConstraint * m.usualDistance(output, side.Limit)
	b := side.binding()
	b.Points = len(list.Filter(best, func(e study.Evaluation) bool { return math.Abs(e.Outputs[output]-side.Limit) <= near }))
	if len(m.history.Definition.Objectives) > 1 {
		return b
	}
	record := m.history.Trial(best[0]).Objectives[0]
	for _, r := range m.results {
		trial := m.history.Trial(r.Evaluation)
		broken := list.Filter(trial.Constraints, func(excess float64) bool { return excess > 0 })
		if len(broken) == 1 && !side.allows(r.Outputs[output]) && trial.Objectives[0] < record {
			record, b.Better = trial.Objectives[0], m.point(r.Evaluation)
		}
	}
	return b
}

func (m *Model) boundBindings(best []study.Evaluation) (found []Binding) {
	points := list.Map(best, func(e study.Evaluation) []float64 { return m.space.encode(e.X) })
	for _, axis := range m.space.axes() {
		a := &m.space.cube.Axes[axis]
		if a.Kind == problems.Categorical || len(m.space.levels(axis, 3)) < 3 { // Each of two values is a bound.
			continue
		}
		for _, end := range []float64{0, 1} {
			bound := slices.Clone(points[0])
			bound[axis] = a.Snap(end)
			b := Requirement{Name: a.Name, AtLeast: end == 0, Limit: number.Parse(m.space.value(bound, axis).Text())}.binding()
			b.Points = len(list.Filter(points, func(p []float64) bool { return math.Abs(p[axis]-bound[axis]) <= atBound }))
			if !math.IsNaN(b.Limit) {
				found = append(found, b)
			}
		}
	}
	return found
}

package explain

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/internal/number"
	"github.com/sapeo-go/sapeo/internal/spelling"
	"github.com/sapeo-go/sapeo/problems"
)

// Leeway says how far each variable of a point can move, while the others stay,
// before an objective is worse by its margin or a limit is broken. It holds at both
// ends of the 95 % intervals of a model that is fitted around the point.
type Leeway struct {
	Margins map[string]float64 `json:"margins"`
	Ranges  []Range            `json:"ranges"`
	// Withheld says why there are no ranges.
	Withheld string `json:"withheld,omitzero"`
}

// Range is the leeway of one variable.
type Range struct {
	Variable string `json:"variable"`
	Value    Value  `json:"value"`
	// Low and High are those of an ordered variable, and Choices the values that do for another.
	Low     *End    `json:"low,omitempty"`
	High    *End    `json:"high,omitempty"`
	Choices []Value `json:"choices,omitempty"`
}

const byRule = "a rule"

// End is where a [Range] ends.
type End struct {
	Value Value `json:"value"`
	// Cause names the output or the required variable that ends it, or is "a rule". It is
	// empty where the space ends.
	Cause string `json:"cause,omitzero"`
	// Unsure says that the model cannot rule out more leeway well beyond this end.
	Unsure bool `json:"unsure,omitzero"`
}

func (m *Model) margins(given map[string]float64) (map[string]float64, error) {
	const share = 0.05
	objectives, margins := m.history.Definition.Objectives, map[string]float64{}
	names := m.history.Definition.OutputNames()[:len(objectives)]
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("the study has no objective %.40q; %s", name, spelling.Suggestion(name, names))
		}
		if !number.Finite(given[name]) || given[name] < 0 {
			return nil, fmt.Errorf("the margin of %q is %v, but must be finite and not negative", name, given[name])
		}
	}
	for k, o := range objectives {
		if len(m.sample) == 0 {
			break
		}
		best := slices.Min(column(m.results, k))
		if o.Maximize {
			best = slices.Max(column(m.results, k))
		}
		margins[o.Name] = share * m.usualDistance(k, best)
	}
	maps.Copy(margins, given)
	return margins, nil
}

func (m *Model) leeway(center result, margins map[string]float64, required []Requirement) *Leeway {
	limits := list.Map(slices.Concat(required, slices.Concat(list.Map(m.history.Limits(), sides)...)), m.eased)
	for k, o := range m.history.Definition.Objectives {
		worst := center.Outputs[k] + margins[o.Name]
		if o.Maximize {
			worst = center.Outputs[k] - margins[o.Name]
		}
		limit := Requirement{o.Name, o.Maximize, worst}
		limits = append(limits, barrier{limit, limit})
	}
	leeway := &Leeway{Margins: margins, Ranges: []Range{}}
	near := m.around(center)
	w := walk{Model: m, center: center, limits: limits, local: m.fit(near, len(near), nil)}
	for k, s := range w.local {
		if s.fault != "" && s.fault != allEqual {
			leeway.Withheld = fmt.Sprintf("for %s, %s", m.history.Definition.OutputNames()[k], s.fault)
			return leeway
		}
	}
	axes := list.Filter(m.space.axes(), func(axis int) bool { return m.space.exists(center.point, axis) })
	leeway.Ranges = make([]Range, len(axes))
	forEach(len(axes), func(i int) { leeway.Ranges[i] = w.along(axes[i]) })
	return leeway
}

// barrier is a limit as it applies to a prediction's mean, and to the ends of its interval.
type barrier struct{ mean, ends Requirement }

// eased moves a limit on an output by small shares of the usual distance from it. At
// a limit, the model's least error would otherwise pin variables that have no effect on it.
func (m *Model) eased(r Requirement) barrier {
	const forMean, forEnds = 1e-4, 1e-2
	b := barrier{r, r}
	if output := slices.Index(m.history.Definition.OutputNames(), r.Name); output >= 0 {
		outwards := m.usualDistance(output, r.Limit)
		if r.AtLeast {
			outwards = -outwards
		}
		b.mean.Limit += forMean * outwards
		b.ends.Limit += forEnds * outwards
	}
	return b
}

// walk finds the ranges around one point.
type walk struct {
	*Model
	center result
	limits []barrier
	local  []surface // by output
}

// verdict is what the models make of a point. cause names a limit that may be broken
// there, and broken says that one is expected to be.
type verdict struct {
	cause  string
	broken bool
}

func (w walk) along(axis int) Range {
	line, a := w.space.line(w.center.point, axis), &w.space.cube.Axes[axis]
	at := slices.IndexFunc(line, func(point []float64) bool { return point[axis] == w.center.point[axis] })
	values := list.Map(line, func(point []float64) Value { return w.space.value(point, axis) })
	verdicts := w.verdicts(line, at, values)
	r := Range{Variable: a.Name, Value: values[at]}
	if a.Kind == problems.Categorical {
		for i, v := range verdicts {
			if v.cause == "" {
				r.Choices = append(r.Choices, values[i])
			}
		}
		return r
	}
	end := func(direction int) *End {
		// An end is sure if a break is expected within this many points: for a real
		// variable, at about half as far again.
		const lookahead = 4
		inside := func(i int) bool { return i >= 0 && i < len(line) }
		last := at
		for inside(last+direction) && verdicts[last+direction].cause == "" {
			last += direction
		}
		for i, ahead := last+direction, 0; inside(i) && ahead < lookahead; i, ahead = i+direction, ahead+1 {
			if verdicts[i].broken {
				return &End{Value: values[last], Cause: verdicts[i].cause}
			}
		}
		if inside(last + direction) {
			return &End{Value: values[last], Cause: verdicts[last+direction].cause, Unsure: true}
		}
		return &End{Value: values[last]}
	}
	r.Low, r.High = end(-1), end(1)
	return r
}

// verdicts judges a line of points, on which a variable has the values and line[at] is the centre.
func (w walk) verdicts(line [][]float64, at int, values []Value) []verdict {
	predicted := map[string][]Interval{values[at].Name: list.Map(values, func(v Value) Interval {
		x := number.Parse(v.Text()) // which for a size is not X
		if math.IsNaN(x) {
			x = v.X
		}
		return Interval{x, x, x}
	})}
	for k, name := range w.history.Definition.OutputNames() {
		if s := w.local[k]; s.best != nil {
			predicted[name] = s.best.relative(line, at, w.center.Outputs[k])
		}
	}
	verdicts := make([]verdict, len(line))
	for i, point := range line {
		if cube := w.space.cube; i != at && cube.Check(cube.Decode(point)) != nil {
			verdicts[i] = verdict{byRule, true}
		}
	}
	for _, limit := range w.limits {
		for i, p := range predicted[limit.mean.Name] {
			switch {
			case i == at || verdicts[i].broken:
			case !limit.mean.allows(p.Mean):
				verdicts[i] = verdict{limit.mean.Name, true}
			case !limit.ends.allows(p.Low) || !limit.ends.allows(p.High):
				verdicts[i].cause = limit.mean.Name
			}
		}
	}
	return verdicts
}

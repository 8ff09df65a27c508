package explain

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/sapeo-go/sapeo/internal/list"
)

const (
	// mostDoubt is the largest share of an output's variance over the space that may
	// be the model's own uncertainty.
	mostDoubt = 1.0 / 3
	// Effects and interactions are those of at most so many variables, of at least this importance.
	mostShown, leastShown = 8, 0.01
)

// Effect is the average of an output over the allowed space while one variable is
// held at each of some levels.
type Effect struct {
	Variable string  `json:"variable"`
	Levels   []Level `json:"levels"`
}

// Level is one point of an [Effect].
type Level struct {
	Value Value `json:"value"`
	Interval
}

// Interaction is the share of an output's variance that needs both of two variables.
type Interaction struct {
	Variables [2]string `json:"variables"`
	Share     float64   `json:"share"`
}

// sensitivity is one output's part of an [Explanation].
type sensitivity struct {
	withheld     string
	doubt        float64
	importance   map[string]float64
	effects      []Effect
	interactions []Interaction
}

// sensitivity estimates by Monte Carlo on the model's mean f. With a and b two draws
// of the space, and aᵢ the first with variable i from the second, a total effect is
// E[(f(a) − f(aᵢ))²]/2V (Jansen 1999), and an interaction
// E[(f(a) − f(aᵢ) − f(aⱼ) + f(aᵢⱼ))²]/4V (Liu and Owen 2006).
func (m *Model) sensitivity(output int) sensitivity {
	const mostDraws, leastDraws, drawsForAllAxes = 4096, 512, 40_000
	s, axes := m.surfaces[output], m.space.axes()
	found := sensitivity{withheld: s.fault}
	if found.withheld != "" {
		return found
	}
	random := newRandom()
	n := min(max(drawsForAllAxes/len(m.space.cube.Axes), leastDraws), mostDraws)
	if m.space.cube.Ruled() {
		n = min(n, 2*leastDraws) // Each move takes a repair.
	}
	a, b := m.space.draw(n, random), m.space.draw(n, random)
	base := s.best.means(a)
	variance := stat.Variance(slices.Concat(base, s.best.means(b)), nil)
	if found.doubt = m.doubt(s, a[:leastDraws], b, variance); found.doubt > mostDoubt {
		found.withheld = fmt.Sprintf("the results cover too little of the space: the model's doubt is %.0f %% of the variance", 100*found.doubt)
		return found
	}

	change := func(axes ...int) []float64 {
		return floats.SubTo(make([]float64, n), s.best.means(m.space.moved(a, b, axes...)), base)
	}
	share := func(changes []float64) float64 { return floats.Dot(changes, changes) / float64(n) / variance }
	name := func(axis int) string { return m.space.cube.Axes[axis].Name }
	changes := map[int][]float64{}
	found.importance = map[string]float64{}
	for _, v := range m.space.variables {
		found.importance[v.Name] = 0 // if it is fixed
	}
	for _, i := range axes {
		changes[i] = change(i)
		found.importance[name(i)] = min(share(changes[i])/2, 1)
	}

	slices.SortStableFunc(axes, func(i, j int) int { return cmp.Compare(found.importance[name(j)], found.importance[name(i)]) })
	axes = list.Filter(axes[:min(len(axes), mostShown)], func(i int) bool { return found.importance[name(i)] >= leastShown })
	for place, i := range axes {
		found.effects = append(found.effects, m.effect(s, i, random))
		for _, j := range axes[:place] {
			joint := change(i, j)
			floats.Sub(joint, changes[i])
			floats.Sub(joint, changes[j])
			if strength := min(share(joint)/4, 1); strength >= leastShown {
				found.interactions = append(found.interactions, Interaction{[2]string{name(j), name(i)}, strength})
			}
		}
	}
	slices.SortStableFunc(found.interactions, func(a, b Interaction) int { return cmp.Compare(b.Share, a.Share) })
	return found
}

// doubt compares the model's uncertainty with the variance of its mean. It looks
// where the importances do: at the points, each with one variable from a donor.
func (m *Model) doubt(s surface, points, donors [][]float64, variance float64) float64 {
	const widthInDeviations = 2 * 1.96
	var visited [][]float64
	for i := range points {
		visited = append(visited, m.space.moved(points[i:i+1], donors[i:], i%len(m.space.cube.Axes))...)
	}
	intervals := s.intervals(func(f *fit) []Interval { return f.predict(visited, false) })
	uncertainty := stat.Mean(list.Map(intervals, func(p Interval) float64 {
		deviation := (p.High/s.best.unit - p.Low/s.best.unit) / widthInDeviations
		return deviation * deviation
	}), nil)
	if share := uncertainty / (uncertainty + variance); share < 1 {
		return share
	}
	return 1 // also after an overflow
}

func (m *Model) effect(s surface, axis int, random *rand.Rand) Effect {
	const draws, mostLevels = 128, 17
	points := m.space.draw(draws, random)
	effect := Effect{Variable: m.space.cube.Axes[axis].Name}
	donor := slices.Clone(points[0])
	for _, donor[axis] = range m.space.levels(axis, mostLevels) {
		held := m.space.moved(points, [][]float64{donor}, axis)
		held = list.Filter(held, func(point []float64) bool {
			return math.Abs(point[axis]-donor[axis]) <= atBound && m.space.exists(point, axis)
		})
		if len(held) == 0 { // The rules forbid this level.
			continue
		}
		average := s.intervals(func(f *fit) []Interval { return []Interval{f.average(held)} })
		effect.Levels = append(effect.Levels, Level{m.space.value(donor, axis), average[0]})
	}
	return effect
}

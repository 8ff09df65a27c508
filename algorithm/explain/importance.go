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
// E[(f(a) − f(aᵢ) − f(aⱼ) + f(aᵢⱼ))²]/4V (Liu and Owen 2006). Of twins it gives the average.
func (m *Model) sensitivity(output int) sensitivity {
	const mostDraws, leastDraws, drawsForAllAxes, drawsForPairs = 4096, 512, 40_000, 1024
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
	a, b := m.space.drawPairs(n, random)
	if found.doubt = s.doubt(m.visited(a[:leastDraws], b), a); found.doubt > mostDoubt {
		found.withheld = fmt.Sprintf("the results cover too little of the space: the model's doubt is %.0f %% of the variance", 100*found.doubt)
		return found
	}

	standardised := s.standardised(slices.Concat(a, b))
	base := standardised(a)
	change := func(draws int, axes ...int) []float64 {
		moved := standardised(m.space.moved(a[:draws], b, axes...))
		floats.Sub(moved, base[:len(moved)])
		return moved
	}
	share := func(changes []float64) float64 { return floats.Dot(changes, changes) / float64(len(changes)) }
	name := func(axis int) string { return m.space.cube.Axes[axis].Name }
	changes := map[int][]float64{}
	found.importance = map[string]float64{}
	for _, v := range m.space.variables {
		found.importance[v.Name] = 0 // if it is fixed
	}
	for _, i := range axes {
		changes[i] = change(n, i)
		found.importance[name(i)] = min(share(changes[i])/2, 1)
	}

	slices.SortStableFunc(axes, func(i, j int) int { return cmp.Compare(found.importance[name(j)], found.importance[name(i)]) })
	axes = list.Filter(axes[:min(len(axes), mostShown)], func(i int) bool { return found.importance[name(i)] >= leastShown })
	for place, i := range axes {
		found.effects = append(found.effects, m.effect(s, i, random))
		for _, j := range axes[:place] {
			joint := change(min(n, drawsForPairs), i, j)
			floats.Sub(joint, changes[i][:len(joint)])
			floats.Sub(joint, changes[j][:len(joint)])
			if strength := min(share(joint)/4, 1); strength >= leastShown {
				found.interactions = append(found.interactions, Interaction{[2]string{name(j), name(i)}, strength})
			}
		}
	}
	slices.SortStableFunc(found.interactions, func(a, b Interaction) int { return cmp.Compare(b.Share, a.Share) })
	return found
}

// standardised returns a function that gives for each point the mean of each peer, over
// that peer's deviation on the drawn points.
func (s surface) standardised(drawn [][]float64) func(points [][]float64) []float64 {
	peers := s.peers()
	deviations := list.Map(peers, func(f *fit) float64 { return stat.StdDev(f.means(drawn), nil) })
	return func(points [][]float64) []float64 {
		all := make([]float64, len(points)*len(peers))
		for k, f := range peers {
			for i, mean := range f.means(points) {
				all[i*len(peers)+k] = mean / deviations[k]
			}
		}
		return all
	}
}

// visited returns places where the importances look: the points, each with one variable from a donor.
func (m *Model) visited(points, donors [][]float64) (visited [][]float64) {
	for i := range points {
		visited = append(visited, m.space.moved(points[i:i+1], donors[i:], i%len(m.space.cube.Axes))...)
	}
	return visited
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

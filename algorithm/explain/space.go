package explain

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/samplemv"

	"github.com/sapeo-go/sapeo/algorithm/study"
	"github.com/sapeo-go/sapeo/internal/list"
	"github.com/sapeo-go/sapeo/problems"
	"github.com/sapeo-go/sapeo/problems/program"
)

// space is what a study allows, as points of the unit cube. Every point that this
// package makes up comes from draw, drawPairs, moved or line.
type space struct {
	history *study.History
	// variables are the study's, or its table's features.
	variables problems.Space
	// box is cube without rules and conditions.
	cube, box problems.Domain
	rows      [][]float64 // of a table
	// searched is the optimiser's cube, which lacks the axes that equalities determine.
	searched problems.Domain
}

func newSpace(h *study.History) space {
	s := space{history: h}
	s.variables, _ = h.Features()
	searched := h.Task().Space // in which sizes are ordered
	if h.Definition.Table.Path == "" {
		s.searched = h.Task().Domain()
		s.cube, s.box = s.searched.Whole(), searched.Domain()
		return s
	}
	s.cube = s.variables.Domain()
	s.box = s.cube
	for row := range int(searched[0].Max) + 1 {
		s.rows = append(s.rows, s.encode([]float64{float64(row)}))
	}
	return s
}

func (s space) encode(x []float64) []float64 { return s.cube.Encode(s.history.Place(x)) }

// newRandom has a fixed seed, so that answers repeat.
func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 1)) }

// draw returns n points spread evenly over the allowed space, in random order: a
// Latin hypercube on the variables' own scales, draws within the rules, or a table's rows.
func (s space) draw(n int, random *rand.Rand) [][]float64 {
	points := make([][]float64, n)
	if s.rows != nil {
		rows := random.Perm(len(s.rows))
		for i, turn := range random.Perm(n) {
			points[i] = s.rows[rows[turn%len(rows)]]
		}
		return points
	}
	if s.cube.Ruled() {
		return list.Map(points, func([]float64) []float64 { return s.encode(s.searched.Decode(s.searched.Draw(random))) })
	}
	for i := range s.cube.Axes {
		for j, cell := range random.Perm(n) {
			points[j] = append(points[j], s.cube.Axes[i].Snap((float64(cell)+0.5)/float64(n)))
		}
	}
	return points
}

// probes returns a few points that stand for the whole space, always the same.
func (s space) probes() [][]float64 { return s.draw(256, newRandom()) }

// drawPairs returns two draws whose pairs are spread evenly too, where a scrambled Halton
// sequence can do that. Averages over them err several times less than over random pairs.
func (s space) drawPairs(n int, random *rand.Rand) (a, b [][]float64) {
	const mostAxes = 20 // Beyond, the sequence's bases are too large to gain anything.
	axes := len(s.cube.Axes)
	if s.rows != nil || s.cube.Ruled() || axes > mostAxes {
		return s.draw(n, random), s.draw(n, random)
	}
	pairs := mat.NewDense(n, 2*axes, nil)
	samplemv.Halton{Kind: samplemv.Owen, Q: distmv.NewUnitUniform(2*axes, nil), Src: random}.Sample(pairs)
	for i := range n {
		pair := pairs.RawRowView(i)
		a, b = append(a, s.cube.Snap(pair[:axes])), append(b, s.cube.Snap(pair[axes:]))
	}
	return a, b
}

// moved returns the points with their coordinates on the axes taken from donors. Of
// a table that lacks some combinations, these need not be rows. Other variables make
// way for the rules; where they cannot, the axes do.
func (s space) moved(points, donors [][]float64, axes ...int) [][]float64 {
	moved := list.Map(points, slices.Clone)
	for i, point := range moved {
		for _, axis := range axes {
			point[axis] = donors[i%len(donors)][axis]
		}
		if s.cube.Ruled() {
			moved[i] = s.cube.Hold(point, axes...)
		}
	}
	return moved
}

// line returns points that differ from center at most on one axis, in their
// order along it. They lie densest near center, which is among them. Some may break a rule.
func (s space) line(center []float64, axis int) [][]float64 {
	const shortest, steps = 1e-4, 80
	coordinates := []float64{center[axis]}
	switch a := &s.cube.Axes[axis]; {
	case s.rows != nil:
		for _, row := range s.rows {
			if slices.Equal(row[:axis], center[:axis]) && slices.Equal(row[axis+1:], center[axis+1:]) {
				coordinates = append(coordinates, row[axis])
			}
		}
	case a.Kind == problems.Categorical:
		coordinates = s.levels(axis, math.MaxInt)
	default:
		for _, step := range floats.LogSpan(make([]float64, steps), shortest, 1) {
			coordinates = append(coordinates, a.Snap(center[axis]-step), a.Snap(center[axis]+step))
		}
	}
	slices.Sort(coordinates)
	return list.Map(slices.Compact(coordinates), func(u float64) []float64 {
		point := slices.Clone(center)
		point[axis] = u
		for _, absent := range s.cube.AbsentAxes(point) {
			point[absent] = s.cube.Snap(point)[absent]
		}
		return point
	})
}

// levels returns at most limit allowed coordinates from one end of an axis to the other.
func (s space) levels(axis, limit int) []float64 {
	if s.rows != nil {
		all := slices.Compact(slices.Sorted(slices.Values(list.Map(s.rows, func(row []float64) float64 { return row[axis] }))))
		if len(all) <= limit {
			return all
		}
	}
	a := &s.cube.Axes[axis]
	if a.Kind != problems.Real && a.Max-a.Min < float64(limit) {
		limit = int(a.Max-a.Min) + 1
	}
	return slices.Compact(list.Map(floats.Span(make([]float64, limit), 0, 1), a.Snap))
}

// exists reports whether an axis's variable is not absent at point.
func (s space) exists(point []float64, axis int) bool {
	return !slices.Contains(s.cube.AbsentAxes(point), axis)
}

// axes lists those of the variables that are not fixed.
func (s space) axes() (axes []int) {
	for i, a := range s.cube.Axes {
		if !a.Fixed() {
			axes = append(axes, i)
		}
	}
	return axes
}

// Value is a value of one variable. In JSON it is as the program would get it.
type Value struct {
	program.Input
	// X is the number, or the index of a choice.
	X float64
}

// MarshalJSON implements [encoding/json.Marshaler].
func (v Value) MarshalJSON() ([]byte, error) { return v.Value, nil }

// value returns what a point's coordinate on one axis stands for.
func (s space) value(point []float64, axis int) Value {
	x := s.box.Decode(point)
	i := slices.IndexFunc(s.variables, func(v problems.Variable) bool { return v.Name == s.cube.Axes[axis].Name })
	if s.rows == nil {
		input := s.history.Inputs(x)[i]
		input.Absent = false // The other coordinates say nothing here.
		return Value{input, x[i]}
	}
	// A row shows how the table writes it, which may be as a boolean or a date.
	if row := slices.IndexFunc(s.rows, func(row []float64) bool { return row[axis] == point[axis] }); row >= 0 {
		for _, input := range s.history.Inputs([]float64{float64(row)}) {
			if input.Name == s.variables[i].Name {
				return Value{input, x[i]}
			}
		}
	}
	return Value{program.NewInput(s.variables[i], x[i]), x[i]}
}

// squaredDistance counts any two values of a choice as 1 apart, as the models do.
func (s space) squaredDistance(a, b []float64) (sum float64) {
	ordered := s.cube.Ordered()
	for i, u := range a[:ordered] {
		sum += (u - b[i]) * (u - b[i])
	}
	for i := ordered; i < len(a); i++ {
		if a[i] != b[i] {
			sum++
		}
	}
	return sum
}

// Package archive keeps what was measured: every evaluated point, its nearest
// neighbours under a metric, the non-dominated set, and the exact hypervolume.
//
// All objectives are minimised, and a constraint is met when it is at most 0.
package archive

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Entry is one evaluation.
type Entry struct {
	X           []float64
	Objectives  []float64
	Constraints []float64
	// Residuals holds, by objective, the numbers of which it is the sum of squares, if any.
	Residuals [][]float64
	// Failed marks an evaluation that gave no usable values. Only X is meaningful then.
	Failed bool
	// Outside marks a point beyond the bounds. It informs models, but is not feasible.
	Outside bool
}

// Violation returns the sum of the positive constraint values: 0 when all are met.
func (e Entry) Violation() float64 {
	var sum float64
	for _, c := range e.Constraints {
		sum += max(c, 0)
	}
	return sum
}

// Better reports whether e comes before other when there is one objective: by
// a smaller violation, then by a smaller value. Neither may have failed.
func (e Entry) Better(other Entry) bool { return e.compare(other) < 0 }

func (e Entry) compare(other Entry) int {
	return cmp.Or(cmp.Compare(e.Violation(), other.Violation()), cmp.Compare(e.Objectives[0], other.Objectives[0]))
}

// AppendOutputs appends each objective, then each constraint, to its column.
func (e Entry) AppendOutputs(columns [][]float64) [][]float64 {
	for len(columns) < len(e.Objectives)+len(e.Constraints) {
		columns = append(columns, nil)
	}
	for k, y := range e.Objectives {
		columns[k] = append(columns[k], y)
	}
	for c, y := range e.Constraints {
		k := len(e.Objectives) + c
		columns[k] = append(columns[k], y)
	}
	return columns
}

// Archive is a growing list of entries, which all have the same number of
// variables and, unless failed, of objectives. The zero value is empty and
// ready to use. It is not safe for concurrent use, not even Nearest alone.
type Archive struct {
	// Choices is how many of the coordinates, the last ones, are unordered. Any
	// two values of one are as far apart as the ends of half a unit along the others.
	Choices int

	entries   []Entry
	front     []int
	best      int // its index plus one
	scanner   scanner
	penalties penalties
}

// Add stores a copy of e and returns its index. The residuals, which may be many,
// are shared and must not change. An entry with a NaN among its values is stored as failed.
func (a *Archive) Add(e Entry) int {
	e.X, e.Objectives, e.Constraints = slices.Clone(e.X), slices.Clone(e.Objectives), slices.Clone(e.Constraints)
	e.Failed = e.Failed || floats.HasNaN(e.Objectives) || floats.HasNaN(e.Constraints)
	index := len(a.entries)
	a.entries = append(a.entries, e)
	if e.Failed || e.Outside {
		return index
	}
	if best, found := a.Best(); !found || e.Better(best) {
		a.best = index + 1
	}
	if e.Violation() == 0 {
		a.updateFront(index)
	}
	return index
}

// Len returns the number of entries.
func (a *Archive) Len() int { return len(a.entries) }

// At returns entry i. The caller must not change its slices.
func (a *Archive) At(i int) Entry { return a.entries[i] }

// Front returns the indices of the feasible entries that no other feasible
// entry dominates, in lexicographic order of their objectives. Of entries with
// equal objectives it holds the first, so for one objective it is the best entry.
// The slice is valid until the next Add and must not be changed.
func (a *Archive) Front() []int { return a.front }

// Best returns the first entry of [Archive.Ranking], if there is one.
func (a *Archive) Best() (Entry, bool) {
	if a.best == 0 {
		return Entry{}, false
	}
	return a.entries[a.best-1], true
}

// Ranking returns the indices of the entries that have values and lie within the
// bounds, from the best to the worst by [Entry.Better].
func (a *Archive) Ranking() (indices []int) {
	for i, e := range a.entries {
		if !e.Failed && !e.Outside {
			indices = append(indices, i)
		}
	}
	slices.SortStableFunc(indices, func(i, j int) int { return a.entries[i].compare(a.entries[j]) })
	return indices
}

// OnFront reports whether entry i is in Front, in O(log n) time.
func (a *Archive) OnFront(i int) bool {
	at, found := a.place(a.entries[i].Objectives)
	return found && a.front[at] == i
}

// place returns where the objectives y belong in the front, and whether they are there.
func (a *Archive) place(y []float64) (at int, found bool) {
	return slices.BinarySearchFunc(a.front, y, func(i int, y []float64) int {
		return slices.Compare(a.entries[i].Objectives, y)
	})
}

// updateFront uses the front's order: only earlier members can dominate the
// newcomer, and it can dominate only later ones.
func (a *Archive) updateFront(index int) {
	y := a.entries[index].Objectives
	at, equal := a.place(y)
	first := 0
	if len(y) == 2 {
		first = max(at-1, 0) // The second objective falls along the front.
	}
	if equal || slices.ContainsFunc(a.front[first:at], func(i int) bool { return covers(a.entries[i].Objectives, y) }) {
		return
	}
	beaten := func(i int) bool { return covers(y, a.entries[i].Objectives) }
	if len(y) == 2 {
		end := at
		for end < len(a.front) && beaten(a.front[end]) {
			end++
		}
		a.front = slices.Replace(a.front, at, end, index)
		return
	}
	kept := len(slices.DeleteFunc(a.front[at:], beaten))
	a.front = slices.Insert(a.front[:at+kept], at, index)
}

// Dominates reports whether a is nowhere worse than b and somewhere better.
func Dominates(a, b []float64) bool {
	return covers(a, b) && !slices.Equal(a, b)
}

// covers reports whether a is nowhere worse than b. A NaN is comparable to nothing.
func covers(a, b []float64) bool {
	for j, v := range a {
		if !(v <= b[j]) {
			return false
		}
	}
	return true
}

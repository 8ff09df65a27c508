package archive

import (
	"cmp"
	"slices"
)

// sweep passes a plane through points of three objectives, from the lowest
// third objective upwards. Points of two objectives form one slab of height 1.
type sweep struct {
	points    [][]float64
	reference []float64
	// A point's column is its rank in the first objective.
	column []int
	// edge[c] is where column c begins; the reference ends the last.
	edge []float64
}

func newSweep(points [][]float64, reference []float64) sweep {
	s := sweep{points, reference, make([]int, len(points)), make([]float64, len(points)+1)}
	for c, i := range s.orderBy(0) {
		s.column[i], s.edge[c] = c, points[i][0]
	}
	s.edge[len(points)] = reference[0]
	return s
}

func (s sweep) orderBy(objective int) []int {
	order := make([]int, len(s.points))
	for i := range order {
		order[i] = i
	}
	if objective < len(s.reference) {
		slices.SortFunc(order, func(i, j int) int { return cmp.Compare(s.points[i][objective], s.points[j][objective]) })
	}
	return order
}

// height returns how far the box of point i reaches in the third objective.
func (s sweep) height(i int) float64 {
	if len(s.reference) == 2 {
		return 1
	}
	return s.reference[2] - s.points[i][2]
}

func sweepVolume(points [][]float64, reference []float64) float64 {
	s := newSweep(points, reference)
	covered := newStaircase(s.edge, reference[1])
	var sum float64
	for _, i := range s.orderBy(2) {
		sum += s.height(i) * covered.add(s.column[i], points[i][1])
	}
	return sum
}

// sweepContributions follows the areas covered at least once and at least
// twice. A point earns the area that it is first to cover, and gives up, from
// there on, what a later one covers a second time.
func sweepContributions(points [][]float64, reference []float64) []float64 {
	s := newSweep(points, reference)
	once, twice := newStaircase(s.edge, reference[1]), newStaircase(s.edge, reference[1])
	owner := make([]int, len(points)) // by column
	shares := make([]float64, len(points))
	for _, i := range s.orderBy(2) {
		column, y := s.column[i], points[i][1]
		overlap := func(step int) {
			shares[owner[step]] -= s.height(i) * twice.add(max(column, step), max(y, once.level[step]))
		}
		left := once.steps.previous(column)
		if left >= 0 {
			overlap(left)
		}
		for step := column; left < 0 || once.level[left] > y; {
			step = once.steps.next(step)
			if step == len(points) {
				break
			}
			overlap(step)
			if once.level[step] < y {
				break
			}
		}
		owner[column] = i
		shares[i] = s.height(i) * once.add(column, y)
	}
	for i, share := range shares {
		// What cancellation leaves of a point that is covered entirely.
		if share <= 4*epsilon*box(points[i], reference) {
			shares[i] = 0
		}
	}
	return shares
}

const epsilon = 0x1p-52

// staircase is a union of rectangles that share their upper right corner.
type staircase struct {
	edge  []float64
	top   float64
	level []float64 // by column; valid for the members of steps
	steps orderedSet
}

func newStaircase(edge []float64, top float64) staircase {
	n := len(edge) - 1
	return staircase{edge, top, make([]float64, n), newOrderedSet(n)}
}

// add includes the rectangle from (edge[column], y) and returns the area gained.
func (s staircase) add(column int, y float64) float64 {
	above := s.top
	if left := s.steps.previous(column + 1); left >= 0 {
		above = s.level[left]
	}
	if above <= y {
		return 0
	}
	var area float64
	for from := column; ; {
		to := s.steps.next(from)
		area += (s.edge[to] - s.edge[from]) * (above - y)
		if to == len(s.level) || s.level[to] < y {
			break
		}
		s.steps.remove(to)
		from, above = to, s.level[to]
	}
	s.level[column] = y
	s.steps.insert(column)
	return area
}
